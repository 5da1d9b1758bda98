"""Measure the listener, for docs/voice.md.

python -m calibration.voice_trial FOLDER [--part tuning] [--tables N] [--clip TRUTH.json]

FOLDER is that of voice_corpus, and espeak-ng must be installed. Thresholds are set on the part "tuning", and figures
are quoted from the part "trial".
"""

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count, product
from pathlib import Path

import numpy as np
from numpy.random import Generator

from referee.media import Block
from referee.record import Record
from referee.rules import Card, Doubt, Event, Figure, Flip, Grab, Item, Round, Settings, Shout, Variant, play
from referee.voice import Listener
from referee.voice.spectrum import RATE
from referee.watching import unvouched

from .voice_corpus import Corpus, cepstra, load, trimmed
from .voice_rooms import LEAD_S, NOISY, PLAIN, SCENE_S, SHOUTED, chatter, scene
from .voice_scenes import NOISES
from .voice_tables import Table, filmed, recorded, synthetic

GAPS_S = (0.0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3)
#: For each table: so many lone shouts in each room, and so many lone remarks.
SINGLES, REMARKS = 15, 40
TALK_S = 600
#: Shouts amid talk come this far apart.
ROUND_S = 8

Rows = dict[str, Counter[str]]
_CLOCK = count(0, 10 * TALK_S)


def listen(listener: Listener, sound: np.ndarray) -> list[Shout | Doubt]:
    """Long after the last time, so that the listener has forgotten it."""
    start = next(_CLOCK)
    events = listener.feed(Block(start, sound, RATE)) + listener.finish()
    return [replace(event, at=event.at - start) for event in events]


def card(answer: Figure, direct: bool = True) -> Card:
    a, b, c, d = (figure for figure in Figure if figure != answer)
    return Card(Item(answer, answer.colour) if direct else Item(c, d.colour), Item(a, b.colour))


def ruled(table: Table, shown: Card, events: Sequence[Event]) -> Round:
    record = Record(Settings(tuple(table.voices), Variant.TWO), (Flip(LEAD_S - 1, shown), *events))
    return play(record.settings, [*record.events, *unvouched(record)]).rounds[0]


def outcome(table: Table, shown: Card, truth: Sequence[Shout | Grab], heard: Sequence[Shout | Doubt]) -> str:
    """Of the round, with the true grabs. A dead heat may go to either player."""
    played = ruled(table, shown, [*heard, *(grab for grab in truth if isinstance(grab, Grab))])
    fair = [ruled(table, shown, order) for order in (truth, truth[::-1])]
    if played.doubts:
        return "referred"
    return "right" if (played.winner, played.faults) in [(true.winner, true.faults) for true in fair] else "wrong"


def single(table: Table, truth: Shout, heard: Sequence[Shout | Doubt]) -> str:
    """Of the word and the speaker. A round whose right answer is unheard is referred, but an unheard fault is lost."""
    if not heard:
        return "unheard"
    if any(isinstance(event, Doubt) or event.doubt for event in heard):
        return "referred"
    said = {(event.player, event.figure) for event in heard if isinstance(event, Shout)}
    result = outcome(table, card(truth.figure), [truth], heard)
    return "wrong" if result == "right" and said != {(truth.player, truth.figure)} else result


def baseline(table: Table, sound: np.ndarray, truth: Shout) -> str:
    """The nearest sample by MFCC and dynamic time warping. It is told where the shout is, and never refers."""
    heard = cepstra(trimmed(sound[int(truth.at * RATE) :][: int(0.8 * RATE)]))[:, 1:]

    def distance(name: tuple[str, Figure]) -> float:
        sample = cepstra(trimmed(table.voices[name[0]][name[1]].samples))[:, 1:]
        totals = np.r_[0, np.full(len(sample), np.inf)]
        for costs in np.linalg.norm(heard[:, None] - sample, axis=2):
            run = np.cumsum(costs)
            totals = np.r_[np.inf, run + np.minimum.accumulate(np.minimum(totals[1:], totals[:-1]) + costs - run)]
        return totals[-1] / (len(heard) + len(sample))

    return "right" if min(product(table.voices, Figure), key=distance) == (truth.player, truth.figure) else "wrong"


def drawn(table: Table, gap: float, same: bool, rng: Generator) -> list[Shout]:
    """Two players' shouts, of one name or of two."""
    names = table.shouts
    first = names[rng.integers(len(names))]
    others = [name for name in names if name[0] != first[0]]
    others = [name for name in others if (name[1] == first[1]) == same] or others
    return [Shout(LEAD_S, *first), Shout(LEAD_S + gap, *others[rng.integers(len(others))])]


def game(table: Table, rng: Generator) -> Iterator[tuple[Card, Sequence[Shout | Grab]]]:
    """Eight rounds, of which seven hold a shout."""
    for _ in range(2):
        chorus = drawn(table, rng.uniform(0.15, 0.3), True, rng)
        yield card(chorus[0].figure), chorus
    wrong, right = drawn(table, rng.uniform(0.6, 0.9), False, rng)
    yield card(right.figure), [wrong, right]
    for situation in range(5):
        shout, other = drawn(table, 0, False, rng)
        cases: list[tuple[bool, list[Shout | Grab]]] = [
            (True, [shout]),
            (True, [Grab(LEAD_S - 0.3, other.player, shout.figure), shout]),
            (False, [shout, Grab(LEAD_S + 0.5, other.player, shout.figure)]),
            (True, [shout, Grab(LEAD_S + 0.15, shout.player, shout.figure)]),
            (False, [Grab(LEAD_S, shout.player, shout.figure)]),
        ]
        yield card(shout.figure, cases[situation][0]), cases[situation][1]


def shouting(table: Table, corpus: Corpus, rng: Generator, rows: Rows) -> None:
    listener = Listener(table.voices)
    for index, room in product(range(SINGLES), (PLAIN, SHOUTED, NOISY)):
        truth, kind = drawn(table, 0, False, rng)[0], NOISES[index % len(NOISES)]
        sound = scene(table, [truth], room, kind, corpus, rng)
        rows[f"one shout, {room.name}"][result := single(table, truth, listen(listener, sound))] += 1
        rows[f"one shout, {room.name}, baseline"][baseline(table, sound, truth)] += 1
        if room is NOISY:
            rows[f"one shout, {room.name}, {kind}"][result] += 1
    for gap, same, room in product(GAPS_S, (True, True, False), (PLAIN, SHOUTED)):
        both = drawn(table, gap, same, rng)
        heard = listen(listener, scene(table, both, room, "pink", corpus, rng))
        rows[f"two shouts, {room.name}"][result := outcome(table, card(both[0].figure), both, heard)] += 1
        rows[f"two shouts, {room.name}, {gap * 1000:3.0f} ms"][result] += 1
    for room in PLAIN, SHOUTED:
        for shown, attempts in game(table, rng):
            shouts = [attempt for attempt in attempts if isinstance(attempt, Shout)]
            heard = listen(listener, scene(table, shouts, room, "pink", corpus, rng))
            rows[f"rounds, {room.name}"][outcome(table, shown, attempts, heard)] += 1


def talking(table: Table, corpus: Corpus, rng: Generator, rows: Rows) -> str:
    """Every event in talk is counted, as if a round were always open."""
    listener, sound = Listener(table.voices), chatter(table, [], TALK_S, corpus, rng)
    start = time.process_time()
    events = listen(listener, sound)
    share = (time.process_time() - start) / TALK_S
    faults = sum(isinstance(event, Shout) and not event.doubt and not event.evidence["faint"] for event in events)
    referrals = len({event.at // ROUND_S for event in events})
    shouts = [replace(drawn(table, 0, False, rng)[0], at=at) for at in range(ROUND_S, TALK_S // 3 - 2, ROUND_S)]
    events = listen(listener, chatter(table, shouts, TALK_S // 3, corpus, rng))
    for shout in shouts:
        near = [replace(event, at=event.at - shout.at + LEAD_S) for event in events if abs(event.at - shout.at) < 1]
        rows["one shout, amid talk"][single(table, replace(shout, at=LEAD_S), near)] += 1
    remarking = replace(table, shout=lambda *_: table.chat())
    for shout in (drawn(table, 0, False, rng)[0] for _ in range(REMARKS)):
        heard = listen(listener, scene(remarking, [shout], SHOUTED, "pink", corpus, rng))
        grab = Grab(SCENE_S, shout.player, shout.figure)
        rows["a remark in a silent room"][outcome(table, card(grab.figure, False), [grab], heard)] += 1
    return f"{TALK_S / 60:g} minutes of talk: {faults} faults, {referrals} rounds disturbed, {share:.1%} of a core"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=("tuning", "trial"), default="trial")
    parser.add_argument("--tables", type=int, default=20, help="every fifth also talks")
    parser.add_argument("--clip", type=Path, help="also remix the shouts of the clip with this truth file")
    given = parser.parse_args()
    corpus, rng = load(given.folder, given.part), np.random.default_rng(6)
    kinds: dict[str, Callable[[int], Table]] = {
        "synthetic": lambda _: synthetic(given.part, rng),
        "recorded": lambda takes: recorded(corpus, rng, takes),
    }
    if given.clip:
        kinds["clip"] = lambda _: filmed(given.clip)
    for kind, make in kinds.items():
        rows: Rows = defaultdict(Counter)
        for index in range(given.tables // 3 if kind == "clip" else given.tables):
            shouting(make(2), corpus, rng, rows)
            if kind != "clip" and index % 5 == 0:
                print(f"{kind:<10}{talking(make(1), corpus, rng, rows)}", flush=True)
        for row, counts in sorted(rows.items()):
            shares = (f"{counts[key] / counts.total():6.1%} {key}" for key in ("right", "referred", "unheard", "wrong"))
            print(f"{kind:<10}{row:<32}{counts.total():4}", *shares, flush=True)


if __name__ == "__main__":
    main()
