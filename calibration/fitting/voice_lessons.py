"""Make the bursts that voice_phones is fitted on, and keep what the frozen networks make of them.

python -m calibration.fitting.voice_lessons FOLDER [LESSONS]

FOLDER is that of voice_speakers, and espeak-ng must be installed. Each lesson is a file, so it can be resumed.
"""

import pickle
import re
import sys
import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from referee.voice.matcher import MARGIN
from referee.voice.phones import inputs
from referee.voice.spectrum import HOP, RATE

from .voice_corpus import Corpus
from .voice_scenes import NOISES, Throat, add, echoed, espeak, gain, noise, retake, slam, unit, wander
from .voice_speakers import SpokenTake, load, spelt

#: A lesson has so many pairs of takes from real people, and so many from espeak-ng.
REAL, SYNTHETIC = 190, 100
#: Each real person has so many made-up relatives.
RELATIVES = 3
#: espeak-ng's variants that the trials do not use.
VARIANTS = re.findall(
    r"\w+",
    """
    m5 m8 klatt3 klatt4 Andy Annie linda steph steph2 david adam Alex Alicia Andrea antonio aunty belinda benjamin
    boris caleb Denis Diogo ed edward Gene gustave Henrique Hugo iven Jacky john Lee marcelo Marco Mario max Michael
    michel miguel Mike Nguyen pablo paul pedro quincy rob robert zac anika grandpa grandma norbert sandro shelby
    travis
""",
)
DICTIONARIES = {"en-us": "american-english", "en": "american-english", "fr": "french", "de": "ngerman"}
#: This share of espeak-ng's words are the names.
NAMED = 0.35
NAMES = {
    "en": "ghost,ghost,bottle,bottle,mouse,mouse,book,book,chair,chair,armchair,phantom,seat,sofa,rat,the book,"
    "the mouse",
    "fr": "fantôme,fantôme,bouteille,bouteille,souris,souris,livre,livre,fauteuil,fauteuil,chaise,bouquin,le livre",
    "de": "Geist,Geist,Flasche,Flasche,Maus,Maus,Buch,Buch,Sessel,Sessel,Stuhl,Gespenst,Ratte,Sofa,die Maus",
}


class Example(NamedTuple):
    steps: np.ndarray
    whole: np.ndarray
    said: tuple[str | None, ...]
    """The phones of each voice, in the order in which they begin."""
    voice: str | None
    """Who speaks, if one known person does."""
    joined: tuple[int, int]
    """The steps from which and until which a second voice speaks."""


def heard(words: list[np.ndarray], corpus: Corpus, rng: Generator) -> tuple[np.ndarray, tuple[int, int]]:
    """A burst with these words in some room, up to 0.6 s apart, and the steps of the second."""
    starts = rng.integers((MARGIN - 3) * HOP, (MARGIN + 2) * HOP) + np.array(
        [0, int(rng.triangular(0.02, 0.15, 0.6) * RATE)]
    )
    length = max((int(start) + len(word) for start, word in zip(starts, words, strict=False)), default=RATE // 2)
    length += int(rng.integers((MARGIN - 2) * HOP, (MARGIN + 3) * HOP))
    sound = noise(rng.choice(NOISES, p=[0.25, 0.3, 0.15, 0.15, 0.15]), length, corpus, rng)
    sound = sound * gain(-7 - 38 * rng.random() ** 1.4)
    room = (rng.uniform(0.15, 0.7), rng.uniform(-2, 14)) if rng.random() < 0.75 else None
    for start, word in zip(starts, words, strict=False):
        add(sound, (echoed(word, rng, *room) if room else word) * gain(rng.uniform(-4, 4)), start)
    if not words or rng.random() < 0.12:
        clatter = slam(rng) if rng.random() < 0.6 else unit(corpus.noises[rng.integers(len(corpus.noises))][:RATE])
        add(sound, clatter * gain(rng.uniform(-18, 0 if words else 10)), int(rng.integers(length * 2 // 3)))
    if rng.random() < 0.1:  # A shout can overload the microphone.
        sound = np.tanh(sound * (rng.uniform(1, 4) / abs(sound).max()))
    bins = np.fft.rfft(sound, 1 << 14)
    sound = np.fft.irfft(bins * 10 ** (wander(rng, len(bins), 6, 4 * rng.random()) / 20))[:length]
    return sound.astype(np.float32), (starts[1] // HOP, (starts[1] + sum(map(len, words[1:]))) // HOP)


@cache
def _throat(speaker: str, relative: int) -> Throat:
    return Throat.other(np.random.default_rng([zlib.crc32(speaker.encode()), relative])) if relative else Throat()


@cache
def _dictionary(folder: Path, language: str) -> list[str]:
    words = (folder / "usr/share/dict" / DICTIONARIES[language]).read_text(encoding="utf-8").split()
    return [word for word in words if word.isalpha() and 2 < len(word) < 8 and not word.isupper()]


Pair = list[tuple[str, SpokenTake]]


def real(speakers: dict[str, list[SpokenTake]], rng: Generator) -> Iterator[Pair]:
    """Two takes by two people, often of the same word."""
    names = list(speakers)
    shares = np.array([len(takes) ** 0.75 for takes in speakers.values()])
    for speaker in rng.choice(names, REAL, p=shares / shares.sum()):
        takes, pair = speakers[speaker], []
        first = takes[rng.integers(len(takes))]
        same = rng.random() < 0.4
        for index, relative in enumerate(rng.permutation([0, *range(RELATIVES + 1)])[:2]):
            own, take = speaker, first if same or not index else takes[rng.integers(len(takes))]
            if index and speaker.startswith("arabic"):
                own = rng.choice([name for name in names if name.startswith("arabic")])
                take = next((other for other in speakers[own] if other.phones == take.phones), speakers[own][0])
            effort = rng.random() if rng.random() < 0.65 else 0
            samples = unit(take.samples)
            if relative or effort:
                samples = retake(samples, _throat(own, relative), effort, rng, rng.random())[0]
            pair.append((f"{own} {relative}", SpokenTake(samples, take.phones)))
        yield pair


def synthetic(folder: Path, rng: Generator) -> Iterator[Pair]:
    for language in ("en", "en-us", "fr", "fr", "de", "de"):
        words, names = _dictionary(folder, language), NAMES[language[:2]].split(",")
        texts: list[str] = []
        for _ in range(SYNTHETIC // 6):
            pool = names if rng.random() < NAMED else words
            first, second = (pool[index] for index in rng.integers(len(pool), size=2))
            texts += [first, first if rng.random() < 0.4 else second]
        takes = []
        for text, phones in zip(texts, spelt(texts, language), strict=True):
            variant, effort = rng.choice(VARIANTS), rng.random()
            speed, pitch = 140 + 60 * effort + rng.uniform(0, 30), 40 + 30 * effort + rng.uniform(0, 15)
            samples = espeak(text + rng.choice(["!", "!", "."]), f"{language}+{variant}", speed, pitch)
            takes.append((f"espeak {variant}", SpokenTake(samples, phones)))
        yield from (takes[index : index + 2] for index in range(0, len(takes), 2))


def lesson(folder: Path, speakers: dict[str, list[SpokenTake]], corpus: Corpus, rng: Generator) -> Iterator[Example]:
    for pair in [*real(speakers, rng), *synthetic(folder, rng), *[[]] * 12]:
        together = not pair or (rng.random() < 0.45 and all(take.phones for _, take in pair))
        for voices in [pair] if together else [pair[:1], pair[1:]]:
            if all(len(take.samples) < 1.2 * RATE for _, take in voices):
                sound, joined = heard([take.samples for _, take in voices], corpus, rng)
                steps, whole = inputs(sound)
                known = voices[0][0] if len(voices) == 1 and not voices[0][0].startswith("crowd") else None
                yield Example(steps.astype(np.float16), whole, tuple(take.phones for _, take in voices), known, joined)


def examples(folder: Path) -> list[Example]:
    paths = sorted(folder.glob("lesson-*.pickle"))
    return [Example(*example) for path in paths for example in pickle.loads(path.read_bytes())]


def main(folder: Path, lessons: int) -> None:
    speakers, corpus = load(folder, "fitting")
    for number in range(lessons):
        if not (path := folder / f"lesson-{number:03}.pickle").exists():
            made = lesson(folder, speakers, corpus, np.random.default_rng(number))
            path.write_bytes(pickle.dumps([tuple(example) for example in made]))
            print(path.name, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 48)
