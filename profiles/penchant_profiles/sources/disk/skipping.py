"""What no source reads of a tree: what programs made, secrets, and what is not really there."""

import os
import re
import stat
import sys
from pathlib import Path

from penchant_profiles.user_folders import PRIVATE_MARKER

MARKERS = {
    PRIVATE_MARKER: "",
    "pyvenv.cfg": "is a Python environment",
    "conda-meta": "is a conda environment",
    "CACHEDIR.TAG": "is a program's cache or build output",
    "CMakeCache.txt": "is build output",
}
"""What a folder that holds one of these is."""

_NEVER_BY_HAND = re.compile(
    r"node_modules|(?:site|dist)-packages|__py(?:cache|packages)__|bower_components|__MACOSX"
    r"|.*\.(?:egg|dist)-info|\.(?:git|hg|svn|bzr|jj|ssh|gnupg)|_darcs"
    r"|\$RECYCLE\.BIN|System Volume Information|lost\+found",
    re.I,
)
_PYTHON = ("pyproject.toml", "setup.py")
_JAVA = ("pom.xml", "build.gradle", "build.gradle.kts", "build.sbt")
_PROJECTS = (*_PYTHON, *_JAVA, "package.json", "Cargo.toml", "go.mod", "CMakeLists.txt", "Gemfile")
# These are ordinary words, so the name counts only beside the file of a tool that makes it.
_MADE_BESIDE = {
    "build": (*_PROJECTS, "meson.build", "pubspec.yaml", "source/conf.py", "Makefile"),
    "dist": _PROJECTS,
    "target": (*_JAVA, "Cargo.toml", "project.clj", "dbt_project.yml"),
    "out": (*_JAVA, "package.json", "CMakeLists.txt"),
    "vendor": ("go.mod", "composer.json", "Gemfile", "Cargo.toml", "package.json"),
    "deps": ("mix.exs",),
    "Pods": ("Podfile",),
    "coverage": ("package.json", "Gemfile"),
    "htmlcov": ("htmlcov/status.json",),
    "_build": ("conf.py", "_config.yml", "mix.exs", "dune-project", "Makefile"),
    "_site": ("_config.yml", "_quarto.yml", "package.json"),
    "_book": ("_bookdown.yml", "_quarto.yml"),
    "site": ("mkdocs.yml",),
    "public": ("hugo.toml", "hugo.yaml", "config.toml", "gatsby-config.js"),
    "renv": ("renv.lock",),
}
_PENCHANTS = re.compile(r"\.(db(-shm|-wal)?|lock)$|^web-(token|open)")
_BOILERPLATE = re.compile(
    r"(?:licen[cs]e|copying|notice|code_of_conduct|cmakelists|robots|requirements)"
    r"[\w-]*\.(?:txt|md|rst)",
    re.I,
)
# The whole name must be a list's, so that "password-policy" or "trade secrets" is read.
_CREDENTIALS = re.compile(
    r"(?:(?:my|our|all|old|new|work|home|wi ?fi|bank|e?mail|admin|root|db|aws|chrome|firefox"
    r"|master|saved|website|family|client|copy of) )*"
    r"(?:pass ?(?:words?|wd|phrases?)|pwds?|credentials?|creds|logins?|secrets?|tokens?|pins"
    r"|passw(?:ort|örter)|kennwörter|zugangsdaten|wachtwoord(?:en)?|mots? de passe|contraseñas?"
    r"|id (?:rsa|dsa|ecdsa|ed))"
    r"(?: (?:and|passwords|logins|list|backup|export|copy|old|new))*"
    r"|(?:\w+ ){0,2}(?:(?:recovery|backup|fa|mfa) ?codes|(?:api|access|secret|private) ?keys?"
    r"|(?:api|access) ?tokens?|(?:seed|recovery) ?phrase|recovery ?(?:key|code))"
    r"(?: (?:copy|backup))?"
    r"|(?:backup codes|bitlocker recovery key|password emergency kit)\b.*"
)
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_DATALESS = 0x40000000  # macOS
_RECALLED = stat.FILE_ATTRIBUTE_OFFLINE | 0x40000 | 0x400000  # Windows: on opening, on reading
_MARKS_FILES = sys.platform != "linux"


def why_not_folder(root: Path, path: Path) -> str | None:
    """None if it is to be read, and "" for a reason that no one would ask about."""
    try:
        status = path.lstat()
    except OSError:  # listing it will tell why
        return None
    # AppData is hidden so on Windows, and Library on macOS.
    if _NEVER_BY_HAND.fullmatch(path.name) or _has(
        status, stat.UF_HIDDEN, stat.FILE_ATTRIBUTE_HIDDEN
    ):
        return ""
    if stat.S_ISLNK(status.st_mode):  # it can loop, or lead where the user did not point
        is_inside = path.resolve().is_relative_to(root.resolve())
        return "" if is_inside else "is a link to a folder; add that as a source to read it"
    if _names_credentials(path.name):
        return "is named like a folder of passwords or keys"
    for marker, what in MARKERS.items():
        if os.path.lexists(path / marker):
            return what
    if tool := _first_beside(path, _MADE_BESIDE.get(path.name, ())):
        return f"is build output or dependencies, to judge by the {tool} beside it"
    return None


def why_not_file(root: Path, name: str) -> str | None:
    base = name.rpartition("/")[2]
    if _names_credentials(base.rpartition(".")[0] or base):
        return "is named like a file of passwords or keys"
    if may_be_boilerplate(name) and _first_beside(root / name, (*_PROJECTS, ".git")):
        return "is a software project's boilerplate"
    if os.path.islink(path := f"{root}/{name}") and is_penchants(Path(path)):  # noqa: PTH114
        return "is a link to one of Penchant's own files"
    return None


def is_penchants(path: Path) -> bool:
    """A process that opens and closes its own database's files loses SQLite's locks on them.
    The user's files, and uploads, may lie in the data folder too."""
    path = path.resolve()
    return bool(_PENCHANTS.search(path.name)) and any(
        os.path.lexists(folder / PRIVATE_MARKER) for folder in path.parents
    )


def may_be_boilerplate(name: str) -> bool:
    return _BOILERPLATE.fullmatch(name, name.rfind("/") + 1) is not None


def is_placeholder(path: Path | str) -> bool:
    """Whether it is in the cloud only, so that opening it would download it."""
    try:
        return _MARKS_FILES and _has(os.stat(path), _DATALESS, _RECALLED)  # noqa: PTH116
    except OSError:
        return False


def icloud_stub(path: Path) -> Path:
    """What macOS before 14 puts in the place of a file that is in the cloud only."""
    return path.with_name(f".{path.name}.icloud")


def _names_credentials(name: str) -> bool:
    return bool(_CREDENTIALS.fullmatch(_NOT_LETTERS.sub(" ", name.lower()).strip()))


def _has(status: os.stat_result, flags: int, attributes: int) -> bool:
    return bool(
        getattr(status, "st_flags", 0) & flags
        or getattr(status, "st_file_attributes", 0) & attributes
    )


def _first_beside(path: Path, names: tuple[str, ...]) -> str | None:
    return next((name for name in names if os.path.lexists(path.parent / name)), None)
