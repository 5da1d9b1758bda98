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

#: A lesson is so many tables, each of one source's people in one room.
TABLES = 24
#: So many people sit at each, and say so many pairs of words in all.
PEOPLE, PAIRS = 6, 13
#: Each source's share of the tables, and how many made-up relatives each of its people has.
SOURCES = {"gcompris": (0.22, 5), "ocean": (0.22, 0), "crowd": (0.19, 0), "arabic": (0.08, 2), "kokoro": (0.07, 1)}
SOURCES |= {"asterisk": (0.03, 3), "tuxpaint": (0.02, 3), "anybody": (0.01, 5), "espeak": (0.16, 0)}
#: The lessons from this one on hold phrases too, or a second word would be taken for a second voice.
PHRASES_FROM = 64
#: In them, this share of the takes follow another of the same person's.
PHRASES = 0.5
#: No word or phrase that is fitted on is longer.
LONGEST_S = 1.3
#: This share of the pairs overlap.
TOGETHER = 0.42
#: This share of the pairs say the same word.
SAME_WORD = 0.5
#: The colour of a voice varies by this much as its owner turns and leans.
LEANING_DB = 1.0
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
#: What may come before a word in one of espeak-ng's phrases, besides the word itself.
LEADS = {
    "en": "the,the,a,it is,not my",
    "fr": "le,la,un,une,c'est,pas de",
    "de": "der,die,das,ein,es ist,nicht",
}


class Example(NamedTuple):
    steps: np.ndarray
    said: tuple[str, ...]
    """The phones of each voice, in the order in which they begin."""
    joined: tuple[int, int]
    """The steps from which and until which a second voice speaks."""
    traits: np.ndarray
    """Those of the first voice, for its print."""
    voice: str
    table: int


class Room(NamedTuple):
    noise: str
    noise_db: float
    echo: tuple[float, float] | None
    microphone_db: np.ndarray

    @classmethod
    def drawn(cls, rng: Generator) -> "Room":
        return cls(
            str(rng.choice(NOISES, p=[0.25, 0.3, 0.15, 0.15, 0.15])),
            -7 - 38 * rng.random() ** 1.4,
            (rng.uniform(0.15, 0.7), rng.uniform(-2, 16)) if rng.random() < 0.8 else None,
            rng.normal(0, 4 * rng.random(), 6),
        )


def heard(words: list[np.ndarray], room: Room, corpus: Corpus, rng: Generator) -> tuple[np.ndarray, tuple[int, int]]:
    """A burst with these words, up to 0.6 s apart, and the steps of the second."""
    starts = rng.integers((MARGIN - 3) * HOP, (MARGIN + 2) * HOP) + np.array(
        [0, int(rng.triangular(0.02, 0.15, 0.6) * RATE)]
    )
    length = max((int(start) + len(word) for start, word in zip(starts, words, strict=False)), default=RATE // 2)
    length += int(rng.integers((MARGIN - 2) * HOP, (MARGIN + 3) * HOP))
    sound = noise(room.noise, length, corpus, rng) * gain(room.noise_db)
    for start, word in zip(starts, words, strict=False):
        add(sound, (echoed(word, rng, *room.echo) if room.echo else word) * gain(rng.uniform(-4, 4)), start)
    if not words or rng.random() < 0.12:
        clatter = slam(rng) if rng.random() < 0.6 else unit(corpus.noises[rng.integers(len(corpus.noises))][:RATE])
        add(sound, clatter * gain(rng.uniform(-18, 0 if words else 10)), int(rng.integers(length * 2 // 3)))
    if rng.random() < 0.1:  # A shout can overload the microphone.
        sound = np.tanh(sound * (rng.uniform(1, 4) / abs(sound).max()))
    colour = np.interp(np.linspace(0, 5, 17), np.arange(6), room.microphone_db) + wander(rng, 17, 6, LEANING_DB)
    sound = np.convolve(sound, np.fft.fftshift(np.fft.irfft(10 ** (colour / 20))).astype(np.float32), "same")
    return sound.astype(np.float32), (starts[1] // HOP, (starts[1] + sum(map(len, words[1:]))) // HOP)


@cache
def _throat(speaker: str, relative: int) -> Throat:
    return Throat.other(np.random.default_rng([zlib.crc32(speaker.encode()), relative])) if relative else Throat()


@cache
def dictionary(folder: Path, language: str) -> list[str]:
    words = (folder / "usr/share/dict" / DICTIONARIES[language]).read_text(encoding="utf-8").split()
    return [word for word in words if word.isalpha() and 2 < len(word) < 8 and not word.isupper()]


Pair = list[tuple[str, SpokenTake]]


def real(speakers: dict[str, list[SpokenTake]], source: str, rng: Generator) -> Iterator[Pair]:
    """Two takes by two people, often of the same word."""
    spoken = {name: [take for take in own if take.phones] for name, own in speakers.items() if name.startswith(source)}
    everybody = [(name, relative) for name in spoken if spoken[name] for relative in range(SOURCES[source][1] + 1)]
    shares = np.array([len(spoken[name]) ** 0.6 for name, _ in everybody])
    people = [everybody[index] for index in rng.choice(len(everybody), PEOPLE, False, shares / shares.sum())]
    for _ in range(PAIRS):
        (one, relative), (other, another) = (people[index] for index in rng.permutation(PEOPLE)[:2])
        first, seconds = spoken[one][rng.integers(len(spoken[one]))], spoken[other]
        if rng.random() < SAME_WORD:
            seconds = [take for take in seconds if take.phones == first.phones] or seconds
        yield [_retaken(one, relative, first, rng), _retaken(other, another, seconds[rng.integers(len(seconds))], rng)]


def _effort(rng: Generator) -> float:
    return rng.random() ** 1.5 if rng.random() < 0.7 else 0


def _retaken(speaker: str, relative: int, take: SpokenTake, rng: Generator) -> tuple[str, SpokenTake]:
    samples, effort = unit(take.samples), _effort(rng)
    if relative or effort:
        samples = retake(samples, _throat(speaker, relative), effort, rng, rng.random())[0]
    return f"{speaker} {relative}", SpokenTake(samples, take.phones)


def synthetic(folder: Path, phrases: bool, rng: Generator) -> Iterator[Pair]:
    language, variants = rng.choice(["en", "en-us", "fr", "fr", "de", "de"]), rng.choice(VARIANTS, PEOPLE, False)
    words, names = dictionary(folder, language), NAMES[language[:2]].split(",")
    for _ in range(PAIRS):
        pool, pair = names if rng.random() < NAMED else words, []
        first, second = (pool[index] for index in rng.integers(len(pool), size=2))
        texts = [first, first if rng.random() < SAME_WORD else second]
        if phrases:
            texts = [f"{rng.choice([*LEADS[language[:2]].split(','), text])} {text}" for text in texts]
        for text, phones, variant in zip(texts, spelt(texts, language), rng.permutation(variants), strict=False):
            effort = _effort(rng)
            speed, pitch = 140 + 60 * effort + rng.uniform(0, 30), 42 + 30 * effort + rng.uniform(0, 12)
            samples = espeak(text + rng.choice(["!", "!", "."]), f"{language}+{variant}", speed, pitch)
            pair.append((f"espeak {variant}", SpokenTake(samples, phones)))
        yield pair


def phrased(pairs: Iterator[Pair], rng: Generator) -> Iterator[Pair]:
    """Some takes follow the last one in their voice."""
    last: dict[str, SpokenTake] = {}
    for pair in pairs:
        joined = []
        for voice, take in pair:
            before, last[voice] = last.get(voice), take
            if before and rng.random() < PHRASES and len(before.samples) + len(take.samples) < LONGEST_S * RATE:
                samples = np.r_[before.samples * gain(rng.uniform(-6, 2)), take.samples]
                take = SpokenTake(samples, f"{before.phones}{take.phones}")
            joined.append((voice, take))
        yield joined


def lesson(folder: Path, speakers: dict[str, list[SpokenTake]], corpus: Corpus, number: int) -> Iterator[Example]:
    rng, phrases = np.random.default_rng(number), number >= PHRASES_FROM
    for table in range(number * TABLES, (number + 1) * TABLES):
        source, room = rng.choice(list(SOURCES), p=[share for share, _ in SOURCES.values()]), Room.drawn(rng)
        if source == "espeak":
            pairs = synthetic(folder, phrases, rng)
        else:
            pairs = phrased(real(speakers, source, rng), rng) if phrases else real(speakers, source, rng)
        for pair in [*pairs, []]:
            for voices in [pair] if not pair or rng.random() < TOGETHER else [pair[:1], pair[1:]]:
                if any(len(take.samples) > LONGEST_S * RATE for _, take in voices):
                    continue
                sound, joined = heard([take.samples for _, take in voices], room, corpus, rng)
                given, said = inputs(sound), tuple(take.phones or "" for _, take in voices)
                traits, voice = given.pooled(joined[0], len(voices) > 1), voices[0][0] if voices else "anybody"
                yield Example(given.steps.astype(np.float16), said, joined, traits, voice, table)


def examples(folder: Path) -> list[Example]:
    paths = sorted(folder.glob("lesson-*.pickle"))
    return [Example(*example) for path in paths for example in pickle.loads(path.read_bytes())]


def main(folder: Path, lessons: int) -> None:
    speakers, corpus = load(folder, "fitting")
    for number in range(lessons):
        if not (path := folder / f"lesson-{number:03}.pickle").exists():
            made = lesson(folder, speakers, corpus, number)
            path.write_bytes(pickle.dumps([tuple(example) for example in made]))
            print(path.name, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 78)
