"""Classify faults by the kind of mistake."""

from enum import StrEnum, auto
from typing import NamedTuple

from referee.rules.cards import Card
from referee.rules.events import Attempt
from referee.rules.rounds import Round
from referee.rules.settings import Settings
from referee.rules.verdict import holding_two, mistake_in


class Mistake(StrEnum):
    SHAPE = auto()
    """A wrong figure whose shape is on the card."""
    COLOUR = auto()
    """A wrong figure whose colour is on the card, but not its shape."""
    STRAY = auto()
    """A wrong figure that has nothing to do with the card."""
    MEANS = auto()
    """A grab in place of a shout, or a shout in place of a grab."""
    TWO_FIGURES = auto()
    EARLY = auto()
    """Any attempt before the player's wait was over."""
    UNSEEN = auto()
    """A fault that a person added."""


class Fault(NamedTuple):
    player: str
    mistake: Mistake
    attempt: Attempt | None = None


def faults_of(played: Round, settings: Settings) -> list[Fault]:
    """Return each player at fault, with their first mistake."""
    faults = []
    for player in played.faults:
        own = [attempt for attempt in played.attempts if attempt.player == player]
        wrong = next((attempt for attempt in own if mistake_in(attempt, played.card, settings)), None)
        if player in played.early:
            faults.append(Fault(player, Mistake.EARLY, own[0]))
        elif wrong and played.card:
            faults.append(Fault(player, _kind(wrong, played.card, settings), wrong))
        else:
            faults.append(Fault(player, Mistake.TWO_FIGURES if holding_two(own) else Mistake.UNSEEN))
    return faults


def _kind(wrong: Attempt, card: Card, settings: Settings) -> Mistake:
    if wrong.action != settings.variant.action(card):
        return Mistake.MEANS
    if any(item.shape is wrong.figure for item in card):
        return Mistake.SHAPE
    return Mistake.COLOUR if any(item.colour is wrong.figure.colour for item in card) else Mistake.STRAY
