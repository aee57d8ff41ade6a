"""The opener of exports, seen through LinkedIn's."""

import os
import struct
import subprocess
import sys
import zipfile
import zlib

import pytest

from penchant_profiles.sources.exports.linkedin import LinkedInSource
from tests.samples import write
from tests.sources.exports import opened_among, zipped

FILES = {"Profile.csv": "Headline\nFirn", "Skills.csv": "Name\nMoraine"}
CAPPED = """
import resource, sys
from penchant_profiles.sources.base import SourceSettings
from penchant_profiles.sources.kinds import open_source
from unittest.mock import Mock
source = open_source(SourceSettings(kind=sys.argv[1], target=sys.argv[2]))
resource.setrlimit(resource.RLIMIT_AS, (250_000_000, 250_000_000))
print(*source.changes(Mock(cursors=dict, items=lambda name: set(), cursor=lambda name: None)))
"""


def bomb(name, declared_size, others):
    """A gigabyte of spaces in a megabyte."""
    deflate = zlib.compressobj(wbits=-15)
    block = deflate.compress(b" " * 10**7) + deflate.flush(zlib.Z_FULL_FLUSH)
    data = bytearray(zipped(others | {name: block * 100 + b"\3\0"}, method=zipfile.ZIP_STORED))
    listed = data.rindex(b"PK\1\2")
    struct.pack_into("<H", data, listed + 10, zipfile.ZIP_DEFLATED)
    struct.pack_into("<I", data, listed + 24, declared_size)
    return bytes(data)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
@pytest.mark.parametrize(
    ("kind", "name", "size", "cause"),
    [
        ("linkedin", "Shares.csv", 10**9, "limit of 20 MB"),
        ("linkedin", "Shares.csv", 1000, "damaged"),
        ("x", "tweets.js", 10**9, "limit of 200 MB"),
        ("x", "tweets.js", 199 * 10**6, "200 times its zipped size"),
        ("x", "tweets.js", 10**7, "damaged"),
    ],
)
def test_a_member_that_expands_enormously_costs_only_itself(tmp_path, kind, name, size, cause):
    others = FILES | {"profile.js": '[{"profile": {"description": {"bio": "Firn"}}}]'}
    (tmp_path / "a.zip").write_bytes(bomb(name, size, others))
    command = [sys.executable, "-c", CAPPED, kind, tmp_path / "a.zip"]
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    output = subprocess.check_output(command, text=True, env=env)
    assert cause in output
    assert "Firn" in output


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped(FILES)[:-30], "whole zip file"),
        (zipped({"notes.txt": "firn"}), "not a LinkedIn export"),
        (zipped({"a/Skills.csv": "", "b/Skills.csv": ""}), "not a LinkedIn export"),
        (bomb("inner.zip", 10**9, {}), "add that file itself"),
        (bomb("inner.zip", 1000, {}), "damaged"),
    ],
    ids=range(5),
)
def test_what_cannot_be_opened_is_refused_with_its_cause(penchant, tmp_path, content, cause):
    (path := tmp_path / "a.zip").write_bytes(content)
    assert cause in penchant("source", "add", "linkedin", path, status=1).stderr
    assert not LinkedInSource.recognises(str(path))


def test_a_method_that_cannot_be_read_in_bounds_is_refused(penchant, tmp_path):
    (path := tmp_path / "a.zip").write_bytes(zipped(FILES, method=zipfile.ZIP_BZIP2))
    penchant("source", "add", "linkedin", path)
    assert "unusual method" in penchant("sync", status=1).stderr


@pytest.mark.parametrize("newer", [{}, {"Skills.csv": ""}, {"Skills.csv": "Name\n"}])
def test_a_file_that_is_missing_or_emptied_erases_nothing(penchant, tmp_path, newer):
    (path := tmp_path / "a.zip").write_bytes(zipped(FILES))
    penchant.add("linkedin", path)
    path.write_bytes(zipped({"Profile.csv": "Headline\nSerac"} | newer))
    for _ in range(2):
        penchant("sync")
        assert penchant.terms().keys() == {"serac", "moraine"}
        assert [one.split(":")[0] for one in penchant.json("status")[0]["skipped"]] == ["skills"]
    path.write_bytes(zipped(FILES))
    penchant("sync")
    assert penchant.terms().keys() == {"firn", "moraine"}
    assert penchant.json("status")[0]["skipped"] == []


def test_an_unchanged_export_is_not_read_again(penchant, tmp_path):
    penchant.add("linkedin", write(tmp_path / "folder", FILES))
    penchant.add("linkedin", write(tmp_path, {"a.zip": zipped(FILES)}) / "a.zip", "--name", "zip")
    with opened_among(FILES) as opened:
        penchant("sync")
    assert not opened


def test_a_folder_that_merely_holds_an_export_is_not_recognised(tmp_path):
    write(tmp_path / "above" / "export", FILES)
    for name in "above", "beside":
        folder = write(tmp_path / name, {"thesis.pdf": ""} | (FILES if name == "beside" else {}))
        assert not LinkedInSource.recognises(str(folder))
        assert LinkedInSource.resolve(str(folder))
    assert LinkedInSource.recognises(str(tmp_path / "above" / "export"))
    assert not any(map(LinkedInSource.recognises, ["", "\0", "x" * 5000, "~nobody/a", "@ann"]))
