"""Classify attempts and rounds for display: right or wrong, and what is in doubt."""

from enum import Enum, StrEnum, auto

from referee.rules import Attempt, Cause, Reason, Round, Settings, Shout, Variant
from referee.rules.verdict import mistake_in

from .positions import measurement

#: Doubts about the card, or about whether this was a round at all.
CARD_DOUBTS = {Cause.NO_COLOUR, Cause.CARD_UNREAD, Cause.CARD_HARD_TO_READ, Cause.MAYBE_NOT_FLIPPED}
#: Doubts about one grab, which name its figure.
GRAB_DOUBTS = {
    Cause.MAYBE_TAKEN,
    Cause.MAYBE_KNOCKED,
    Cause.WHO_TOOK,
    Cause.MAYBE_NEIGHBOUR,
    Cause.TWO_HANDS,
    Cause.GRAB_MAYBE_OUTSIDE,
}
#: In a round for review, a grab with a lower confidence is not stated as a fact.
MIN_STATED_CONFIDENCE = 0.95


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


def outcome_of(attempt: Attempt, played: Round, settings: Settings) -> Outcome:
    """Classify an attempt. Only the first right answer is `RIGHT`, and none is `LATE` in a round for review."""
    if attempt.player in played.early:
        return Outcome.EARLY
    if attempt == played.right and played.is_overruled:
        return Outcome.OVERRULED
    if played.card is None:
        return Outcome.UNKNOWN
    if mistake_in(attempt, played.card, settings):
        return Outcome.WRONG
    return Outcome.RIGHT if attempt == played.right else Outcome.UNKNOWN if played.doubts else Outcome.LATE


def in_doubt(played: Round, settings: Settings) -> InDoubt | None:
    """Return what a round's doubts could change. The winner is sure if they only concern others' wrong grabs."""
    if not played.doubts:
        return None
    reasons, right = [doubt for doubt in played.doubts if isinstance(doubt, Reason)], played.right
    if not played.card or played.flip.doubt or any(reason.cause in CARD_DOUBTS for reason in reasons):
        return InDoubt.CARD
    grab_doubts = [reason.details for reason in reasons if reason.cause in GRAB_DOUBTS]
    confidence = measurement(right, "confidence") if right else None  # A hand-typed attempt has none.
    if not (right and played.winner) or (confidence is not None and confidence < MIN_STATED_CONFIDENCE):
        return InDoubt.WINNER
    if len(grab_doubts) < len(played.doubts) or any(details["figure"] == played.answer for details in grab_doubts):
        return InDoubt.WINNER
    takers = {str(attempt.figure): attempt.player for attempt in played.attempts}
    suspects = (d.get("players") or [d.get("player") or takers.get(d["figure"], right.player)] for d in grab_doubts)
    if not any(right.player in players for players in suspects):
        return InDoubt.PENALTY
    # With one try or a wait, an earlier grab by the same player would void their right answer.
    first_try_decides = settings.one_try or settings.variant is not Variant.ONE or right.player in settings.waits
    return InDoubt.WINNER if first_try_decides else InDoubt.FAULT


def is_shouted(played: Round, settings: Settings) -> bool:
    """Whether the card asks for a shout."""
    return played.card is not None and settings.variant.action(played.card) == Shout.action


def needs_sound(played: Round, settings: Settings) -> bool:
    """Whether the sound is part of this round's evidence."""
    return is_shouted(played, settings) or any(isinstance(attempt, Shout) for attempt in played.attempts)
