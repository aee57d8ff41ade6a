"""demo."""

import logging
import signal
import time
from contextlib import suppress

import click

from penchant.cli import web
from penchant.cli.experiment_output import print_report
from penchant.cli.experts import print_expert
from penchant.cli.output import print_scored, print_table, say
from penchant.cli.profile import print_terms
from penchant.demo import person, server
from penchant.operations.experiments import comparing
from penchant.operations.expertise import experts
from penchant.operations.mail import scoring
from penchant.operations.models import profiling
from penchant.operations.search import searching
from penchant.operations.status import source_statuses
lazy from penchant.demo.stage import Stage, staged

_ARRIVALS = 48
_QUERY, _TOPIC = "core", "basal meltwater"
_SECONDS_BETWEEN_MAILS = 10


@click.command()
@click.option("--once", is_flag=True, help="Print the tour and exit.")
def demo(once: bool) -> None:
    """Run the whole product on an invented person's mail and files."""
    server.require_extra()
    logging.getLogger("penchant").addHandler(logging.NullHandler())
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the server is stopped too
    say(f"{person.NAME} is an invented glaciologist. Her mail and files are made up;")
    say("every score below is computed from them now, in a temporary home.")
    say("Starting a mail server on this machine and reading her sources ...", dim=True)
    with staged() as stage:
        _tour(stage)
        if not once:
            with suppress(KeyboardInterrupt):
                _go_on(stage)


def _tour(stage: Stage) -> None:
    home = stage.home
    _heading("1. Her sources", "status")
    rows = [
        (one.name, one.kind, str(one.documents), str(one.own * ("profile" in one.use)))
        for one in source_statuses(home)
    ]
    print_table(("source", "kind", "documents", "hers"), rows, right=(2, 3))

    _heading("2. What Penchant makes of them", "profile")
    print_terms(profiling.top_terms(home, home.config, None, 10))

    _heading(f"3. {_ARRIVALS} messages arrive while the daemon runs", "run")
    flagged = stage.deliver(_ARRIVALS)
    say(f"The server now shows {len(flagged)} of them flagged. The best:")
    for pair in sorted(scoring.score(home, flagged), key=lambda pair: -pair[1].value)[:3]:
        print_scored(*pair)

    _heading(f"4. She searches for “{_QUERY}”", f"search {_QUERY}")
    for label, plain in (("Plain:", True), ("Personalised:", False)):
        say(label)
        hits = searching.search(home, _QUERY, plain=plain).hits(50)
        by_title = {hit.document.heading: hit for hit in reversed(hits)}  # her mail repeats itself
        for hit in sorted(by_title.values(), key=lambda hit: hit.rank)[:3]:
            print_scored(hit.document, hit.score)

    _heading(f"5. Who knows about {_TOPIC}?", f"experts {_TOPIC}")
    for expert in experts.experts(home, _TOPIC, 2, None, None):
        print_expert(expert)

    _heading("6. Which source foresaw the mail that she answered?", "experiment replay")
    print_report([comparing.replay_mail(home, 1000)], brief=True)

    _heading("7. She judges her terms; the answers are invented", "survey")
    stage.answer_survey()
    print_report([one for one in comparing.report(home) if one.evidence == "survey"], brief=True)


def _go_on(stage: Stage) -> None:
    _heading("8. Her pages are served until you press Ctrl-C", "web")
    web.show(stage.home.paths)
    say("\nTo try any command on her data, in another terminal:")
    password = f"{server.PASSWORD_VARIABLE}={server.PASSWORD}"
    say(f"  export PENCHANT_HOME={stage.home.paths.data} {password}\n")
    while True:
        time.sleep(_SECONDS_BETWEEN_MAILS)
        flagged = stage.deliver(1)
        say(f"Flagged: {flagged[0].title}" if flagged else "A message came, and was not flagged.")


def _heading(text: str, command: str) -> None:
    say(f"\n{text}", bold=True, nl=False)
    say(f"   (penchant {command})\n", dim=True)
