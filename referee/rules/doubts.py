"""Find the doubts that could change a verdict."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from referee.rules.events import Attempt, Grab
from referee.rules.reasons import Cause, Reason
from referee.rules.settings import Settings
from referee.rules.timeline import Turn
from referee.rules.verdict import ROUNDING_S, Verdict, judge, mistake_in

# A player's first right answer may fall before the flip, and then the second decides. Later ones add only work.
CONTENDERS_PER_PLAYER = 2
# The camera times a flip to within this, which adds to the uncertainty of an attempt that it has timed from there.
FLIP_ERROR_S = 0.04


def find_doubts(settings: Settings, turn: Turn, verdict: Verdict) -> tuple[str, ...]:
    """Sentences that say why the round needs review. There are none if it is decided."""
    card = turn.flip.card
    doubts = [turn.flip.doubt]
    if card is None:
        doubts = [turn.flip.doubt or Reason(Cause.CARD_UNREAD)]
    elif card.answer in turn.flip.missing | turn.held:
        doubts.append(Reason(Cause.ANSWER_MISSING, figure=card.answer))
    close = verdict.closed_at + ROUNDING_S
    doubts += [a.doubt for a in turn.attempts if a.at - a.uncertainty <= close or a in verdict.attempts]
    doubts += [unseen.reason for unseen in turn.doubts if unseen.at <= verdict.closed_at]
    doubts += [*_close_waits(settings, turn, verdict), _close_call(settings, turn, verdict)]
    return tuple(dict.fromkeys(filter(None, doubts)))


def reaction_error(attempt: Attempt) -> float:
    """The ± seconds on the time from the flip to an attempt. A typed time has none."""
    return attempt.uncertainty and math.hypot(attempt.uncertainty, FLIP_ERROR_S)


def _close_waits(settings: Settings, turn: Turn, verdict: Verdict) -> Iterator[Reason]:
    for player, wait in settings.waits.items():
        if first := next((attempt for attempt in verdict.attempts if attempt.player == player), None):
            spare = first.at - turn.flip.at - wait
            if abs(spare) < reaction_error(first) or (spare < 0 and not turn.flip.flip_seen):
                other = judge(settings, turn, turn.attempts, verdict.early ^ {player})
                if other.winner != verdict.winner or other.faults.keys() != verdict.faults.keys():
                    yield Reason(Cause.MAYBE_EARLY, player=player)


def _close_call(settings: Settings, turn: Turn, verdict: Verdict) -> Reason | None:
    for attempts in _other_timings(settings, turn):
        other = judge(settings, turn, attempts)
        if other.winner != verdict.winner or other.faults.keys() != verdict.faults.keys():
            return question_between(verdict, other)
    return None


def _other_timings(settings: Settings, turn: Turn) -> Iterator[list[Attempt]]:
    """The attempts at the extremes of their uncertainty.

    A verdict depends only on how attempts lie against the ends of the turn and against a right answer.
    So it is enough to move each right answer one way while all the other attempts move together.
    """
    yield turn.attempts[::-1]  # Swaps dead heats, since sorting is stable.
    if not any(attempt.uncertainty for attempt in turn.attempts):
        return
    early = [replace(a, at=a.at - a.uncertainty) for a in turn.attempts]
    late = [replace(a, at=a.at + a.uncertainty) for a in turn.attempts]
    outward = [soon if soon.at < turn.flip.at else tardy for soon, tardy in zip(early, late, strict=True)]
    inward = [tardy if soon.at < turn.flip.at else soon for soon, tardy in zip(early, late, strict=True)]
    together = early, late, outward, inward
    for index, others, moved in product(_contenders(settings, turn), together, (early, late)):
        yield [*others[:index], moved[index], *others[index + 1 :]]
    yield from together


def _contenders(settings: Settings, turn: Turn) -> Iterator[int]:
    seen: Counter[str] = Counter()
    for index, attempt in enumerate(turn.attempts):
        if not mistake_in(attempt, turn.flip.card, settings):
            seen[attempt.player] += 1
            if seen[attempt.player] <= CONTENDERS_PER_PLAYER:
                yield index


def question_between(one: Verdict, other: Verdict) -> Reason:
    """The question on which two verdicts that differ turn."""
    here, there = ({(a.player, a.action, a.figure): a for a in verdict.attempts} for verdict in (one, other))
    both = {attempt.player for attempt in one.attempts} & {attempt.player for attempt in other.attempts}
    if hasty := (one.early ^ other.early) & both:
        return Reason(Cause.MAYBE_EARLY, player=min(hasty))
    if one.right and other.right and one.right.player != other.right.player:
        return Reason(Cause.WHO_WAS_FIRST, players=[one.right.player, other.right.player])
    affected = {one.winner, other.winner} if one.winner != other.winner else one.faults.keys() ^ other.faults.keys()
    for deed, attempt in (here | there).items():
        if attempt.player in affected and (deed in here) != (deed in there):
            cause = Cause.GRAB_MAYBE_OUTSIDE if isinstance(attempt, Grab) else Cause.SHOUT_MAYBE_OUTSIDE
            return Reason(cause, player=attempt.player, figure=attempt.figure)
    return Reason(Cause.WHICH_ORDER)
