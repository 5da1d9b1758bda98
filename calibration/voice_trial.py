"""Measure the listener, for docs/voice.md.

python -m calibration.voice_trial FOLDER [--part tuning] [--tables N] [--clip TRUTH.json]

FOLDER is that of voice_corpus, and espeak-ng must be installed. Thresholds are set on the part "tuning", and figures
are quoted from the part "trial".
"""

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import product
from pathlib import Path

import numpy as np
from numpy.random import Generator

from referee.judging import unvouched
from referee.media.track import Block
from referee.record import Record
from referee.rules import Card, Doubt, Figure, Flip, Item, Round, Settings, Shout, Variant, play
from referee.voice import Listener
from referee.voice.spectrum import RATE

from .voice_corpus import Corpus, cepstra, load, trimmed
from .voice_scenes import NOISES, add, echoed, gain, noise, slam, unit
from .voice_tables import Table, filmed, laugh, recorded, synthetic

GAPS_S = (0.0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3)
#: A room's decay time, and the voice against its echo.
DECAY_S, DIRECT_DB = (0.3, 0.6), (0.0, 8.0)
#: Shouts over the noise: in the noisy trial, and in the others. Shouts over talk.
NOISY_DB, QUIET_DB, OVER_TALK_DB = 10.0, 25.0, 6.0
LEAD_S, SCENE_S = 1.5, 3.4
SINGLES, PAIRS, TALK_S, TALK_TABLES = 20, 21, 120, 5


def scene(table: Table, shouts: list[Shout], kind: str, over_db: float, corpus: Corpus, rng: Generator) -> np.ndarray:
    sound = noise(kind, int(SCENE_S * RATE), corpus, rng) * gain(-over_db)
    room = rng.uniform(*DECAY_S), rng.uniform(*DIRECT_DB)
    for shout in shouts:
        level = gain(rng.uniform(-3, 3)) if shouts[1:] else 1
        add(sound, echoed(table.shout(shout.player, shout.figure), rng, *room) * level, int(shout.at * RATE))
    return sound / 30


def chatter(table: Table, corpus: Corpus, rng: Generator) -> np.ndarray:
    """Talk, laughter, slams and other noises with hardly a pause, and music for half of the time."""
    length, room = TALK_S * RATE, (rng.uniform(*DECAY_S), rng.uniform(*DIRECT_DB))
    sound = noise("pink", length, corpus, rng) * gain(-QUIET_DB)
    add(sound, noise("music", length // 2, corpus, rng) * gain(-15), length // 2)
    sources: list[tuple[Callable[[], np.ndarray], float]] = [
        (table.chat, -OVER_TALK_DB),
        (lambda: laugh(rng), -3),
        (lambda: slam(rng), 0),
        (lambda: unit(corpus.noises[rng.integers(len(corpus.noises))][: 2 * RATE]), -10),
    ]
    at = RATE
    while at < length:
        make, level = sources[rng.choice(4, p=[0.7, 0.1, 0.15, 0.05])]
        add(sound, echoed(part := make(), rng, *room) * gain(level + rng.uniform(-4, 4)), at)
        at += len(part) + int(rng.uniform(-0.2, 1.5) * RATE)
    return sound / 30


def listen(listener: Listener, sound: np.ndarray) -> list[Shout | Doubt]:
    return listener.feed(Block(0.0, sound, RATE)) + listener.finish()


def ruled(table: Table, answer: Figure, events: list) -> Round:
    """The round of a card that shows `answer` in its own colour."""
    shape, colour = [figure for figure in Figure if figure != answer][:2]
    flip = Flip(LEAD_S - 1, Card(Item(answer, answer.colour), Item(shape, colour.colour)))
    record = Record(Settings(tuple(table.voices), Variant.TWO), (flip, *events))
    return play(record.settings, [*record.events, *unvouched(record)]).rounds[0]


def single(table: Table, truth: Shout, events: list[Shout | Doubt]) -> str:
    played = ruled(table, truth.figure, events)
    if not events:
        return "unheard"
    if any(isinstance(event, Doubt) or event.doubt for event in events):
        return "referred"
    if (played.winner, played.faults) != (truth.player, ()):
        return "wrong"
    return "referred" if played.doubts else "right"


def pair(table: Table, truth: list[Shout], events: list[Shout | Doubt]) -> str:
    """A dead heat may go to either player."""
    played = ruled(table, truth[0].figure, events)
    fair = [ruled(table, truth[0].figure, order) for order in (truth, truth[::-1])]
    if played.doubts:
        return "referred"
    return "right" if (played.winner, played.faults) in [(true.winner, true.faults) for true in fair] else "wrong"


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


def shouting(tables: list[Table], corpus: Corpus, rng: Generator) -> dict[str, Counter[str]]:
    rows: dict[str, Counter[str]] = defaultdict(Counter)
    for table in tables:
        listener, names = Listener(table.voices), table.shouts
        for index, over_db in product(range(SINGLES), (QUIET_DB, NOISY_DB)):
            truth, kind = Shout(LEAD_S, *names[rng.integers(len(names))]), NOISES[index % len(NOISES)]
            sound = scene(table, [truth], kind, over_db, corpus, rng)
            outcome = single(table, truth, listen(listener, sound))
            rows[f"one shout at {over_db:g} dB"][outcome] += 1
            rows[f"one shout at {over_db:g} dB, baseline"][baseline(table, sound, truth)] += 1
            if over_db == NOISY_DB:
                rows[f"one shout at {over_db:g} dB, in {kind}"][outcome] += 1
        for index in range(PAIRS):
            gap, first = GAPS_S[index % len(GAPS_S)], names[rng.integers(len(names))]
            others = [name for name in names if name[0] != first[0]]
            others = [name for name in others if (name[1] == first[1]) == (index % 3 > 0)] or others
            both = [Shout(LEAD_S, *first), Shout(LEAD_S + gap, *others[rng.integers(len(others))])]
            outcome = pair(table, both, listen(listener, scene(table, both, "pink", QUIET_DB, corpus, rng)))
            rows["two shouts"][outcome] += 1
            rows[f"two shouts {gap * 1000:3.0f} ms apart"][outcome] += 1
    return rows


def talking(tables: list[Table], corpus: Corpus, rng: Generator) -> str:
    events, seconds = [], 0.0
    for table in tables:
        sound, listener = chatter(table, corpus, rng), Listener(table.voices)
        start = time.process_time()
        events += listen(listener, sound)
        seconds += time.process_time() - start
    decided = sum(isinstance(event, Shout) and not event.doubt for event in events)
    return (
        f"{len(tables) * TALK_S / 60:g} minutes of talk: {decided} shouts, {len(events) - decided} doubts, "
        f"{seconds / len(tables) / TALK_S:.1%} of a core"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=("tuning", "trial"), default="trial")
    parser.add_argument("--tables", type=int, default=20)
    parser.add_argument("--clip", type=Path, help="also remix the shouts of the clip with this truth file")
    given = parser.parse_args()
    corpus, rng = load(given.folder, given.part), np.random.default_rng(6)
    kinds: dict[str, Callable[[int], Table]] = {
        "synthetic": lambda _: synthetic(given.part, rng),
        "recorded": lambda takes: recorded(corpus, rng, takes),
    }
    if given.clip:
        clip = filmed(given.clip)
        kinds["clip"] = lambda _: clip
    for kind, make in kinds.items():
        for row, counts in sorted(shouting([make(2) for _ in range(given.tables)], corpus, rng).items()):
            shares = (f"{counts[key] / counts.total():6.1%} {key}" for key in ("right", "referred", "unheard", "wrong"))
            print(f"{kind:<10}{row:<32}{counts.total():4}", *shares, flush=True)
        if kind != "clip":
            print(f"{kind:<10}{talking([make(1) for _ in range(TALK_TABLES)], corpus, rng)}", flush=True)


if __name__ == "__main__":
    main()
