"""One exception for each exit code. What is no failure goes to `warnings` and `logging`."""

import inspect
import logging
import warnings
from typing import ClassVar, Self

from ._report import Report


class Error(Exception):
    """`cause` says what is wrong, and `hint`, if it is not empty, what to do next.

    If all but some files of an archive were dealt with, `report` names those.
    """

    exit_code: ClassVar[int]
    report: Report | None = None

    def __init__(self, cause: str, hint: str = "") -> None:
        super().__init__(cause, hint)
        self.cause = cause
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.cause}\nhint: {self.hint}" if self.hint else self.cause


class DamagedError(Error):
    """The data is damaged, or is not ours.

    After `salvage=True`, `report` lists the damage, and without a target, `salvaged` is the rest.
    """

    exit_code = 1
    salvaged: bytes | None = None

    @classmethod
    def after_salvage(cls, report: Report, salvaged: bytes | None = None) -> Self:
        error = cls(
            "the input is damaged: " + "; ".join(each.description for each in report.damaged),
            "the rest was recovered, with zeros in place of what is lost",
        )
        error.report = report
        error.salvaged = salvaged
        return error


class UsageError(Error):
    """A bad value, key file or cluster file, an existing target, or a limit passed."""

    exit_code = 2


class InputOutputError(Error):
    """Something cannot be read or written, the source changed, or its command failed."""

    exit_code = 3


class WorkersError(Error):
    """The workers could not finish, or disagree."""

    exit_code = 4


class WrongKeyError(Error):
    """No key given opens the file."""

    exit_code = 5


BY_EXIT_CODE = {kind.exit_code: kind for kind in Error.__subclasses__()}
_LEVELS = (logging.DEBUG, logging.INFO)


class CounterchainWarning(UserWarning):
    """What the command line prints after `warning:`."""


def tell(urgency: int, text: str) -> None:
    if urgency < len(_LEVELS):
        logging.getLogger(__package__).log(_LEVELS[urgency], "%s", text)
        return
    depth, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        depth, frame = depth + 1, frame.f_back
    warnings.warn(text, CounterchainWarning, stacklevel=depth)
