"""What a round and each of its attempts came to."""

from enum import Enum, StrEnum, auto

from referee.rules import Attempt, Cause, Reason, Round, Settings, SetWinner, Shout, Variant, Void
from referee.rules.verdict import mistake_in

from .positions import confidence_of

#: Doubts about the card, or about whether this was a round at all.
OF_THE_CARD = {Cause.NO_COLOUR, Cause.CARD_UNREAD, Cause.CARD_HARD_TO_READ, Cause.MAYBE_NOT_FLIPPED}
#: Doubts about one grab, which name its figure.
OF_A_GRAB = {Cause.MAYBE_TAKEN, Cause.MAYBE_KNOCKED, Cause.WHO_TOOK, Cause.TWO_HANDS, Cause.GRAB_MAYBE_OUTSIDE}
#: A grab that the camera is less sure of is not stated as a fact in a round for review.
SURE = 0.95


class InDoubt(StrEnum):
    """The most that a round's doubts could change."""

    CARD = auto()
    WINNER = auto()
    FAULT = auto()
    """It is sure who answered first, but that player may be at fault too."""
    PENALTY = auto()
    """The winner is sure."""


class Outcome(Enum):
    RIGHT = auto()
    WRONG = auto()
    LATE = auto()
    UNKNOWN = auto()
    EARLY = auto()
    OVERRULED = auto()


def call_on(attempt: Attempt, played: Round, settings: Settings) -> Outcome:
    """Only the first right answer gets a tick, and of a photo finish under review none is too late."""
    if attempt.player in played.early:
        return Outcome.EARLY
    if attempt == played.right and is_overruled(played):
        return Outcome.OVERRULED
    if played.card is None:
        return Outcome.UNKNOWN
    if mistake_in(attempt, played.card, settings):
        return Outcome.WRONG
    return Outcome.RIGHT if attempt == played.right else Outcome.UNKNOWN if played.doubts else Outcome.LATE


def in_doubt(played: Round, settings: Settings) -> InDoubt | None:
    """A round keeps its winner if every doubt is about somebody else's grab of another figure."""
    if not played.doubts:
        return None
    reasons, right = [doubt for doubt in played.doubts if isinstance(doubt, Reason)], played.right
    if not played.card or played.flip.doubt or any(reason.cause in OF_THE_CARD for reason in reasons):
        return InDoubt.CARD
    beside = [reason.details for reason in reasons if reason.cause in OF_A_GRAB]
    if not (right and played.winner and confidence_of(right) >= SURE) or len(beside) < len(played.doubts):
        return InDoubt.WINNER
    if any(details["figure"] == played.answer for details in beside):
        return InDoubt.WINNER
    takers = {str(attempt.figure): attempt.player for attempt in played.attempts}
    named = [one.get("players") or [one.get("player") or takers.get(one["figure"], right.player)] for one in beside]
    if not any(right.player in players for players in named):
        return InDoubt.PENALTY
    # Under one try or a wait, an earlier grab by the same player would take the right answer from them.
    barring = settings.one_try or settings.variant is not Variant.ONE or right.player in settings.waits
    return InDoubt.WINNER if barring else InDoubt.FAULT


def is_overruled(played: Round) -> bool:
    """Whether a person has given the card to another than the camera's choice, whom the pictures still show."""
    named = any(isinstance(correction, SetWinner) for correction in played.corrections)
    return named and played.right is not None and played.winner != played.right.player


def is_void(played: Round) -> bool:
    return any(isinstance(correction, Void) for correction in played.corrections)


def is_shouted(played: Round, settings: Settings) -> bool:
    """Whether the card asks for a shout."""
    return played.card is not None and settings.variant.action(played.card) == Shout.action


def needs_sound(played: Round, settings: Settings) -> bool:
    """Whether the sound is part of this round's evidence."""
    return is_shouted(played, settings) or any(isinstance(attempt, Shout) for attempt in played.attempts)
