"""Failures whose message is written for the user."""

import math


class PenchantError(Exception):
    """Something went wrong, and the message says what and how to mend it."""


class UnreadableError(PenchantError):
    """One file or message cannot be read. The rest of its source still can."""


class ServiceError(PenchantError):
    """A request to an online service failed, with this HTTP status if it was answered."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class TryLaterError(PenchantError):
    """A service has asked not to be called for a while."""

    def __init__(self, cause: str, seconds: float) -> None:
        super().__init__(f"{cause}; try again in {math.ceil(seconds / 60):,} min")
        self.seconds = seconds


class StoppedError(PenchantError):
    def __init__(self) -> None:
        super().__init__("stopped; the next sync goes on from here")


def describe(error: BaseException) -> str:
    """One line about any exception, fit for a status report."""
    if isinstance(error, PenchantError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return f"{type(error).__name__}: {error}"


def describe_with_path(error: BaseException) -> str:
    """For where nothing else says which file it was."""
    where = f"{error.filename}: " if isinstance(error, OSError) and error.filename else ""
    return where + describe(error)
