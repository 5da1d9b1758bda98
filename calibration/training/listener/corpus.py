"""Recordings of people who say single words, and the talk, music and noises to put behind them.

docs/model-card.md lists the sources. The speakers are split into a training, a tuning and a trial part.
"""

import json
import pickle
import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.signal import resample_poly

from referee.errors import InputError
from referee.media.files.audio_reader import read_recording
from referee.rules import Figure
from referee.voice.model import PHONES, RATE

#: Arabic Speech Commands, by their folders. Those that stand for the names in the trials are never trained on.
ARABIC_HELD_OUT, ARABIC_TRAINED = (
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
PARTS = ("training", "trial", "tuning", "training", "trial")
DIGITS = ("ziɹou", "wan", "tu", "θɹi", "fɔɹ", "faɪv", "sɪks", "sɛvən", "eɪt", "naɪn")
COMMANDS = ("daʊn", "gou", "lɛft", "nou", "ɔf", "ɔn", "ɹaɪt", "stap", "ap", "jɛs")
#: This many speakers of Speech Commands go to the tuning part. Each says every word three times or more.
TUNING_CROWD = 10
#: GCompris's languages whose words are written down, with espeak-ng's name for each.
WRITTEN = {"en": "en-us", "fr": "fr", "de": "de", "es": "es", "ro": "ro", "ca": "ca", "pt_BR": "pt-br"}
#: No real person is trained on saying these, so that their few recordings can be measured.
NAMED = {figure.value: figure for figure in Figure} | {"armchair": Figure.CHAIR}
#: The languages of the telephone prompts that are each part's talk.
PROMPTS = {"training": "e[ns]", "tuning": "fr", "trial": "[ir][tu]"}
#: Tux Paint's languages whose descriptions are recorded.
DESCRIBED = ("fr", "ru", "ca", "bg", "es", "el", "da")
WORD_S = (0.15, 1.1)

_MERGED = {"ɑ̃": "ã", "ɛ̃": "ã", "œ̃": "ã", "ɔ̃": "õ", "oʊ": "ou", "əʊ": "ou", "ɚ": "əɹ", "ɜː": "ø", "ɲ": "nj", "ʎ": "j"}
_ALIKE = dict(zip("ɑæʌɐɒœɜɨᵻʏɵʉɡɣɾʀɫɭŋɱðβçχɕʂʑʐɥʋqɤ", "aaaaɔøəɪɪyøuggrʁllnmdbʃxʃʃʒʒwvkə", strict=True))


class Take(NamedTuple):
    samples: np.ndarray
    phones: str
    """Empty if what is said is not known."""


@dataclass
class Corpus:
    """A speaker's name begins with their source. `names` has real people who say a name, with its language."""

    speakers: dict[str, list[Take]] = field(default_factory=lambda: defaultdict(list))
    talk: dict[str, list[np.ndarray]] = field(default_factory=dict)
    music: list[np.ndarray] = field(default_factory=list)
    noises: list[np.ndarray] = field(default_factory=list)
    names: list[tuple[Figure, str, np.ndarray]] = field(default_factory=list)

    def add(self, speaker: str, samples: np.ndarray, phones: str) -> None:
        if WORD_S[0] < len(samples) / RATE < WORD_S[1]:
            self.speakers[speaker].append(Take(samples, phones))


def load(folder: Path, part: str) -> Corpus:
    """The part for "training", "tuning" or "trial". All are read at the first call, and kept in the folder."""
    if not (folder / f"{part}.pickle").exists():
        for name, corpus in _read_all(folder).items():
            (folder / f"{name}.pickle").write_bytes(pickle.dumps(corpus))
    return pickle.loads((folder / f"{part}.pickle").read_bytes())


def ipa_of(texts: Sequence[str], language: str) -> list[str]:
    """Each text in the phonetic alphabet, as espeak-ng would say it."""
    lines = "".join(re.sub(r"[^\w']+", " ", text).strip() + "\n" for text in texts)
    said = subprocess.run(["espeak-ng", "-q", "--ipa", "-v", language], input=lines.encode(), capture_output=True)
    return [line.strip() for line in re.sub(r"\(.*?\)", "", said.stdout.decode()).splitlines()]


def phones_of(texts: Sequence[str], language: str) -> dict[str, str]:
    """Each text in PHONES."""
    ipa = "".join(f"{line}\n" for line in ipa_of(texts, language))
    for one, other in (_MERGED | _ALIKE).items():
        ipa = ipa.replace(one, other)
    return dict(zip(texts, re.sub(r"(.)\1", r"\1", re.sub(f"[^{PHONES}\n]", "", ipa)).splitlines(), strict=True))


def trimmed(samples: np.ndarray, rate: int) -> np.ndarray:
    """At RATE, without the quiet before and after."""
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


def _sentences(paths: Sequence[Path], longest_s: float = 4) -> list[np.ndarray]:
    return [samples for samples in (_read(path, longest_s) for path in paths) if len(samples) > 1.2 * RATE]


def _readers(folder: Path) -> Iterator[tuple[str, np.ndarray, list[tuple[str, np.ndarray]]]]:
    """A reader of speechocean762, a sentence, and its words, which PocketSphinx finds. Digits are left out."""
    from pocketsphinx import Decoder

    decoder, frame = Decoder(lm=None, bestpath=False, loglevel="FATAL"), 160
    for line in (line for path in sorted(folder.glob("ocean/*/text")) for line in path.read_text().splitlines()):
        number, *said = line.lower().split()
        if re.search(r"\b(zero|one|two|three|four|five|six|seven|eight|nine)\b", line.lower()):
            continue
        if all(map(decoder.lookup_word, said)):
            reader = number[1:5]
            pcm = (folder / f"ocean/WAVE/SPEAKER{reader}/{number}.WAV").read_bytes()[44:]
            samples, words = np.frombuffer(pcm, "<i2") / np.float32(1 << 15), []
            decoder.set_align_text(" ".join(said))
            decoder.start_utt()
            decoder.process_raw(pcm, full_utt=True)
            decoder.end_utt()
            for found in decoder.seg() or ():
                # A word that is over sooner was swallowed by its neighbours.
                if (word := found.word.split("(")[0]).isalpha() and found.end_frame - found.start_frame >= 26:
                    own = samples[max(found.start_frame - 1, 0) * frame : (found.end_frame + 2) * frame]
                    fade = np.minimum(np.arange(len(own)) / (2 * frame), 1)
                    words.append((word, trimmed(own * fade * fade[::-1], 100 * frame)))
            yield reader, trimmed(samples, 100 * frame), words


def _ocean(folder: Path, parts: dict[str, Corpus]) -> None:
    read = list(_readers(folder))
    phones = phones_of(sorted({word for *_, words in read for word, _ in words}), "en-us")
    naming = {reader for reader, _, words in read if any(word in NAMED for word, _ in words)}
    for reader, sentence, words in read:
        parts["trial"].names += [(NAMED[word], "en", samples) for word, samples in words if word in NAMED]
        if reader not in naming:
            parts["training"].talk.setdefault(f"ocean {reader}", []).append(sentence)
            for word, samples in words:
                parts["training"].add(f"ocean {reader}", samples, phones[word])


def _crowd(folder: Path, parts: dict[str, Corpus]) -> None:
    people, words = defaultdict(list), sorted(path.name for path in folder.glob("crowd/[a-z]*"))
    for path in sorted(folder.glob("crowd/[a-z]*/*_nohash_*.wav")):
        people[path.name.split("_")[0]].append(path)
    counts = {name: Counter(path.parent.name for path in paths) for name, paths in people.items()}
    tuning = [name for name in people if min(counts[name][word] for word in words) >= 3][:TUNING_CROWD]
    for name, paths in people.items():
        for path in paths:
            corpus = parts["tuning" if name in tuning else "training"]
            corpus.add(f"crowd {name}", _read(path), COMMANDS[words.index(path.parent.name)])


def _educational(folder: Path, parts: dict[str, Corpus]) -> None:
    """The voices of GCompris, Tux Paint, KTuberling and KLettres, in some fifty languages."""
    training = parts["training"]
    for language, voice in WRITTEN.items():
        listed = json.loads((folder / f"gcompris/content-{language}.json").read_text(encoding="utf-8"))
        texts = {name: text.removeprefix("to ") for name, text in listed.items() if re.search(r"\w", text)}
        phones = phones_of(list(texts.values()), voice)
        for path in sorted(path for path in folder.glob(f"gcompris/{language}/words/*") if path.name in texts):
            if path.stem not in NAMED:
                training.add(f"written {language}", _read(path), phones[texts[path.name]])
            elif language in ("en", "fr", "de"):
                parts["tuning"].names.append((NAMED[path.stem], language, _read(path)))
    for language in DESCRIBED:
        texts = {}
        for path in sorted(folder.glob(f"usr/**/stamps/**/*_desc_{language}.ogg")):
            about = path.with_name(path.name.partition("_desc")[0] + ".txt")
            found = about.exists() and re.search(
                rf"^{language}\.utf8=([^\d\n]{{3,16}})$", about.read_text("utf-8"), re.M
            )
            if found and re.search(r"\w", found[1]) and "symbols" not in path.parts and about.stem not in NAMED:
                texts[path] = found[1]
        phones = phones_of(list(texts.values()), language)
        for path, text in texts.items():
            training.add(f"written tuxpaint {language}", _read(path), phones[text])
    others = [own for own in folder.glob("gcompris/*/geography") if own.parent.name not in WRITTEN]
    others += [*folder.glob("usr/share/ktuberling/sounds/??"), *folder.glob("usr/share/klettres/*/syllab")]
    for own in sorted(others):
        for path in sorted(own.iterdir())[:70]:
            training.add(f"unwritten {own.parent.name} {own.name}", _read(path), "")
    for own in sorted(folder.glob("gcompris/*/intro")):
        training.talk[f"intro {own.parent.name}"] = _sentences(sorted(own.iterdir())[:20], 30)


def _read_all(folder: Path) -> dict[str, Corpus]:
    parts = {part: Corpus() for part in PARTS}
    for source in _crowd, _educational, _ocean:
        source(folder, parts)
    for index in range(30):
        part = PARTS[index % len(PARTS)]
        for word, phones in (ARABIC_TRAINED | ARABIC_HELD_OUT).items():
            count = (10 if part == "training" else 1) if word in ARABIC_TRAINED else 8 * (part != "training")
            for path in sorted(folder.glob(f"arabic/dataset/{word}/{index + 1:08}_*.wav"))[:count]:
                parts[part].add(f"arabic {index + 1}", _read(path), phones)
    for path in sorted(folder.glob("digits/recordings/?_*_?.wav")):
        parts["trial"].add(f"digits {path.stem.split('_')[1]}", _read(path), DIGITS[int(path.name[0])])
    stamps = sorted(path for path in folder.glob("usr/**/stamps/**/*.ogg") if "symbols" not in path.parts)
    noises = [samples for samples in (_read(path) for path in stamps if "_desc" not in path.name) if len(samples)]
    music = [_read(path, 600) for path in sorted(folder.glob("usr/**/moh/*.wav"))]
    for index, (part, corpus) in enumerate(parts.items()):
        corpus.music, corpus.noises = music[index::3], noises[index::3]
        for own in sorted(folder.glob(f"usr/share/asterisk/sounds/{PROMPTS[part]}_*")):
            corpus.talk[f"prompts {own.name}"] = _sentences(sorted(own.glob("*.wav"))[:300])
        corpus.talk = {name: own for name, own in corpus.talk.items() if own}
        corpus.speakers = {name: takes for name, takes in corpus.speakers.items() if len(takes) >= 4}
    return parts
