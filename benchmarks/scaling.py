"""Every command, page and API call, and the daemon's work, at each size of mailbox.

A size is a number of invented messages on a real Dovecot. With them come a note for every hundred,
and the ACL papers in proportion: all of them at 200,000.
"""

import argparse
import sys
from pathlib import Path

from benchmarks import commands, daemon, data, figures
from benchmarks.world import world


def measure(size, kept):
    with world(size, kept and kept.resolve() / str(size)) as person:
        parts = {
            "the daemon": daemon.measure(person, size),
            "the commands": commands.measure(person),
            "the pages and the API": daemon.tour(person),
            "backup, restore and removal": commands.moving(person),
        }
        for name, part in parts.items():
            try:
                for figure in part:
                    print(f"{size:7,} {figure.name:56} {figures.cell(figure)}", file=sys.stderr)
                    yield figure
            except Exception:
                yield figures.failure(name)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[2_000, 20_000, 200_000])
    parser.add_argument(
        "--keep",
        type=Path,
        metavar="FOLDER",
        help="to build the homes in, or to reuse them from without a first sync; not a private one",
    )
    options = parser.parse_args()
    commands.check_all_are_listed()
    data.compile_product()
    measured = {size: list(measure(size, options.keep)) for size in options.sizes}
    if failed := figures.report(measured):
        sys.exit(f"Failed: {'; '.join(failed)}")


if __name__ == "__main__":
    main()
