"""What a shell's user meets: help, completion, pipes and colour."""

import os
import pty
import select
import shlex
import subprocess
import sys
from contextlib import suppress

import click
import pytest
from click.testing import CliRunner

from penchant.cli.examples import EXAMPLES
from penchant.cli.main import cli
from tests.commands_page import PAGE, every_command, help_of, page
from tests.samples import GLACIERS, write

PENCHANT = [sys.executable, "-m", "penchant"]


@pytest.fixture
def notes(penchant, tmp_path):
    penchant.add("folder", folder := write(tmp_path / "notes", {"a.txt": GLACIERS}))
    return folder


def parse(words):
    """As a run would, up to calling the command. Gives the words that named it."""
    command, context, path = cli, None, []
    while True:
        context = command.make_context("penchant", list(words), context)
        if not isinstance(command, click.Group) or not words or words[0].startswith("-"):
            return " ".join(path)
        name, command, words = command.resolve_command(context, words)
        path.append(name)


def test_every_command_has_examples_that_parse(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"queries.txt": "", "qrels.txt": "", "penchant.zip": ""}))
    assert EXAMPLES.keys() == every_command().keys()
    for path in EXAMPLES:
        named = []
        for line in help_of(path).partition("Examples:\n")[2].splitlines():
            assert len(line) <= 80
            words = shlex.split(line.replace("~/", ""), comments=True)
            words = [*words[words.index("penchant") + 1 :], "|"]
            end = next(at for at, word in enumerate(words) if word in ("|", "<", ">"))
            if "--help" not in words:
                named.append(parse(words[:end]))
        assert any(one.startswith(path) for one in named), path


def test_the_page_of_commands_is_fresh():
    assert PAGE.read_text(encoding="utf-8") == page(), "run `make docs`"


def test_a_mistyped_command_gets_a_suggestion(penchant):
    assert "did you mean 'search'?" in penchant("serach", status=2).stderr


@pytest.mark.parametrize("completing", [False, True])
def test_the_list_of_commands_loads_none_of_them(completing):
    asked = {"_PENCHANT_COMPLETE": "bash_complete", "COMP_WORDS": "penchant ", "COMP_CWORD": "1"}
    command = [sys.executable, "-X", "importtime", "-m", "penchant", "--help"]
    environment = os.environ | (asked if completing else {})
    result = subprocess.run(command, capture_output=True, text=True, check=True, env=environment)
    assert result.stdout.index("init") < result.stdout.index("experiment")
    assert "click" in result.stderr
    assert not any(name in result.stderr for name in ("numpy", "msgspec", "penchant.operations"))


def offered(line):
    words = {"COMP_WORDS": f"penchant {line}", "COMP_CWORD": str(line.count(" ") + 1)}
    environment = {"_PENCHANT_COMPLETE": "bash_complete", **words}
    return CliRunner().invoke(cli, prog_name="penchant", env=environment).stdout.split()


def test_names_are_completed_from_the_config(penchant, notes):
    penchant("source", "add", "folder", notes, "--name", "news", "--use", "search")
    for line in ("sync n", "forget n", "source remove ", "experiment replay --undated "):
        assert offered(line) == ["plain,notes", "plain,news"]
    for line in ("search ice --profile ", "score --profile ", "experiment interleave blend "):
        assert offered(line) == ["plain,notes", "plain,blend"]
    assert offered("source add fo") == ["plain,folder"]
    assert offered("source add folder fo") == ["file,fo"]
    assert offered("mail p") == ["plain,preview"]
    penchant.config.write_text("me = [")
    assert offered("sync ") == []


def on_a_terminal(command, typed="", **variables):
    ours, theirs = pty.openpty()
    environment = {key: value for key, value in os.environ.items() if key != "NO_COLOR"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    environment |= {"TERM": "xterm", **variables}
    process = subprocess.Popen(command, env=environment, start_new_session=True, **streams)
    os.close(theirs)
    os.write(ours, typed.encode())
    shown = b""
    with suppress(OSError):  # how Linux tells the end
        while select.select([ours], [], [], 60)[0] and (more := os.read(ours, 4096)):
            shown += more
    process.kill()
    process.wait()
    os.close(ours)
    return shown.decode()


def test_tab_completes_in_a_real_bash(penchant, notes, tmp_path):
    write(tmp_path, {"bin/penchant": f'#!/bin/sh\nexec {shlex.join(PENCHANT)} "$@"'})
    (tmp_path / "bin/penchant").chmod(0o700)
    write(tmp_path, {"rc": penchant("completion", "bash").stdout})
    shown = on_a_terminal(
        ["bash", "--rcfile", tmp_path / "rc", "-i"],
        "penchant sou\trem\tn\t\nexit\n",
        PATH=f"{tmp_path / 'bin'}:{os.environ['PATH']}",
        HOME=str(tmp_path),
    )
    assert "Removed notes" in shown


def test_colour_is_for_terminals_without_no_color(notes):
    for words in (["search", "glacier"], ["sync", "nothing"], ["doctor"]):
        assert "\x1b[3" not in on_a_terminal([*PENCHANT, *words], NO_COLOR="1")
    assert "\x1b[3" in on_a_terminal([*PENCHANT, "search", "glacier"], NO_COLOR="")
    for words in (["search", "glacier"], ["sync"]):
        result = subprocess.run([*PENCHANT, *words], capture_output=True, check=True)
        assert b"notes" in result.stdout and b"\x1b" not in result.stdout + result.stderr


@pytest.mark.parametrize("words", ["--help", "status", "status --json", "search glacier --json"])
def test_a_closed_pipe_is_no_error_to_talk_of(notes, words):
    reader, writer = os.pipe()
    os.close(reader)
    environment = os.environ | {"PYTHONUNBUFFERED": ""}
    with os.fdopen(writer, "wb") as pipe:
        result = subprocess.run(
            [*PENCHANT, *words.split()], stdout=pipe, stderr=subprocess.PIPE, env=environment
        )
    assert (result.returncode, result.stderr) == (1, b"")
