"""The real people of voice_trial, on whom nothing is trained, and the talk, music and noises to put behind them.

The folder holds the recordings that docs/voice.md lists.
"""

import pickle
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from referee.errors import InputError
from referee.media.files.audio_reader import read_recording
from referee.voice.spectrum import RATE

#: Arabic Speech Commands, by their folders. Those that stand for the names in the trials are never trained on.
ARABIC_TRIED, ARABIC_TRAINED = (
    dict(re.findall(r"(\w+):(\w+)", listed))
    for listed in (
        "zero:sifr one:wahid five:xamsa right:jamin down:asfal forward:amam digit:rakm rotate:tadwir left:jasar "
        "start:ibda",
        "two:iθnan three:θalaθa four:arbaa six:sita seven:saba eight:θamanija nine:tisa up:ala backward:xalf yes:naam "
        "no:la stop:tawakaf enable:tafil disable:tatil ok:muwafik cancel:ilʁa open:fath close:iʁlak previous:asabik "
        "next:atali send:irsal receive:istikbal move:tahrik record:tasʒil enter:idxal direction:itiʒah options:xijarat "
        "undo:taraʒu",
    )
)
#: Its 30 speakers go to these parts in turn.
PARTS = ("fitting", "trial", "tuning", "fitting", "trial")
DIGITS = ("ziɹou", "wan", "tu", "θɹi", "fɔɹ", "faɪv", "sɪks", "sɛvən", "eɪt", "naɪn")
COMMANDS = ("daʊn", "gou", "lɛft", "nou", "ɔf", "ɔn", "ɹaɪt", "stap", "ap", "jɛs")
#: So many people of Speech Commands are tuned on, who say every word three times or more.
TUNING_CROWD = 10
#: The languages of the telephone prompts that are each part's talk.
PROMPTS = {"tuning": "fr", "trial": "[ir][tu]"}
WORD_S = (0.15, 1.1)


class Take(NamedTuple):
    samples: np.ndarray
    phones: str


@dataclass
class Corpus:
    """A speaker's name begins with their source."""

    speakers: dict[str, list[Take]] = field(default_factory=lambda: defaultdict(list))
    talk: dict[str, list[np.ndarray]] = field(default_factory=dict)
    music: list[np.ndarray] = field(default_factory=list)
    noises: list[np.ndarray] = field(default_factory=list)

    def add(self, speaker: str, samples: np.ndarray, phones: str) -> None:
        if WORD_S[0] < len(samples) / RATE < WORD_S[1]:
            self.speakers[speaker].append(Take(samples, phones))


def load(folder: Path, part: str) -> Corpus:
    """The part for "tuning" or "trial". Both are read at the first call, and kept in the folder."""
    if not (folder / f"{part}.pickle").exists():
        for name, corpus in _read_all(folder).items():
            (folder / f"{name}.pickle").write_bytes(pickle.dumps(corpus))
    return pickle.loads((folder / f"{part}.pickle").read_bytes())


def trimmed(samples: np.ndarray, rate: int) -> np.ndarray:
    """At RATE, without the quiet before and after."""
    from scipy.signal import resample_poly  # type: ignore[import-not-found, import-untyped, unused-ignore]

    samples, step = resample_poly(samples, RATE, rate).astype(np.float32), RATE // 100
    steps = np.diff(samples, prepend=0) + samples / 5  # Less of the rumble.
    power = np.square(steps[: len(steps) // step * step]).reshape(-1, step).mean(axis=1)
    level = 10 * np.log10(np.convolve(power, np.ones(3), "same") + 1e-12)
    loud = np.flatnonzero(level >= min(max(level.max() - 30, level.min() + 8), level.max() - 15))
    return samples[loud[0] * step : (loud[-1] + 2) * step]


def _read(path: Path, longest_s: float = 4) -> np.ndarray:
    try:
        _, samples, rate = read_recording(path, longest_s)
    except InputError:
        return np.zeros(0, np.float32)
    return trimmed(samples, rate) if len(samples) > rate * WORD_S[0] and samples.std() > 1e-4 else samples[:0]


def _crowd(folder: Path, corpus: Corpus) -> None:
    people, words = defaultdict(list), sorted(path.name for path in folder.glob("crowd/[a-z]*"))
    for path in sorted(folder.glob("crowd/[a-z]*/*_nohash_*.wav")):
        people[path.name.split("_")[0]].append(path)
    counts = {name: Counter(path.parent.name for path in paths) for name, paths in people.items()}
    for name in [name for name in people if min(counts[name][word] for word in words) >= 3][:TUNING_CROWD]:
        for path in people[name]:
            corpus.add(f"crowd {name}", _read(path), COMMANDS[words.index(path.parent.name)])


def _read_all(folder: Path) -> dict[str, Corpus]:
    parts = {"trial": Corpus(), "tuning": Corpus()}
    _crowd(folder, parts["tuning"])
    for index in range(30):
        for word, phones in (ARABIC_TRAINED | ARABIC_TRIED).items() if (part := PARTS[index % 5]) in parts else ():
            paths = sorted(folder.glob(f"arabic/dataset/{word}/{index + 1:08}_*.wav"))
            for path in paths[: 1 if word in ARABIC_TRAINED else 8]:
                parts[part].add(f"arabic {index + 1}", _read(path), phones)
    for path in sorted(folder.glob("digits/recordings/?_*_?.wav")):
        parts["trial"].add(f"digits {path.stem.split('_')[1]}", _read(path), DIGITS[int(path.name[0])])
    stamps = sorted(path for path in folder.glob("usr/**/stamps/**/*.ogg") if "symbols" not in path.parts)
    noises = [samples for samples in (_read(path) for path in stamps if "_desc" not in path.name) if len(samples)]
    music = [_read(path, 600) for path in sorted(folder.glob("usr/**/moh/*.wav"))]
    for index, (part, corpus) in enumerate(parts.items(), 1):
        corpus.music, corpus.noises = music[index::3], noises[index::3]
        for own in sorted(folder.glob(f"usr/share/asterisk/sounds/{PROMPTS[part]}_*")):
            prompts = map(_read, sorted(own.glob("*.wav"))[:300])
            corpus.talk[f"prompts {own.name}"] = [samples for samples in prompts if len(samples) > 1.2 * RATE]
    return parts
