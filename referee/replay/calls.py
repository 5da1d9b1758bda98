"""What a round and each of its attempts came to."""

from enum import Enum, auto

from referee.rules import Attempt, Round, Settings, Shout, Void
from referee.rules.verdict import mistake_in


class Outcome(Enum):
    RIGHT = auto()
    WRONG = auto()
    LATE = auto()
    UNKNOWN = auto()


def call_on(attempt: Attempt, played: Round, settings: Settings) -> Outcome:
    """Only the first right answer gets a tick, and of a photo finish under review none is too late."""
    if played.card is None:
        return Outcome.UNKNOWN
    if mistake_in(attempt, played.card, settings):
        return Outcome.WRONG
    return Outcome.RIGHT if attempt == played.right else Outcome.UNKNOWN if played.doubts else Outcome.LATE


def is_void(played: Round) -> bool:
    return any(isinstance(correction, Void) for correction in played.corrections)


def is_shouted(played: Round, settings: Settings) -> bool:
    """Whether the card asks for a shout."""
    return played.card is not None and settings.variant.action(played.card) == Shout.action


def needs_sound(played: Round, settings: Settings) -> bool:
    """Whether the sound is part of this round's evidence."""
    return is_shouted(played, settings) or any(isinstance(attempt, Shout) for attempt in played.attempts)
