"""A round as it is reported: the verdict, a person's corrections, the kinds of fault and the cards that are paid."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from typing import Literal, NamedTuple

from referee.rules.cards import Card, Figure
from referee.rules.doubts import find_doubts
from referee.rules.events import Attempt, Confirm, Correction, Flip, SetFaults, SetWinner, Void
from referee.rules.settings import Settings
from referee.rules.verdict import ROUNDING_S, Turn, Verdict, describe, holding_two, judge, mistake_in

CUT_SHORT = "The recording ends before the round closes, so late faults could not be seen."


class Payment(NamedTuple):
    """One won card paid for a fault. With no `payee` it goes under the pile."""

    payer: str
    payee: str | None


@dataclass(frozen=True)
class Round:
    """One flipped card and the ruling on it."""

    number: int
    """From 1. A void round has 0."""
    flip: Flip
    closed_at: float | None
    """None if the record ended with the round still open."""
    attempts: tuple[Attempt, ...]
    """The attempts that count, in time order."""
    right: Attempt | None
    """The first right answer, whether or not it won the card."""
    winner: str | None
    faults: tuple[str, ...]
    """In the order of the players."""
    payments: tuple[Payment, ...]
    scores: Mapping[str, int]
    """After this round."""
    flipper: str | None
    next_flipper: str | None
    reason: str
    doubts: tuple[str, ...]
    corrections: tuple[Correction, ...] = ()
    """The corrections that were not undone, oldest first."""
    camera_call: Round | None = None
    """The ruling that this round would have with no correction in the game. Set only on a corrected, detected round."""
    cut_short: bool = False
    """Whether the footage ends between the right answer and the close, so that late faults could not be seen."""
    early: frozenset[str] = frozenset()
    """The players in `faults` who broke their wait."""

    @property
    def revealed_at(self) -> float:
        return self.flip.at

    @property
    def card(self) -> Card | None:
        return self.flip.card

    @property
    def answer(self) -> Figure | None:
        return self.card.answer if self.card else None

    @property
    def status(self) -> Literal["decided", "review"]:
        return "review" if self.doubts else "decided"

    @property
    def is_void(self) -> bool:
        return self.has_correction(Void)

    @property
    def is_overruled(self) -> bool:
        """Whether a correction took the win from the player whom the camera saw answer first."""
        return self.has_correction(SetWinner) and self.right is not None and self.winner != self.right.player

    def has_correction(self, kind: type[Correction]) -> bool:
        return any(isinstance(correction, kind) for correction in self.corrections)


def rule_round(
    settings: Settings,
    turn: Turn,
    corrections: Sequence[Correction],
    *,
    number: int,
    scores: Mapping[str, int],
    flipper: str | None,
) -> Round:
    """Rule on a turn that began with these `scores` and this `flipper`."""
    verdict = judge(settings, turn, turn.attempts)
    settled = any(isinstance(c, Confirm | SetWinner | SetFaults) for c in corrections)
    doubts = () if settled else find_doubts(settings, turn, verdict)

    if set_faults := [c.players for c in corrections if isinstance(c, SetFaults)]:
        players = set(map(settings.player, set_faults[-1]))
        # A player with a wait did wait if the correction clears them, and did not if it blames them for no other fault.
        if (early := players & (verdict.early | (settings.waits.keys() - verdict.faults))) != verdict.early:
            verdict = judge(settings, turn, turn.attempts, early)
        verdict = replace(verdict, faults={p: verdict.faults.get(p, "is at fault by a correction") for p in players})
    winner, outcome = verdict.winner, _outcome(verdict, turn.flip.card)
    next_flipper = verdict.right.player if verdict.right else flipper
    if set_winners := [c.player for c in corrections if isinstance(c, SetWinner)]:
        winner = None if set_winners[-1] is None else settings.player(set_winners[-1])
        if winner != verdict.winner:
            outcome = f"By a correction, {winner or 'nobody'} wins the card."
            next_flipper = winner or flipper

    faults = tuple(player for player in settings.players if player in verdict.faults)
    payments = tuple(
        Payment(player, None if player == winner else winner)
        for player in faults
        if scores[player] and player not in settings.exempt
    )
    penalties = [f"{p} {verdict.faults[p]}, {_penalty(p, payments, settings)}." for p in faults]
    unseen_s = verdict.closed_at - (turn.flip.seen_until or math.inf)
    cut_short = bool(verdict.right and not set_faults and unseen_s > ROUNDING_S)
    return Round(
        number=number,
        flip=turn.flip,
        closed_at=verdict.closed_at if verdict.closed_at < math.inf else None,
        attempts=verdict.attempts,
        right=verdict.right,
        winner=winner,
        faults=faults,
        payments=payments,
        scores=_scores_after(scores, winner, payments),
        flipper=flipper,
        next_flipper=next_flipper,
        reason=" ".join([outcome, *penalties, *[CUT_SHORT] * cut_short]),
        doubts=doubts,
        corrections=tuple(corrections),
        cut_short=cut_short,
        early=frozenset(verdict.early),
    )


def _scores_after(before: Mapping[str, int], winner: str | None, payments: Sequence[Payment]) -> dict[str, int]:
    scores = dict(before)
    if winner:
        scores[winner] += 1
    for payer, payee in payments:
        scores[payer] -= 1
        if payee:
            scores[payee] += 1
    return scores


def _outcome(verdict: Verdict, card: Card | None) -> str:
    if verdict.right is None and verdict.early:
        return "No right answer counts, so the card goes under the pile."
    if verdict.right is None:
        return f"Nobody {'was right' if verdict.attempts else 'answered'}, so the card goes under the pile."
    first = f"{verdict.right.player} {describe(verdict.right)} first"
    if verdict.winner is None:
        return f"{first} but is also at fault, so the card goes under the pile."
    return f"{first} and {'wins' if card else 'is presumed to win'} the card."


def _penalty(player: str, payments: Sequence[Payment], settings: Settings) -> str:
    for payer, payee in payments:
        if payer == player:
            return f"and pays a card to {payee}" if payee else "and puts a card under the pile"
    return "but is exempt from paying" if player in settings.exempt else "but has no card to pay"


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
