"""Measure how well the names are known when real people say them, with no card and no samples, for docs/voice.md.

python -m calibration.measuring.voice_names FOLDER [--part tuning]

FOLDER is that of voice_speakers. Few recordings hold the names, so each is played several times in each room.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np

from calibration.fitting.voice_scenes import Throat, add, echoed, gain, noise, retake, unit
from calibration.fitting.voice_speakers import load, names
from referee.media import Block
from referee.rules import Figure
from referee.voice.hearing import Heard, Hearing
from referee.voice.names import everyday
from referee.voice.spectrum import RATE
from referee.voice.weighing import spelt_odds

from .voice_rooms import NOISY, PLAIN, SHOUTED

PLAYS = 4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=("tuning", "trial"), default="trial")
    given, rng = parser.parse_args(), np.random.default_rng(0)
    recordings, corpus = list(names(given.folder, given.part)), load(given.folder, given.part)[1]
    print(len(recordings), "recordings:", dict(Counter(f"{language} {figure}" for figure, language, _ in recordings)))
    for room in PLAIN, SHOUTED, NOISY:
        counts = Counter[str]()
        for figure, language, word in recordings * PLAYS:
            sound = noise("pink", 3 * RATE, corpus, rng) * gain(-room.over_db)
            shout = retake(unit(word), Throat(), rng.uniform(0, room.effort), rng, whim=0)[0]
            add(sound, echoed(shout, rng, *room.echo(rng)), RATE)
            found = (one for one in Hearing({}).feed(Block(0, sound / 30, RATE)) if isinstance(one, Heard))
            odds = np.max([np.full(5, -np.inf), *(spelt_odds(one, list(everyday(language))) for one in found)], axis=0)
            counts["unknown" if odds.max() < 0 else "right" if list(Figure)[odds.argmax()] == figure else "wrong"] += 1
        print(f"{room.name:<8}", *(f"{count / counts.total():6.1%} {key}" for key, count in sorted(counts.items())))


if __name__ == "__main__":
    main()
