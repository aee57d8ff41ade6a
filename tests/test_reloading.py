"""A running daemon follows edits of each part of the config, with no command to tell it."""

import json
from contextlib import contextmanager

import httpx
import tomlkit

from penchant.operations.models.freshness import current_snapshot
from penchant.web import access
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
        with edited(penchant) as config:
            config["mail"]["share"] = 1
            config["experiment"] = {"hold_out": 0.5}
        arrive(interesting("drawn"))
        assert penchant.entries()[-1].is_held_out is not None


def test_what_the_daemon_is_asked_follows(penchant, tmp_path):
    papers = [
        {"id": name, "title": f"A drill for firn cores {name}", "author": [{"literal": name}]}
        for name in ("Ida Frost", "Tom Berg")
    ]
    penchant.add("bibliography", write(tmp_path, {"a.json": json.dumps(papers)}) / "a.json")
    with penchant.daemon(), penchant.home() as home:

        def ask(call, **query):
            headers = {"Authorization": f"Bearer {access.Keys.of(home.paths).token}"}
            url = f"{access.address(home.paths)}/api/{call}"
            return httpx.get(url, params=query, headers=headers, trust_env=False, timeout=60).text

        def skill_types():
            return {row["skill_type"] for row in penchant.json("topics", "--skill-types")}

        assert '"profile"' in ask("search", q="firn") and "drill" not in skill_types()
        assert "Ida Frost" not in ask("experts", topic="firn", group="ice")
        with edited(penchant) as config:
            config["search"] = {"personal_weight": 0}
            config["people"] = {"groups": {"ice": ["Ida Frost"]}}
            config["topics"] = {"skill_types": ["drill"]}
        assert '"profile"' not in ask("search", q="firn") and "drill" in skill_types()
        assert "Ida Frost" in ask("experts", topic="firn", group="ice")
