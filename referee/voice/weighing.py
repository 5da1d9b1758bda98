"""From the readings of a burst to shouts and doubts.

Scores are sums of log odds over steps of 20 ms. The thresholds were set on the tuning voices of docs/voice.md.
"""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from referee.rules import Doubt, Shout

from .bursts import Burst
from .matching import Lexicon, Match, Reading
from .spectrum import STEP_S, decibels

#: A reading that scores within this of the best could be the true one.
RIVAL_SCORE = 15.0
#: A word is certainly a name, or possibly one, from these strengths.
SURE, POSSIBLE = 3.0, 1.5
#: A short word must fit better than a long one: its strength is its score over its steps and this many more.
SHRINK_STEPS = 6
#: In a room where people talk as loudly, a word needs this much more strength for each doubling of that talk.
TALK_COST = 0.4
TALK_WITHIN_DB, TALK_MEMORY_S = 4.0, 30.0
#: Another voice counts if it comes this near to the burst's peak, for this long.
VOICE_WITHIN_DB, VOICE_S = 10.0, 0.12
#: And it costs a word this much strength a second, as that word is probably part of a sentence.
SENTENCE_COST = 3.0
#: Two readings mean the same shout if their starts are this close.
SAME_S = 0.16
#: How well a start is known, for a word alone and for one that overlaps another.
ALONE_S, OVERLAPPED_S = 0.04, 0.05
#: No name is longer than this when it is shouted.
LONGEST_CALL_S = 1.0


class Weigher:
    """`strangers` are the players who have no words in the lexicon."""

    def __init__(self, lexicon: Lexicon, strangers: Sequence[str]) -> None:
        self._lexicon, self._strangers = lexicon, strangers
        self._talk: deque[tuple[float, float]] = deque(maxlen=64)  # When speech held no name, and how loud it was.

    def weigh(self, burst: Burst, time: float) -> list[Shout | Doubt]:
        """`time` is that of the burst's first step."""
        readings, voiced, left = self._lexicon.read(burst.power)
        level = decibels(burst.power.sum(axis=1))
        loud = level > level.max() - VOICE_WITHIN_DB
        voiced_s, left_s = (float(chances[loud].sum()) * STEP_S for chances in (voiced, left))
        talk = sum(time - at < TALK_MEMORY_S and peak > level.max() - TALK_WITHIN_DB for at, peak in self._talk)
        handicap = TALK_COST * math.log2(1 + talk) + SENTENCE_COST * max(left_s - VOICE_S, 0)
        strength = max(map(_strength, readings[0].matches), default=0.0) - handicap
        if strength < SURE and voiced_s > VOICE_S:
            self._talk.append((time, float(level.max())))
        if strength < POSSIBLE:
            start = time + STEP_S * int(np.argmax(loud))
            if self._strangers and VOICE_S / 2 < voiced_s < LONGEST_CALL_S:
                return [Doubt(start, f"Somebody may have shouted. Was it {' or '.join(self._strangers)}?")]
            return []
        events = list(_events(readings, time, strength))
        if left_s > VOICE_S:
            at = time + STEP_S * int(np.argmax(left * loud > (left * loud).max() / 2))
            events.append(Doubt(at, "Another voice was heard with a shout, and not understood."))
        if self._strangers:
            asked = f"Who shouted? It may have been {' or '.join(self._strangers)}, whose voice is not known."
            events = [replace(event, doubt=asked) if isinstance(event, Shout) else event for event in events]
        return sorted(events, key=lambda event: event.at)


def _strength(match: Match) -> float:
    return match.score / (match.end - match.start + SHRINK_STEPS)


def _together(one: Match, other: Match) -> bool:
    return abs(one.start - other.start) * STEP_S <= SAME_S


def _follows(match: Match, matches: Sequence[Match]) -> bool:
    """Whether it clearly joins in with a word that had begun."""
    return any(
        other.figure == match.figure and (match.start - other.start) * STEP_S > 2 * OVERLAPPED_S for other in matches
    )


def _events(readings: list[Reading], time: float, strength: float) -> Iterator[Shout | Doubt]:
    best = readings[0].matches
    rivals = [reading for reading in readings[1:] if reading.score > readings[0].score - RIVAL_SCORE]
    extras = [
        extra
        for rival in rivals
        for extra in rival.matches
        if not any(
            _together(extra, match) and (extra.player, extra.figure) == (match.player, match.figure) for match in best
        )
    ]
    questioned: set[Match] = set()
    for match in best:
        doubt, anyone = None, False
        for rival in rivals:
            there = [other for other in rival.matches if _together(other, match)]
            own = next((other for other in there if (other.player, other.figure) == (match.player, match.figure)), None)
            if own and _before(own, rival.matches) <= _before(match, best):
                continue
            if _follows(match, best):
                anyone = True
            elif not doubt:
                doubt = _question(match, [other for other in there if other is not own])
                questioned.update(there)
        if strength < SURE:
            doubt = _question(match, [])
        overlapped = any(other is not match and other.start < match.end and match.start < other.end for other in best)
        evidence = {
            "until": round(time + match.end * STEP_S, 3),
            "strength": round(_strength(match), 2),
            "anyone": anyone,
            "joined": any(_follows(extra, [match]) for extra in extras),
        }
        at = max(round(time + match.start * STEP_S, 3), 0.0)
        yield Shout(at, match.player, match.figure, OVERLAPPED_S if overlapped else ALONE_S, doubt, evidence)
    if extra := next((extra for extra in extras if extra not in questioned and not _follows(extra, best)), None):
        yield Doubt(max(round(time + extra.start * STEP_S, 3), 0.0), _question(extra, []))


def _before(match: Match, matches: Sequence[Match]) -> set[str]:
    return {other.player for other in matches if other.start < match.start}


def _question(match: Match, instead: Sequence[Match]) -> str:
    for other in instead:
        if other.figure == match.figure and other.player != match.player:
            return f'Who shouted "{match.figure}" first, {match.player} or {other.player}?'
        if other.player == match.player and other.figure != match.figure:
            return f'Did {match.player} shout "{match.figure}" or "{other.figure}"?'
    return f'Did {match.player} shout "{match.figure}"?'
