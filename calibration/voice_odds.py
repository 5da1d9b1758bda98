"""Fit the WEIGHTS of referee/voice/calling.py and weighing.py to the part "tuning", and compare those in use.

python -m calibration.voice_odds FOLDER

FOLDER is that of voice_corpus, and espeak-ng must be installed. After a change to the first weights, run it
again, since they choose the readings that the second are fitted to.
"""

import sys
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import numpy as np
from numpy.random import Generator

from referee.rules import Shout
from referee.voice import calling, weighing
from referee.voice.bursts import Burst, Bursts
from referee.voice.calling import ALONE_S, Traits, chances, traits
from referee.voice.matching import Lexicon, Reading
from referee.voice.network import MARGIN
from referee.voice.spectrum import STEP_S, spectra
from referee.voice.weighing import Signs, signs

from .voice_corpus import Corpus, load
from .voice_rooms import LEAD_S, NOISY, PLAIN, SHOUTED, chatter, scene
from .voice_scenes import NOISES
from .voice_tables import Table, recorded, synthetic
from .voice_trial import GAPS_S, drawn

#: Of each kind: synthetic, real with two takes, and real with one.
TABLES = 14
#: At each table. One sound in five is a pair, about as in a game. Talk makes about as many bursts as shouts do.
LONE_A_ROOM, PAIRS_A_ROOM, TALK_S = 15, 6, 120
#: Newton's method settles within so many rounds. The ridge keeps a rare trait's weight finite.
ROUNDS, RIDGE = 15, 0.02

#: The traits of each alternative, and whether it is true.
Choice = tuple[np.ndarray, np.ndarray]


def bursts(sound: np.ndarray) -> list[Burst]:
    cutter = Bursts()
    return [burst for burst in (*map(cutter.feed, spectra(sound)), cutter.finish()) if burst]


def shouted(table: Table, corpus: Corpus, rng: Generator) -> Iterator[tuple[list[Shout], Burst]]:
    scenes = [
        (drawn(table, 0, False, rng)[:1], room, NOISES[index % len(NOISES)])
        for index, room in product(range(LONE_A_ROOM), (PLAIN, SHOUTED, NOISY))
    ] + [
        (drawn(table, rng.uniform(0, GAPS_S[-1]), index % 3 > 0, rng), room, "pink")
        for index, room in product(range(PAIRS_A_ROOM), (PLAIN, SHOUTED))
    ]
    for shouts, room, kind in scenes:
        for burst in bursts(scene(table, shouts, room, kind, corpus, rng)):
            if burst.first <= LEAD_S / STEP_S < burst.first + len(burst.power) - MARGIN:
                yield shouts, burst


def true(reading: Reading, shouts: Sequence[Shout]) -> bool:
    """A dead heat may be read in either order."""
    read = [(match.player, match.figure) for match in reading.matches]
    said = [(shout.player, shout.figure) for shout in shouts]
    return read == said or (shouts[-1].at - shouts[0].at < ALONE_S and read == said[::-1])


def fitted(choices: Sequence[Choice]) -> list[float]:
    """The weights that make the true alternatives likeliest (a conditional logit), to two figures."""
    weights = np.zeros(choices[0][0].shape[1])
    for _ in range(ROUNDS):
        slope, curve = -RIDGE * weights, RIDGE * np.eye(len(weights))
        for values, right in choices:
            shares = np.exp(values @ weights - np.logaddexp.reduce(values @ weights))
            centred = values - shares @ values
            slope += np.average(centred[right], axis=0, weights=shares[right])
            curve += (centred.T * shares) @ centred
        weights += np.linalg.solve(curve, slope)
    return [float(f"{weight:.2g}") for weight in weights]


def compare(used: Traits | Signs, choices: Sequence[Choice]) -> None:
    for label, weights in ("fitted", type(used)(*fitted(choices))), ("in use", used):
        odds = ((values @ np.array(weights), right) for values, right in choices)
        loss = np.mean([np.logaddexp.reduce(own) - np.logaddexp.reduce(own[right]) for own, right in odds])
        print(f"{label}: {weights}, log loss {loss:.3f} on {len(choices)} sounds")


def main(folder: Path) -> None:
    corpus, rng = load(folder, "tuning"), np.random.default_rng(0)
    rivals: list[Choice] = []
    names: list[Choice] = []
    for _, takes in product(range(TABLES), (0, 2, 1)):
        table = recorded(corpus, rng, takes) if takes else synthetic("tuning", rng)
        lexicon, heard = Lexicon(table.voices), list(shouted(table, corpus, rng))
        if takes < 2:  # See `recorded`.
            heard += [([], burst) for burst in bursts(chatter(table, [], TALK_S, corpus, rng))]
        for shouts, burst in heard:
            if not (readings := lexicon.read(burst.power)[1]):
                continue
            own = signs(chances(readings)[0][0], burst.power)
            names.append((np.array([own, np.zeros(len(own))]), np.array([bool(shouts), not shouts])))
            if shouts and any(right := [true(reading, shouts) for reading in readings]):
                rivals.append((np.array([traits(reading) for reading in readings]), np.array(right)))
    compare(calling.WEIGHTS, rivals)
    compare(weighing.WEIGHTS, names)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
