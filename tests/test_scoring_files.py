import json
from itertools import count

import pytest

from penchant.operations import reading, workers
from penchant.operations.mail import scoring, scoring_files
from penchant.operations.workers import Workers
from penchant_profiles.formats.mail import read_mail
from tests.samples import DAY, GLACIERS, ME, dull, interesting, mail, mbox, pdf, write


@pytest.fixture
def learned(penchant, tmp_path):
    """A user who answers mail about glaciers."""
    raws = [dull(f"chore {number}", age=9 * DAY) for number in range(30)]
    for number in range(6):
        asked = f"<{number}@example.org>"
        raws.append(interesting(f"Calving {number}", message_id=asked, age=8 * DAY))
        raws.append(mail("Re: Calving", GLACIERS, sender=ME, In_Reply_To=asked, age=7 * DAY))
    penchant.add("mail", mbox(tmp_path / "past.mbox", raws))
    return penchant


@pytest.mark.parametrize("options", [["--json"], ["--json", "--no-learning"], []])
def test_workers_print_what_one_process_does(learned, tmp_path, monkeypatch, options):
    raws = [(dull, interesting)[number % 2](f"new {number}") for number in range(20)]
    raws[7] = b"Nonsense: no mail\n"
    papers = [{"id": f"p{number}", "title": f"Glaciers {number}"} for number in range(99)]
    files = {"new/1": raws[0], "cur/2": raws[1], "cur/3": raws[7], "ice.pdf": pdf(GLACIERS)}
    paths = [
        mbox(tmp_path / "new.mbox", raws),
        tmp_path / "missing.eml",
        write(tmp_path / "folder", files),
        write(tmp_path, {"papers.json": json.dumps(papers)}) / "papers.json",
    ]
    alone = learned("score", *paths, *options, status=1)
    assert "new 19" in alone.stdout
    assert "message 8" in alone.stderr

    calls, call = [], Workers.call
    monkeypatch.setattr(Workers, "call", lambda *given: calls.append(1) or call(*given))
    monkeypatch.setattr(Workers, "count", 2)
    monkeypatch.setattr(scoring_files, "_BATCH_PIECES", 9)
    monkeypatch.setattr(reading, "MEGABYTE", 2000)  # so the mbox and the papers are large files
    shared = learned("score", *paths, *options, status=1)
    assert len(calls) > 10
    assert (shared.stdout, shared.stderr) == (alone.stdout, alone.stderr)


def test_a_worker_that_dies_costs_no_message(learned, tmp_path, monkeypatch):
    box = mbox(tmp_path / "new.mbox", [dull(f"new {number}") for number in range(20)])
    alone, turns, answer = learned("score", box).stdout, count(), workers._Worker.answer

    def dying(worker, request):
        if next(turns) in (0, 3):
            worker.process.kill()
        return answer(worker, request)

    monkeypatch.setattr(workers._Worker, "answer", dying)
    monkeypatch.setattr(Workers, "count", 2)
    monkeypatch.setattr(scoring_files, "_BATCH_PIECES", 3)
    monkeypatch.setattr(reading, "MEGABYTE", 2000)
    assert learned("score", box).stdout == alone
    assert next(turns) == 7


@pytest.mark.parametrize("learning", [True, False])
def test_a_score_and_its_reasons_do_not_depend_on_the_batch(learned, learning):
    raws = [
        interesting("Ice"),
        mail("", ""),
        mail("Glaciers", "Glaciers retreating. " * 600),
        dull("Lunch"),
    ]
    mails = list(map(read_mail, raws))
    with learned.home() as home:
        together = list(scoring.score(home, mails, learning=learning))
        alone = [next(scoring.score(home, [one], learning=learning)) for one in mails]
    assert together == alone
    assert "glaciers" in " ".join(reason.term for reason in together[2][1].reasons)
    assert any(reason.kind == "learned" for reason in together[0][1].reasons) == learning
