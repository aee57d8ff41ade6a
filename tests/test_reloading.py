"""A running daemon follows edits of each part of the config, with no command to tell it."""

from contextlib import contextmanager

import tomlkit

from penchant.operations.models.fitting import current_snapshot
from tests.conftest import eventually
from tests.samples import GLACIERS, dull, interesting, mail, mbox, write


@contextmanager
def edited(penchant):
    """In place, as an editor might."""
    document = tomlkit.parse(penchant.config.read_text())
    yield document
    penchant.config.write_text(tomlkit.dumps(document))


def fitted(penchant):
    with penchant.home() as home:
        return current_snapshot(home)


def test_the_model_and_the_index_follow(penchant, tmp_path):
    penchant.add("folder", write(tmp_path / "notes", {"a.txt": GLACIERS, "b.md": "firn moraine"}))
    penchant.add("mail", mbox(tmp_path / "box", [mail("serac", sender="old@example.org")]))
    write(tmp_path, {"more/c.txt": "crevasse"})
    with penchant.daemon():
        with edited(penchant) as config:
            config["me"].append("old@example.org")
            config["names"] = ["Ann Moraine"]
            config["profile"] = {"pin": ["nunatak"], "ban": ["glacier"]}
            config["arms"] = {"writing": {"sources": ["notes"]}}
            config["sources"]["more"] = {"kind": "folder", "target": str(tmp_path / "more")}
        wanted, unwanted = {"serac", "nunatak", "crevasse"}, {"moraine", "glacier"}
        eventually(lambda: penchant.terms().keys() & (wanted | unwanted) == wanted)
        assert "firn" in penchant.terms("--profile", "writing")
        with edited(penchant) as config:
            config["sources"]["notes"]["exclude"] = ["*.md"]
            config["sources"]["box"]["weight"] = 0
            config["sources"]["more"]["target"] = str(write(tmp_path / "new", {"d.txt": "esker"}))
        eventually(lambda: penchant.found("esker") and not penchant.found("firn OR crevasse"))
        eventually(lambda: "serac" not in penchant.terms())
        with edited(penchant) as config:
            config["sources"]["more"]["use"] = ["profile"]
        with penchant.home() as home:
            eventually(lambda: len(home.index.keys()) == 2)


def test_flagging_follows(penchant, account):
    def arrive(message):
        eventually(lambda: fitted(penchant))
        before = len(penchant.entries())
        account.deliver(message)
        eventually(lambda: len(penchant.entries()) > before)

    with penchant.daemon():
        with edited(penchant) as config:
            config["mail"] = {"flag": False, "always": ["subject:ruled"]}
        arrive(dull("ruled, but off"))
        with edited(penchant) as config:
            config["mail"].update(flag=True, never=["subject:muted"])
            config["sources"]["imap"]["mark"] = "keyword:Good"
        arrive(interesting("muted"))
        arrive(dull("ruled"))
        eventually(lambda: "Good" in account.flags()["ruled"])
        assert account.flags()["muted"] == account.flags()["ruled, but off"] == set()
