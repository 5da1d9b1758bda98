"""Sound to shouts, by each player's own samples of the five names. It knows no scores."""

from .likeness import likeness_warnings
from .listener import Listener
from .samples import NAMES, Voice, Word, enrol, enrol_word, read_voice

__all__ = ["NAMES", "Listener", "Voice", "Word", "enrol", "enrol_word", "likeness_warnings", "read_voice"]
