"""Real recorded voices, music and noises from Debian's packages, cut into words. docs/voice.md credits them.

python -m calibration.fitting.voice_corpus FOLDER

FOLDER holds the unpacked PACKAGES. The words are kept there, in corpus.pickle.
"""

import pickle
import re
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from referee.errors import InputError
from referee.media.files.audio_reader import read_recording
from referee.voice.spectrum import BANDS, HOP, RATE, decibels, resampled, spectra

from . import voice_recordings

PACKAGES = (
    *(f"asterisk-core-sounds-{language}-wav" for language in ("en", "es", "fr", "it", "ru")),
    *("asterisk-moh-opsound-wav", "klettres-data", "ktuberling-data", "tuxpaint-stamps-default"),
)
#: One person may have recorded for two packages, so voices are kept apart by language. The others fit the network.
LANGUAGES = {"tuning": {"da", "ro", "sl", "uk"}, "trial": {"de", "fr", "it"}}
SPEAKERS = {
    "asterisk": r"asterisk/sounds/([a-z]+)_",
    "klettres": r"klettres/([a-z]+)",
    "ktuberling": r"ktuberling/sounds/([a-z]+)/",
    "tuxpaint": r"_desc_([a-z]+)",
}
MOST_FILES, MOST_WORDS, MOST_REPEATS = 600, 130, 350
WORD_S = (0.2, 0.95)
#: Stretches of one voice that are this alike say the same thing, and are not copies of one recording.
REPEAT_LIKENESS = (0.72, 0.96)
REPEAT_STEPS = 24

_COSINES = np.cos(np.pi / BANDS * np.outer(np.arange(BANDS) + 0.5, np.arange(13))).astype(np.float32)

#: One or two takes of the same sounds by one person. Two takes have the same length, and are in step.
Word = list[np.ndarray]


@dataclass
class Corpus(voice_recordings.Corpus):
    words: dict[str, list[Word]] = field(default_factory=dict)


def load(folder: Path, part: str) -> Corpus:
    """The part for "fitting", "tuning" or "trial"."""
    return Corpus(**pickle.loads((folder / "corpus.pickle").read_bytes())[part])


def cepstra(samples: np.ndarray) -> np.ndarray:
    """(steps, 13) MFCC."""
    power = spectra(samples)
    return decibels(power + power.max() * 1e-5) @ _COSINES


def trimmed(samples: np.ndarray) -> np.ndarray:
    level = decibels(spectra(samples).sum(axis=1))
    loud = np.flatnonzero(level >= min(max(level.max() - 30, level.min() + 6), level.max() - 15))
    return samples[loud[0] * HOP + HOP // 2 : (loud[-1] + 2) * HOP]


def repeats(files: list[np.ndarray]) -> list[Word]:
    """Stretches of about half a second that a person says in two different recordings."""
    files = [samples for samples in files if len(samples) > (REPEAT_STEPS + 2) * HOP]
    if len(files) < 50:
        return []
    each = [cepstra(samples) for samples in files]
    mean, spread = np.vstack(each).mean(axis=0), np.vstack(each).std(axis=0) ** 0.7
    places = np.array([(file, step) for file, steps in enumerate(each) for step in range(len(steps) - REPEAT_STEPS)])
    shapes = np.array([(each[file][step : step + REPEAT_STEPS : 2] - mean) / spread for file, step in places])
    level = shapes[:, :, 0].copy()
    shapes = (shapes - 0.7 * shapes.mean(axis=1, keepdims=True)).reshape(len(places), -1)
    shapes /= np.linalg.norm(shapes, axis=1, keepdims=True)
    rises = level[:, 2] - level[:, 0]  # A word begins where the level rises, and holds no long pause.
    starts = np.flatnonzero((rises > 1) & (rises >= np.roll(rises, 1)) & (np.median(level, axis=1) > 0))
    found: list[Word] = []
    used = np.zeros(len(places), bool)
    fade = np.minimum(np.hanning(REPEAT_STEPS * HOP) * 12, 1).astype(np.float32)
    for start in np.random.default_rng(0).permutation(starts)[: 6 * MOST_REPEATS]:
        if used[start] or len(found) == MOST_REPEATS:
            continue
        likeness = np.where(places[:, 0] == places[start, 0], 0, shapes @ shapes[start])
        other = likeness.argmax()
        if REPEAT_LIKENESS[0] < likeness[other] < REPEAT_LIKENESS[1] and not used[other]:
            found.append([files[file][step * HOP :][: len(fade)] * fade for file, step in places[[start, other]]])
            for place in start, other:
                used[max(place - REPEAT_STEPS // 2, 0) : place + REPEAT_STEPS // 2] = True
    return found


def _read(paths: list[Path], longest_s: float) -> list[np.ndarray]:
    sounds = []
    for path in paths:
        try:
            _, samples, rate = read_recording(path, longest_s)
        except InputError:
            continue
        if len(samples) > rate * WORD_S[0] and samples.std() > 1e-3:
            sounds.append(trimmed(resampled(samples, rate)))
    return sounds


def build(folder: Path) -> None:
    paths = sorted(path for path in folder.rglob("*") if path.suffix in (".wav", ".ogg", ".opus"))
    by_speaker = defaultdict(list)
    for path in paths:
        for source, pattern in SPEAKERS.items():
            if (match := re.search(pattern, path.as_posix())) and not re.search("beep|tone|monkeys", path.name):
                by_speaker[source, match[1]].append(path)
    parts = {part: Corpus() for part in ("fitting", *LANGUAGES)}
    rng = np.random.default_rng(0)
    for (source, language), own in by_speaker.items():
        corpus = parts[next((part for part in LANGUAGES if language in LANGUAGES[part]), "fitting")]
        files = _read([own[index] for index in rng.permutation(len(own))[:MOST_FILES]], 12)
        words = [[samples] for samples in files if WORD_S[0] < len(samples) / RATE < WORD_S[1]][:MOST_WORDS]
        if len(words := words + repeats(files)) >= 8:
            corpus.words[f"{source} {language}"] = words
            corpus.talk[f"{source} {language}"] = [samples for samples in files if len(samples) > RATE]
            print(source, language, len(words), "words,", sum(len(word) > 1 for word in words), "twice", flush=True)
    music = _read([path for path in paths if "moh" in path.parts], 600)
    noises = _read(
        [path for path in paths if "stamps" in path.parts and "_desc" not in path.name and "symbols" not in path.parts],
        12,
    )
    for index, corpus in enumerate(parts.values()):
        corpus.music, corpus.noises = music[index::3], noises[index::3]
    (folder / "corpus.pickle").write_bytes(pickle.dumps({part: vars(corpus) for part, corpus in parts.items()}))


if __name__ == "__main__":
    build(Path(sys.argv[1]))
