"""From the rival readings of a burst to shouts, and to the questions that they leave open.

The weights were adjusted from a regression, which calibration/voice_odds.py repeats and compares with them. Those
against several words are raised, since two samples often fit a lone voice well.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from referee.rules import Cause, Doubt, Reason, Shout
from referee.rules.evidence import ShoutEvidence

from .matching import Match, Reading
from .spectrum import STEP_S


class Traits(NamedTuple):
    """What a reading's log odds depend on."""

    score: float
    """Neighbouring steps say much the same, so each counts for little."""
    steps: float
    """Every step that its words span must earn something."""
    misfit: float
    words: float
    names: float
    second_tries: float
    unison: float
    """The names that two players begin together: two samples always fit one voice better than one does."""


WEIGHTS = Traits(score=0.071, steps=-0.17, misfit=-16, words=-2.7, names=-1.4, second_tries=-3.7, unison=-2.2)
#: Players are asked if the readings that disagree have this chance together.
DOUBTFUL = 0.12
#: Whether somebody else joined in matters only for a wrong shout, and two players seldom make the same mistake.
JOINED = 0.3
#: A word beside another that scores less than this a step could be any talk.
FAINT_SCORE = 2.0
#: Two readings mean the same shout if their starts are this close.
SAME_S = 0.16
#: The order of two starts that are this close cannot be told.
UNISON_STEPS = 5
#: How well a start is known, for a word alone and for one that overlaps another.
ALONE_S, OVERLAPPED_S = 0.04, 0.05

Ranked = Sequence[tuple[Reading, float]]


def chances(readings: Sequence[Reading]) -> Ranked:
    """Each reading with its chance, the likeliest first."""
    odds = np.array([np.dot(WEIGHTS, traits(reading)) for reading in readings])
    shares = np.exp(odds - np.logaddexp.reduce(odds)).tolist()
    return sorted(zip(readings, shares, strict=True), key=lambda entry: -entry[1])


def traits(reading: Reading) -> Traits:
    matches = reading.matches
    return Traits(
        score=sum(match.score for match in matches),
        steps=reading.steps,
        misfit=reading.misfit,
        words=len(matches),
        names=len({match.figure for match in matches}),
        second_tries=len(matches) - len({match.player for match in matches}),
        unison=sum(a.figure == b.figure and not _follows(b, [a]) for a, b in combinations(matches, 2)),
    )


def call(ranked: Ranked, time: float, unsure: bool, faint: bool) -> list[Shout | Doubt]:
    """The events of a burst that began at `time`. They may be talk if `unsure`, and are no proof of a fault if `faint`.

    What matters only in some rounds is left to `referee.watching.unvouched`, in the evidence: that a shout is `faint`,
    that `anyone` could have joined in in place of this player, and that somebody else may have `joined` in.
    """
    best = ranked[0][0].matches
    extras = [(_extras(rival.matches, best), chance) for rival, chance in ranked]
    events: list[Shout | Doubt] = []
    for match in best:
        against = [(rival, chance) for rival, chance in ranked if not _agrees(rival.matches, match, best)]
        contested, follows = sum(chance for _, chance in against) > DOUBTFUL, _follows(match, best)
        doubt = _question(match, []) if unsure else None
        if contested and not follows and not unsure:
            doubt = _question(match, [other for other in against[0][0].matches if _together(other, match)])
        joined = sum(chance for more, chance in extras if any(_follows(extra, [match]) for extra in more))
        evidence: ShoutEvidence = {
            "until": round(time + match.end * STEP_S, 3),
            "strength": round(match.score / len(match.path), 2),
            "chance": round(1 - sum(chance for _, chance in against), 2),
            "faint": faint or (len(best) > 1 and match.score < FAINT_SCORE * len(match.path)),
            "anyone": contested and follows,
            "joined": joined > JOINED,
        }
        overlapped = any(other is not match and other.start < match.end and match.start < other.end for other in best)
        uncertainty = OVERLAPPED_S if overlapped else ALONE_S
        events.append(Shout(_at(match, time), match.player, match.figure, uncertainty, doubt, evidence))
    missed = [(extra, chance) for more, chance in extras if (extra := _new(more, best))]
    asked = any(isinstance(event, Shout) and event.doubt for event in events)
    if not asked and sum(chance for _, chance in missed) > DOUBTFUL:
        events.append(Doubt(_at(missed[0][0], time), _question(missed[0][0], [])))
    return events


def _at(match: Match, time: float) -> float:
    return max(round(time + match.start * STEP_S, 3), 0.0)


def _together(one: Match, other: Match) -> bool:
    return abs(one.start - other.start) * STEP_S <= SAME_S


def _same(one: Match, other: Match) -> bool:
    return _together(one, other) and (one.player, one.figure) == (other.player, other.figure)


def _follows(match: Match, matches: Sequence[Match]) -> bool:
    """Whether it clearly joins in with a word that had begun."""
    return any(other.figure == match.figure and match.start - other.start > UNISON_STEPS for other in matches)


def _agrees(rival: Sequence[Match], match: Match, best: Sequence[Match]) -> bool:
    """Whether the rival reading has this word too, with nobody else before it."""
    return any(_same(own, match) and _before(own, rival) <= _before(match, best) for own in rival)


def _before(match: Match, matches: Sequence[Match]) -> set[str]:
    return {other.player for other in matches if other.start < match.start}


def _extras(rival: Sequence[Match], best: Sequence[Match]) -> list[Match]:
    return [extra for extra in rival if not any(_same(extra, match) for match in best)]


def _new(extras: Sequence[Match], best: Sequence[Match]) -> Match | None:
    return next((extra for extra in extras if not _follows(extra, best)), None)


def _question(match: Match, instead: Sequence[Match]) -> Reason:
    for other in instead:
        if other.figure == match.figure and other.player != match.player:
            return Reason(Cause.WHO_SHOUTED_FIRST, figure=match.figure, players=[match.player, other.player])
        if other.player == match.player and other.figure != match.figure:
            return Reason(Cause.WHICH_WORD, player=match.player, figure=match.figure, other_figure=other.figure)
    return Reason(Cause.MAYBE_SHOUTED, player=match.player, figure=match.figure)
