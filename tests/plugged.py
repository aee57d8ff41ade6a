"""A home with a profile, for other programs to plug into."""

import pytest

from tests.samples import GLACIERS, write

ICY = "Report: subglacial meltwater at the glacier calving front."
DULL = "Report: parking badge, canteen invoice, printer payroll."


@pytest.fixture
def profiled(penchant, tmp_path, monkeypatch):
    """Its user writes about glaciers. The current folder is a scratch one."""
    penchant.add("folder", write(tmp_path / "mine", {"a.txt": GLACIERS}), "--use", "profile")
    monkeypatch.chdir(write(tmp_path / "work", {"icy.txt": ICY, "dull.txt": DULL}))
    return penchant
