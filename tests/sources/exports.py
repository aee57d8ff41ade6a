"""What the tests of exports share."""

import builtins
import io
import zipfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from tests.samples import write


def zipped(files, prefix="", method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(prefix + name, content)
    return data.getvalue()


def _file(folder, content):
    return write(folder, {"export.zip.zip": content}) / "export.zip.zip"


PACKINGS = {
    "folder": write,
    "nested folder": lambda folder, files: write(folder / "a" / "b", files).parents[1],
    "zip": lambda folder, files: _file(folder, zipped(files)),
    "zipped again": lambda folder, files: _file(
        folder, zipped({f"mine/{name}": one for name, one in files.items()} | {"__MACOSX/a": "\0"})
    ),
    "with backslashes": lambda folder, files: _file(folder, zipped(files, "mine\\")),
    "zip in a zip": lambda folder, files: _file(folder, zipped({"inner.zip": zipped(files)})),
}


@contextmanager
def opened_among(files):
    """Gives a set that, afterwards, holds those of the files that were opened in any way."""
    opened = set()
    with (
        patch.object(zipfile.ZipFile, "open", autospec=True, side_effect=zipfile.ZipFile.open) as a,
        patch.object(Path, "open", autospec=True, side_effect=Path.open) as b,
        patch.object(builtins, "open", side_effect=open) as c,
    ):
        yield opened
    paths = [getattr(call.args[1], "filename", call.args[1]) for call in a.call_args_list]
    paths += [call.args[0] for call in b.call_args_list + c.call_args_list]
    opened |= {name for name in files for path in paths if str(path).endswith(name)}
