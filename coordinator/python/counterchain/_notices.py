"""What a job says that is no failure goes to `warnings` and `logging`."""

import inspect
import logging
import warnings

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
