"""Homes that earlier versions wrote. Never edit one; add one for each new format.

Each is an invented person's: two notes, and an account in which three messages arrived. "kept" and
"unflagged" were flagged. She answered the first, unflagged the second and read "boring".
"""

import gzip
import shutil
from pathlib import Path

import pytest

from penchant.operations import jobs
from penchant.store.journal import MarkState
from penchant.store.schema import MIGRATIONS


@pytest.mark.parametrize("version", range(1, len(MIGRATIONS) + 1))
def test_a_stored_home_is_found_whole(penchant, version):
    stored = Path(__file__).parent / "homes" / f"format-{version}"
    database = gzip.decompress((stored / "penchant.db.gz").read_bytes())
    assert int.from_bytes(database[60:64]) == version
    (penchant.folder / "penchant.db").write_bytes(database)
    shutil.copy(stored / "config.toml", penchant.config)

    with penchant.home() as home:
        jobs.request(home, jobs.Job.CATCH_UP)  # rebuilds the caches, and asks no source
        store, account = home.store, home.config.sources["work"].target
        assert store.database.value("PRAGMA user_version") == len(MIGRATIONS)
        assert store.database.value("PRAGMA integrity_check") == "ok"
        documents = dict(store.documents.read(store.documents.all_keys())).values()
        titles = {one.identity: one.title for one in documents}
        marks = {
            titles[one.identity]: one.state for one in store.journal.marks(account, *MarkState)
        }
        feedback = store.database.execute("SELECT identity, is_wanted FROM feedback")
        wishes = {titles[identity]: is_wanted for identity, is_wanted in feedback}
        assert len(store.clicks.opened()) == (version > 1)
        assert store.database.value("SELECT count(*) FROM survey_answers") == (version > 1)
    assert marks == {"kept": MarkState.SET, "unflagged": MarkState.REMOVED}
    assert wishes == {"kept": 1, "boring": 0}
    assert [(row["documents"], row["own"]) for row in penchant.json("status")] == [(2, 2), (25, 2)]
    assert sorted((one.is_flagged, *one.outcomes) for one in penchant.entries()) == [
        (False, "read"),
        (True, "replied"),
        (True, "unflagged"),
    ]
    assert all(one.scores.keys() > {"blend", "notes", "work"} for one in penchant.entries())
    assert penchant.found("névé") == ["névé.md"]
    assert {"nunatak", "glacier", "sheet"} & penchant.terms().keys() == {"nunatak", "glacier"}
