"""Real people who say known words, for voice_lessons and voice_names. docs/voice.md credits them.

python -m calibration.fitting.voice_speakers FOLDER

FOLDER is that of voice_corpus, with the further recordings that docs/voice.md lists. They are kept in speakers.pickle.
"""

import gzip
import json
import pickle
import re
import subprocess
import sys
import wave
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from referee.errors import InputError
from referee.media.files.audio_reader import read_recording
from referee.rules import Figure
from referee.voice.phones import PHONES
from referee.voice.spectrum import RATE, resampled

from .voice_corpus import Corpus, trimmed
from .voice_recordings import ARABIC_TRAINED, ARABIC_TRIED, COMMANDS, PARTS, TUNING_CROWD

#: GCompris's languages whose words are written down, with espeak-ng's name for each and how many are taken.
WORD_LISTS = {"en": ("en-us", 560), "fr": ("fr", 1000), "de": ("de", 1000), "es": ("es", 350), "ro": ("ro", 350)}
WORD_LISTS |= {"ca": ("ca", 200), "pt_BR": ("pt-br", 200)}
#: No real person is fitted on saying these, so that their few recordings can be measured.
NAMED = {figure.value: figure for figure in Figure} | {"armchair": Figure.CHAIR}
SECONDS = (0.15, 1.25)

_MERGED = {"ɑ̃": "ã", "ɛ̃": "ã", "œ̃": "ã", "ɔ̃": "õ", "oʊ": "ou", "əʊ": "ou", "ɚ": "əɹ", "ɜː": "ø", "ɲ": "nj", "ʎ": "j"}
_ALIKE = dict(zip("ɑæʌɐɒœɜɨᵻʏɵʉɡɣɾʀɫɭŋɱðβçχɕʂʑʐɥʋqɤ", "aaaaɔøəɪɪyøuggrʁllnmdbʃxʃʃʒʒwvkə", strict=True))


class SpokenTake(NamedTuple):
    samples: np.ndarray
    phones: str | None
    """None if what is said is not known."""


Speakers = dict[str, list[SpokenTake]]


def load(folder: Path, part: str) -> tuple[Speakers, Corpus]:
    """The speakers for "fitting", "tuning" or "trial", and the noises to put behind them."""
    speakers, corpus = pickle.loads((folder / "speakers.pickle").read_bytes())[part]
    return {name: [SpokenTake(*take) for take in takes] for name, takes in speakers.items()}, Corpus(**corpus)


def keep(folder: Path, speaker: str, language: str, text: str, samples: np.ndarray) -> None:
    """Leave a word that was cut or synthesised for `build` to find."""
    (own := folder / "words" / speaker).mkdir(parents=True, exist_ok=True)
    with wave.open(str(own / f"{len([*own.iterdir()])}_{language}_{text}.wav"), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((samples / abs(samples).max() * 30000).astype("<i2").tobytes())


def pronounced(texts: Sequence[str], language: str) -> list[str]:
    """Each text in the phonetic alphabet, as espeak-ng would say it."""
    lines = "".join(re.sub(r"[^\w']+", " ", text).strip() + "\n" for text in texts)
    said = subprocess.run(
        ["espeak-ng", "-q", "--ipa", "-v", language], input=lines.encode(), capture_output=True
    ).stdout
    return [line.strip() for line in re.sub(r"\(.*?\)", "", said.decode()).splitlines()]


def spelt(texts: Sequence[str], language: str) -> list[str]:
    """Each text in PHONES."""
    ipa = "".join(f"{line}\n" for line in pronounced(texts, language))
    for one, other in (_MERGED | _ALIKE).items():
        ipa = ipa.replace(one, other)
    kept = re.sub(r"(.)\1", r"\1", re.sub(f"[^{PHONES[1:]}\n]", "", ipa)).splitlines()
    return [phones for phones, _ in zip(kept, texts, strict=True)]


def _read(path: Path, longest_s: float = 4) -> np.ndarray:
    try:
        if path.suffix == ".wav":
            with wave.open(str(path)) as file:
                rate = file.getframerate()
                samples = np.frombuffer(file.readframes(int(longest_s * rate)), "<i2") / np.float32(1 << 15)
        else:
            _, samples, rate = read_recording(path, longest_s)
    except (InputError, wave.Error):
        return np.zeros(0, np.float32)
    return trimmed(resampled(samples, rate)) if len(samples) > rate * SECONDS[0] else samples[:0]


def _written(folder: Path) -> Iterator[tuple[str, str, dict[Path, str], int]]:
    """Speakers to fit on: a name, a language, what each file says, and how many to take."""
    share = folder / "usr/share"
    for language, (voice, most) in WORD_LISTS.items():
        texts = json.loads((folder / f"gcompris/content-{language}.json").read_text(encoding="utf-8"))
        files = {folder / "gcompris" / language / "words" / name: t.removeprefix("to ") for name, t in texts.items()}
        yield f"gcompris {language}", voice, {p: text for p, text in files.items() if p.stem not in NAMED}, most
    for language in "en", "es", "fr", "it":
        listed = gzip.decompress(next(share.glob(f"doc/asterisk-core-sounds-{language}/core*.gz")).read_bytes())
        (sounds,) = share.glob(f"asterisk/sounds/{language}_*")
        lines = re.findall(r"^([\w/-]+): ([^\[<(\d\n]{2,20})$", listed.decode(errors="replace"), re.M)
        voice = language.replace("en", "en-us")
        yield f"asterisk {language}", voice, {sounds / f"{name}.wav": text for name, text in lines}, 200
    for language in "bg", "ca", "el", "es", "ru":
        files = {}
        for path in share.rglob(f"*_desc_{language}.ogg"):
            if (text := path.with_name(path.name.split("_desc")[0] + ".txt")).exists():
                found = re.search(rf"^{language}\.utf8=(\D{{3,14}})$", text.read_text(errors="replace"), re.M)
                files |= {path: found[1]} if found and "symbols" not in path.parts else {}
        yield f"tuxpaint {language}", language, files, 90
    commands = {path: path.parent.name for path in (folder / "commands").glob("*/*_nohash_*.wav")}
    yield "anybody", "en-us", commands, len(commands)


def _crowd(folder: Path) -> Iterator[tuple[str, str, dict[Path, str]]]:
    """The people of Speech Commands' test set: a part, a name, and what each of their files says."""
    people: dict[str, dict[Path, str]] = defaultdict(dict)
    for path in sorted(folder.glob("crowd/[a-z]*/*_nohash_*.wav")):
        people[path.name.split("_")[0]][path] = path.parent.name
    repeating = [name for name, files in people.items() if min(Counter(files.values()).values()) >= 3]
    tuning = [name for name in repeating if len(set(people[name].values())) == len(COMMANDS)][:TUNING_CROWD]
    return (("tuning" if name in tuning else "fitting", f"crowd {name}", files) for name, files in people.items())


def _kept(folder: Path) -> Iterator[tuple[str, str, str, dict[Path, str]]]:
    """What `keep` has left: a part, a name, a language, and what each file says."""
    for own in sorted(folder.glob("words/*")):
        files = {path: path.stem.split("_")[2] for path in own.iterdir()}
        tried = own.name.startswith("ocean") and NAMED.keys() & files.values()
        yield "trial" if tried else "fitting", own.name, next(iter(files)).stem.split("_")[1], files


def names(folder: Path, part: str) -> Iterator[tuple[Figure, str, np.ndarray]]:
    """Real people who say a name, and its language. Those for "tuning" were fitted on saying other words."""
    if part == "tuning":
        found = [(p.stem, code, p) for code in ("en", "fr", "de") for p in folder.glob(f"gcompris/{code}/words/*")]
    else:
        found = [(path.stem.split("_")[2], "en", path) for path in folder.glob("words/ocean*/*")]
        found += [(path.stem.removesuffix("_desc_fr"), "fr", path) for path in folder.glob("usr/**/*_desc_fr.ogg")]
    return ((NAMED[word], language, _read(path)) for word, language, path in sorted(found) if word in NAMED)


def build(folder: Path) -> None:
    rng = np.random.default_rng(0)
    parts: dict[str, Speakers] = {part: defaultdict(list) for part in PARTS}

    def take(part: str, speaker: str, files: dict[Path, str | None], most: int) -> None:
        paths, takes = sorted(path for path in files if path.exists()), parts[part][speaker]
        for path in (paths[index] for index in rng.permutation(len(paths))[: 2 * most]):
            if len(takes) < most and SECONDS[0] < len(samples := _read(path)) / RATE < SECONDS[1]:
                takes.append(SpokenTake(samples, files[path]))
        print(part, speaker, len(takes), flush=True)

    def take_written(part: str, speaker: str, language: str, texts: dict[Path, str], most: int) -> None:
        texts = {path: text for path, text in texts.items() if re.search(r"\w", text)}
        take(part, speaker, dict(zip(texts, spelt(list(texts.values()), language), strict=True)), most)

    for speaker, language, texts, most in _written(folder):
        take_written("fitting", speaker, language, texts, most)
    for part, speaker, texts in _crowd(folder):
        take_written(part, speaker, "en-us", texts, len(texts))
    for part, speaker, language, texts in _kept(folder):
        take_written(part, speaker, language, texts, len(texts))
    for voices in sorted(
        path for path in (folder / "gcompris").glob("*/geography") if path.parent.name not in WORD_LISTS
    ):
        take("fitting", f"gcompris {voices.parent.name}", dict.fromkeys(voices.glob("*.ogg")), 20)
    for index in range(30):
        part = PARTS[index % len(PARTS)]
        takes = dict.fromkeys(ARABIC_TRAINED, 4 if part == "fitting" else 1) | dict.fromkeys(
            ARABIC_TRIED, 6 * (part != "fitting")
        )
        files: dict[Path, str | None] = {
            folder / f"arabic/dataset/{word}/{index + 1:08}_NO_{number + 1:02}.wav": (ARABIC_TRAINED | ARABIC_TRIED)[
                word
            ]
            for word, count in takes.items()
            for number in range(count)
        }
        take(part, f"arabic {index + 1}", files, len(files))
    music = [_read(path, 40) for path in sorted(folder.rglob("moh/*.wav"))]
    stamps = sorted(p for p in folder.rglob("stamps/**/*.ogg") if "_desc" not in p.name and "symbols" not in p.parts)
    noises = [samples for samples in map(_read, stamps) if len(samples) and samples.std() > 1e-3]
    prompts = [sorted(voice.glob("vm-*.wav"))[:40] for voice in sorted(folder.glob("usr/share/asterisk/sounds/*_*"))]
    talk = {str(index): [s for s in map(_read, own) if len(s) > RATE] for index, own in enumerate(prompts)}
    kept = {
        part: (
            {name: [tuple(take) for take in takes] for name, takes in speakers.items() if len(takes) >= 4},
            {"talk": talk, "music": music[index::3], "noises": noises[index::3]},
        )
        for index, (part, speakers) in enumerate(parts.items())
    }
    (folder / "speakers.pickle").write_bytes(pickle.dumps(kept))


if __name__ == "__main__":
    build(Path(sys.argv[1]))
