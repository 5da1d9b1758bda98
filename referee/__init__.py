"""A camera referee for the board game Geistesblitz."""

from typing import TYPE_CHECKING, Any

from .errors import InputError

if TYPE_CHECKING:
    from .app.judging import Judgement, judge

__all__ = ["InputError", "Judgement", "judge"]


def __getattr__(name: str) -> Any:
    """Load OpenCV and PyAV only for those who judge: the rules and the record need neither."""
    if name not in __all__:
        raise AttributeError(f"module 'referee' has no attribute {name!r}")
    from .app import judging

    return getattr(judging, name)
