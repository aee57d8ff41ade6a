import threading
from pathlib import Path

from penchant.operations import errands
from penchant.operations.errands import errand, of_each_fit
from penchant.operations.jobs import Job, Report
from tests.conftest import eventually
from tests.samples import GLACIERS, write


def test_work_is_done_once_a_fit_and_the_last_result_shown_meanwhile(penchant, tmp_path):
    penchant.add("folder", write(tmp_path / "notes", {"a.txt": GLACIERS}))
    allowed, results = threading.Semaphore(0), iter([1, 0])

    def work(home):
        return allowed.acquire() and 1 / next(results)

    with penchant.home() as home:

        def latest():
            return of_each_fit(home, work, patience=0.01)

        assert latest() == (None, True, None)
        allowed.release()
        eventually(lambda: latest() == (1, False, None))
        penchant("profile", "pin", "firn")
        assert latest() == (1, True, None)
        allowed.release()
        assert "division by zero" in eventually(lambda: latest().failure)
        assert not latest().is_coming


def test_the_workers_of_different_pages_take_turns(penchant, tmp_path, monkeypatch):
    penchant.add("folder", write(tmp_path / "notes", {"a.txt": GLACIERS}))
    begun, allowed = [], threading.Semaphore(0)
    monkeypatch.setattr(
        errands, "apart", lambda home, work: begun.append(work) or allowed.acquire()
    )
    with penchant.home() as home:
        works = [Path.stat, Path.exists, Path.is_dir]
        for count in (1, 2, 3):
            assert sum(of_each_fit(home, work).is_coming for work in works) == 4 - count
            eventually(lambda count=count: len(begun) >= count)
            assert len(begun) == count
            last = begun[-1]
            allowed.release()
            eventually(lambda last=last: of_each_fit(home, last).value)


def test_a_queued_job_tells_its_reports_or_its_failure_and_leaves_nothing(penchant):
    with penchant.home() as home:
        jobs, own = home.store.jobs, errand(home, Job.UNDO)
        for result, known in (
            ({"reports": [["work", 0, 0, 2]]}, ([Report("work", flags=2)], False, None)),
            ({"error": "no way"}, (None, False, "no way")),
        ):
            errands.queue(home, Job.UNDO)
            [(number, _)] = jobs.after(0)
            assert own.known.is_coming
            jobs.finish(number, result)
            eventually(lambda known=known: own.known == known)
            assert jobs.result(number) is None
