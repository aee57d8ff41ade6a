"""Invented papers, by invented people."""

import json

ICE = "Subglacial meltwater lubricates the ice sheet and speeds up glacier calving."
BEES = "Honey bees forage for pollen and dance to tell the hive where flowers are."


def paper(title, authors, year=2020, abstract="", venue=""):
    issued = {"date-parts": [[year]]}
    entry = {"id": title, "title": title, "abstract": abstract, "author": authors, "issued": issued}
    return entry | {"container-title": venue}


def shelve(penchant, papers, name="shelf"):
    """Makes these the papers of a source that is used for experts alone, and syncs."""
    path = penchant.folder.parent / f"{name}.json"
    is_new = not path.exists()
    path.write_text(json.dumps(papers))
    if is_new:
        penchant("source", "add", "bibliography", path, "--use", "experts", "--name", name)
    penchant("sync")


def configure(penchant, text):
    penchant.config.write_text(f"{penchant.config.read_text()}\n{text}\n")


def names(rows):
    return [row["name"] for row in rows]
