"""Find the doubts that could change a verdict."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from referee.rules.events import Attempt, Grab
from referee.rules.reasons import Cause, Reason
from referee.rules.settings import Settings
from referee.rules.verdict import ROUNDING_S, Turn, Verdict, judge, mistake_in

#: A player's first right answer may fall before the flip, and then the second decides. Later ones never do.
RIGHT_ANSWERS_PER_PLAYER = 2
#: The error on a detected flip's time. It adds to the error on a reaction time.
FLIP_ERROR_S = 0.04


def find_doubts(settings: Settings, turn: Turn, verdict: Verdict) -> tuple[str, ...]:
    """Return the reasons why the round needs review, or none if it is decided."""
    card = turn.flip.card
    doubts = [turn.flip.doubt]
    if card is None:
        doubts = [turn.flip.doubt or Reason(Cause.CARD_UNREAD)]
    elif card.answer in turn.flip.missing | turn.held:
        doubts.append(Reason(Cause.ANSWER_MISSING, figure=card.answer))
    close = verdict.closed_at + ROUNDING_S
    doubts += [a.doubt for a in turn.attempts if a.at - a.uncertainty <= close or a in verdict.attempts]
    doubts += [doubt.reason for doubt in turn.doubts if doubt.at <= verdict.closed_at]
    doubts += _close_waits(settings, turn, verdict)
    others = (judge(settings, turn, attempts) for attempts in _extreme_timings(settings, turn))
    doubts.append(next((explain_difference(verdict, other) for other in others if verdict.differs_from(other)), None))
    return tuple(dict.fromkeys(filter(None, doubts)))


def reaction_error(attempt: Attempt) -> float:
    """Return the ± seconds on the time from the flip to an attempt. A hand-typed time has no error."""
    return attempt.uncertainty and math.hypot(attempt.uncertainty, FLIP_ERROR_S)


def _close_waits(settings: Settings, turn: Turn, verdict: Verdict) -> Iterator[Reason]:
    for player, wait in settings.waits.items():
        if first := next((attempt for attempt in verdict.attempts if attempt.player == player), None):
            slack = first.at - turn.flip.at - wait
            close = abs(slack) < reaction_error(first) or (slack < 0 and not turn.flip.flip_seen)
            if close and verdict.differs_from(judge(settings, turn, turn.attempts, verdict.early ^ {player})):
                yield Reason(Cause.MAYBE_EARLY, player=player)


def _extreme_timings(settings: Settings, turn: Turn) -> Iterator[list[Attempt]]:
    """Yield the attempts with their times moved to the limits of their uncertainty.

    A verdict depends only on each attempt's order relative to the turn's start, its end and a right answer.
    So it is enough to move each right answer one way while all the other attempts move together.
    """
    yield turn.attempts[::-1]  # Swaps attempts with equal times, since sorting is stable.
    if not any(attempt.uncertainty for attempt in turn.attempts):
        return
    early = [replace(a, at=a.at - a.uncertainty) for a in turn.attempts]
    late = [replace(a, at=a.at + a.uncertainty) for a in turn.attempts]
    outward = [low if low.at < turn.flip.at else high for low, high in zip(early, late, strict=True)]
    inward = [high if low.at < turn.flip.at else low for low, high in zip(early, late, strict=True)]
    timings = early, late, outward, inward
    for index, others, moved in product(_right_answers(settings, turn), timings, (early, late)):
        yield [*others[:index], moved[index], *others[index + 1 :]]
    yield from timings


def _right_answers(settings: Settings, turn: Turn) -> Iterator[int]:
    """Yield the indices of the attempts that could be the first right answer."""
    seen: Counter[str] = Counter()
    for index, attempt in enumerate(turn.attempts):
        if not mistake_in(attempt, turn.flip.card, settings):
            seen[attempt.player] += 1
            if seen[attempt.player] <= RIGHT_ANSWERS_PER_PLAYER:
                yield index


def explain_difference(one: Verdict, other: Verdict) -> Reason:
    """Return the doubt that explains why two verdicts differ."""
    ours, theirs = ({(a.player, a.action, a.figure): a for a in verdict.attempts} for verdict in (one, other))
    both = {attempt.player for attempt in one.attempts} & {attempt.player for attempt in other.attempts}
    if maybe_early := (one.early ^ other.early) & both:
        return Reason(Cause.MAYBE_EARLY, player=min(maybe_early))
    if one.right and other.right and one.right.player != other.right.player:
        return Reason(Cause.WHO_WAS_FIRST, players=[one.right.player, other.right.player])
    affected = {one.winner, other.winner} if one.winner != other.winner else one.faults.keys() ^ other.faults.keys()
    for key, attempt in (ours | theirs).items():
        if attempt.player in affected and (key in ours) != (key in theirs):
            cause = Cause.GRAB_MAYBE_OUTSIDE if isinstance(attempt, Grab) else Cause.SHOUT_MAYBE_OUTSIDE
            return Reason(cause, player=attempt.player, figure=attempt.figure)
    return Reason(Cause.WHICH_ORDER)
