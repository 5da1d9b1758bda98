"""A camera referee for the board game Geistesblitz."""

from typing import TYPE_CHECKING, Any

from .errors import InputError

if TYPE_CHECKING:
    from .api import CardReading, Dispute, Judgement, Referee, attempts, dispute, judge, read_card, statistics

__all__ = [
    "CardReading",
    "Dispute",
    "InputError",
    "Judgement",
    "Referee",
    "attempts",
    "dispute",
    "judge",
    "read_card",
    "statistics",
]


def __getattr__(name: str) -> Any:
    """Import the API on first use. It loads OpenCV and PyAV, which the rules and the record do not need."""
    if name not in __all__:
        raise AttributeError(f"module 'referee' has no attribute {name!r}")
    from . import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
