import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from penchant_profiles.formats import apart, declared_authors, readers
from penchant_profiles.formats.files import entries
from penchant_profiles.formats.readers import READERS, Reader
from tests import unruly
from tests.conftest import eventually
from tests.samples import mail, mbox, with_files, write, zipped

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the limits are Linux's")


@pytest.fixture
def diary(monkeypatch, tmp_path):
    """PDFs do what they say, and note here each time that they are parsed."""
    monkeypatch.setitem(READERS, ".pdf", Reader("tests.unruly:parse"))
    monkeypatch.setattr(apart, "MAX_SECONDS", 3)
    return tmp_path / "diary"


def is_running(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    return False


def test_a_file_that_breaks_its_parser_costs_that_file_and_is_tried_once(penchant, tmp_path, diary):
    files = {f"{order}.pdf": f"{order} {diary}" for order in ("crash", "grow", "hang")}
    notes = write(tmp_path / "notes", files | {"a.pdf": "firn", "z.pdf": "serac"})
    penchant.add("folder", notes)
    penchant("sync")
    assert penchant.json("status")[0]["skipped"] == [
        "crash.pdf: crashed its reader (Segmentation fault)",
        "grow.pdf: takes too much memory to read",
        "hang.pdf: took over 3 s to read",
    ]
    assert penchant.terms().keys() == {"firn", "serac"}
    assert len(diary.read_text().split()) == 3
    write(notes, {"hang.pdf": "moraine"})
    penchant("sync")
    assert "moraine" in penchant.terms()


def test_so_does_an_attachment_and_a_lone_file(penchant, tmp_path, diary):
    raws = [with_files(mail("One"), {"a.pdf": f"crash {diary}", "b.pdf": "firn"})]
    penchant.add("mail", mbox(tmp_path / "box", raws))
    mbox(tmp_path / "box", [*raws, mail("Two")])
    penchant("source", "add", "folder", write(tmp_path, {"c.pdf": f"crash {diary}"}) / "c.pdf")
    for _ in range(2):
        assert "crashed its reader" in penchant("sync", status=1).stderr
    box = penchant.json("status")[0]
    assert box["skipped"] == ["message 1 a.pdf crashed its reader (Segmentation fault)"]
    assert (box["documents"], len(diary.read_text().split())) == (3, 2)


def test_a_file_is_not_blamed_for_a_shutdown(penchant, tmp_path, diary):
    penchant.add("folder", write(tmp_path / "notes", {"a.pdf": f"stop {diary}"}))
    penchant("sync")
    assert len(diary.read_text().split()) == 2


def test_threads_share_a_few_processes_which_end_when_idle(monkeypatch):
    monkeypatch.setattr(apart, "_IDLE_SECONDS", 1)
    orders = [str(number) for number in range(300)]
    with ThreadPoolExecutor(3) as pool:
        replies = list(pool.map(lambda one: apart.parse_apart(unruly.parse, one.encode()), orders))
    assert [text for _, text in replies] == orders
    pids = {pid for pid, _ in replies}
    assert len(pids) < 10
    eventually(lambda: not any(psutil.pid_exists(int(pid)) for pid in pids))
    assert apart.parse_apart(unruly.parse, b"again")[1] == "again"


def test_a_stuck_parser_ends_with_its_parent(tmp_path):
    diary = write(tmp_path, {"diary": ""}) / "diary"
    program = f"""import sys; sys.path[:0] = {sys.path!r}
from penchant_profiles.formats.apart import parse_apart
from tests.unruly import parse
parse_apart(parse, b"hang {diary}")"""
    with subprocess.Popen([sys.executable, "-c", program]) as parent:
        try:
            pid = eventually(diary.read_text)
        finally:
            parent.kill()
    eventually(lambda: not is_running(pid))


def test_a_file_and_its_authors_take_one_call(tmp_path, monkeypatch):
    calls, parse = [], apart.parse_apart
    for user in (declared_authors, readers):
        monkeypatch.setattr(user, "parse_apart", lambda *call: calls.append(call) or parse(*call))
    members = {
        "word/document.xml": "<w:p><w:t>Firn, by Jo Eis</w:t></w:p>",
        "docProps/core.xml": "<core><dc:creator>Jo Eis</dc:creator></core>",
    }
    [entry] = entries(write(tmp_path, {"a.docx": zipped(members)}) / "a.docx")
    assert (entry.read().author.name, len(calls)) == ("Jo Eis", 1)
