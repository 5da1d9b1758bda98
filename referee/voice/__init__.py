"""Sound to shouts: which name was called, and by whom. It knows no scores.

`detector` finds utterances with the network in `model`. `vocabulary` scores their words, `diariser` their voices, and
`round_context` how they fit the game. `decision` turns that into shouts and questions.
"""

from .enrolment import enrol, enrol_word, likeness_warnings, read_voice
from .listener import Listener
from .names import NAMES
from .round_context import GivenRuling
from .utterances import Voice, Word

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
