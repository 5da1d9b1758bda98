"""python -m calibration.evaluation.voice.names FOLDER"""

from collections import Counter
from pathlib import Path

import numpy as np
import typer

from calibration.training.listener.acoustics import add, gain, noise, normalise_power, resynthesise, reverberate
from calibration.training.listener.corpus import load
from referee.media import Block
from referee.voice.detector import UtteranceDetector
from referee.voice.model import RATE
from referee.voice.names import default_lexicon
from referee.voice.utterances import Utterance
from referee.voice.vocabulary import FIGURES, Vocabulary, odds_against_no_name

from .rooms import NOISY, PLAIN, SHOUTED

#: Few recordings hold the names, so each is played this often in each room.
PLAYS = 4


def main(folder: Path, part: str = "trial") -> None:
    """Measure how well the names are recognised when real people say them, with no card and no samples."""
    corpus, rng = load(folder, part), np.random.default_rng(0)
    print(len(corpus.names), "recordings:", dict(Counter(f"{code} {figure}" for figure, code, _ in corpus.names)))
    for room in PLAIN, SHOUTED, NOISY:
        counts = Counter[str]()
        for figure, language, word in corpus.names * PLAYS:
            sound, vocabulary = (
                noise("pink", 3 * RATE, corpus, rng) * gain(-room.over_db),
                Vocabulary(default_lexicon(language), [{}]),
            )
            shout = resynthesise(normalise_power(word), rng.uniform(0, room.effort), rng)
            add(sound, reverberate(shout, rng, *room.echo(rng)), RATE)
            utterances = (
                one for one in UtteranceDetector().feed(Block(0, sound / 30, RATE)) if isinstance(one, Utterance)
            )
            each = (odds_against_no_name(vocabulary.odds(vocabulary.scores(one)), [one])[0, 0] for one in utterances)
            odds = np.max([np.full(len(FIGURES), -np.inf), *each], axis=0)
            counts["unknown" if odds.max() < 0 else "right" if FIGURES[odds.argmax()] == figure else "wrong"] += 1
        print(f"{room.name:<8}", *(f"{count / counts.total():6.1%} {key}" for key, count in sorted(counts.items())))


if __name__ == "__main__":
    typer.run(main)
