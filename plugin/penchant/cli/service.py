"""service install and uninstall."""

import click

from penchant.cli.options import json_option
from penchant.cli.output import print_json, say, warn
from penchant.home import Home, Paths
from penchant.operations.daemon_log import log_file
from penchant.operations.service import installing
from penchant_profiles.errors import PenchantError


@click.group()
def service() -> None:
    """Run the daemon from login on, under systemd or launchd."""


@service.command()
@click.option("--print", "only_print", is_flag=True, help="Show the file, and change nothing.")
@json_option
def install(only_print: bool, as_json: bool) -> None:
    """Start the daemon now and at every login.

    It gets this shell's PATH, for password commands, and none of its passwords. Run this again to
    restart it after an upgrade. On Windows it prints the instructions for a scheduled task.
    """
    if only_print and as_json:
        raise click.UsageError("give --print or --json, not both")
    paths = Paths.default()
    manager = installing.manager_for(paths)
    if only_print:
        click.echo(installing.definition(manager, paths), nl=False)
        return
    with Home(paths) as home:
        is_up = installing.install(manager, home)
        for name, variable in installing.secret_variables(home.config).items():
            warn(
                f"{name} will fail, since the service is not given the secret in {variable}. "
                "Add the source again with --password-command; the daemon picks that up."
            )
    for variable in installing.secret_proxies():
        warn(f"{variable} holds a login, so the service is not given it and connects directly.")
    if as_json:
        print_json([{"file": str(manager.file), "log": str(log_file(paths)), "running": is_up}])
    else:
        say("Penchant is running, and starts at every login." if is_up else "Installed.")
        lines = {"Service": manager.file, "Log": log_file(paths), **manager.commands()}
        for label, text in lines.items():
            say(f"{label + ':':10} {text}")
    if not is_up:
        raise PenchantError("the daemon has not come up; see its log, or try `penchant run`")


@service.command()
@json_option
def uninstall(as_json: bool) -> None:
    """Stop the daemon and remove the service. Your data stays."""
    manager = installing.manager_for(Paths.default())
    was_there = installing.uninstall(manager)
    if as_json:
        print_json([{"file": str(manager.file), "removed": was_there}])
    elif was_there:
        say(f"Stopped the service and removed {manager.file}. Your data is untouched.")
    else:
        say(f"No service is installed for this home: there is no {manager.file}.")
