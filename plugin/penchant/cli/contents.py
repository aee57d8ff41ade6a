"""The list of commands. A command's module is imported only when it is run."""

from collections.abc import Iterator
from pkgutil import resolve_name

import click
from click.shell_completion import CompletionItem

from penchant.cli.completion import offer_names
from penchant.cli.examples import examples_of
lazy from penchant.config.settings import nearest

# By theme: each command's module, and its line in the list.
THEMES = {
    "Begin here": {
        "demo": ("demo", "See it all work, on an invented person's mail and files."),
        "init": ("init", "Write the config, with your mail addresses."),
        "source": ("source", "Add, list and remove folders, accounts and profiles."),
        "sync": ("running", "Read every source once."),
        "run": ("running", "Keep up, and flag new mail, until stopped."),
        "web": ("web", "Open Penchant in your browser."),
    },
    "Every day": {
        "search": ("search", "Search your files and mail, with what fits you first."),
        "mail": ("mail", "See, correct and take back what is flagged."),
        "profile": ("profile", "Show your term model, or correct it."),
        "status": ("status", "Show each source's last sync, counts and errors."),
    },
    "Who knows what": {
        "experts": ("experts", "Find the people who know a topic."),
        "topics": ("topics", "Show the topics of a collection, a person or a group."),
        "people": ("people", "List the authors, or correct who is who."),
        "venues": ("venues", "Suggest conferences and journals for a draft."),
    },
    "On files and other programs' output": {
        "rerank": ("rerank", "Reorder another program's hits."),
        "score": ("files", "Score messages as if they had just arrived."),
        "keyphrases": ("keyphrases", "Show each document's key phrases."),
        "read": ("files", "Show the text that Penchant takes from a file."),
    },
    "What helps": {
        "experiment": ("experiment", "Find out which source helps you most."),
        "survey": ("survey", "Judge your top terms."),
    },
    "Upkeep": {
        "doctor": ("doctor", "Check every account and source, and say what to mend."),
        "service": ("service", "Run the daemon from login on."),
        "completion": ("completion", "Have your shell complete commands and names."),
        "backup": ("backups", "Save your settings and data to one file."),
        "restore": ("backups", "Bring a backup back."),
        "export": ("export", "Write your models and log as JSON and CSV."),
        "forget": ("forget", "Remove sources, and their part of the log too."),
    },
}
_COMMANDS = {name: entry for theme in THEMES.values() for name, entry in theme.items()}


class Contents(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = resolve_name(f"penchant.cli.{_COMMANDS[cmd_name][0]}:{cmd_name}")
        for path, one in with_subcommands(cmd_name, command):
            one.epilog = examples_of(path)
            offer_names(path, one)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _COMMANDS and args[0][:1] != "-" and not ctx.resilient_parsing:
            ctx.fail(f"there is no command {args[0]!r}{nearest(args[0], _COMMANDS)}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _COMMANDS))
        for theme, commands in THEMES.items():
            with formatter.section(theme):
                formatter.write_dl(
                    [(name.ljust(width), line) for name, (_, line) in commands.items()]
                )

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        commands = [
            CompletionItem(name, help=line)
            for name, (_, line) in _COMMANDS.items()
            if name.startswith(incomplete)
        ]
        return commands + click.Command.shell_complete(self, ctx, incomplete)


def with_subcommands(path: str, command: click.Command) -> Iterator[tuple[str, click.Command]]:
    yield path, command
    for name, below in getattr(command, "commands", {}).items():
        yield from with_subcommands(f"{path} {name}", below)
