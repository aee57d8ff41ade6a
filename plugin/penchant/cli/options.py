"""Options that several commands have."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

Callback = TypeVar("Callback", bound=Callable[..., Any])

MOST = 10**9
COUNT = click.IntRange(1, MOST)
METHOD = click.Choice(["default", "paper"])
