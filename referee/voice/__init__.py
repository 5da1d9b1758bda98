"""Sound to shouts: which name was called, and by whom. It knows no scores."""

from .likeness import likeness_warnings
from .listener import Listener
from .names import NAMES
from .round_context import GivenRuling
from .samples import Voice, Word, enrol, enrol_word, read_voice

__all__ = [
    "NAMES",
    "GivenRuling",
    "Listener",
    "Voice",
    "Word",
    "enrol",
    "enrol_word",
    "likeness_warnings",
    "read_voice",
]
