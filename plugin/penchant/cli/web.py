"""web."""

import os
import threading
import time
import webbrowser

import click

from penchant.cli.desktop import has_screen
from penchant.cli.output import say
from penchant.cli.running import run
from penchant.home import Home, Paths
from penchant.operations.jobs import is_daemon_running
from penchant.web import access
from penchant_profiles.errors import PenchantError
from penchant_profiles.user_folders import write_privately

_PATIENCE_SECONDS = 30


@click.command()
@click.option("--print", "only_print", is_flag=True, help="Print the link; open no browser.")
@click.option("--token", is_flag=True, help="Print the token for the JSON API.")
@click.option("--new-token", is_flag=True, help="Shut out every browser and program.")
@click.pass_context
def web(context: click.Context, only_print: bool, token: bool, new_token: bool) -> None:
    """Open Penchant in your browser.

    If the daemon is not running, it runs here until you press Ctrl-C.
    """
    paths = Paths.default()
    with Home(paths) as home:
        is_running = is_daemon_running(home)
    if new_token:
        access.Keys.renewed(paths)
        say("The old token no longer works. `penchant web` lets a browser in again.", err=True)
    if token:
        say(access.Keys.of(paths).token)
    if token or new_token:
        return
    if is_running:
        show(paths, only_print=only_print)
    elif only_print:
        raise PenchantError("the daemon is not running; start it with `penchant run`")
    else:
        say("The daemon was not running, so it runs here until you press Ctrl-C.", err=True)
        access.port_file(paths).unlink(missing_ok=True)  # a crash may have left it
        threading.Thread(target=show, args=[paths], daemon=True).start()
        context.invoke(run)


def show(paths: Paths, *, only_print: bool = False) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not (link := access.login_link(paths)):
        if time.monotonic() > deadline:
            raise PenchantError("the daemon serves no pages yet; see `penchant status`")
        time.sleep(0.05)
    say(link)
    if not only_print and (has_screen() or os.environ.get("BROWSER")):
        # Through a file, since every user of the machine can see a browser's arguments.
        page = paths.data / "web-open.html"
        write_privately(page, f'<meta http-equiv="refresh" content="0; url={link}">'.encode())
        webbrowser.open(page.as_uri())
        say("If no page opens, paste that link into your browser.", dim=True, err=True)
