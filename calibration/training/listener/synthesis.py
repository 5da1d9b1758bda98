"""Synthetic speakers, who say the names, words from a dictionary, and sentences."""

import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.random import Generator

from calibration.cache import cached
from referee.voice.names import NAMES

from .acoustics import espeak
from .corpus import Corpus, Take, ipa_of, phones_of, trimmed

#: The variants of espeak-ng that neither the trials nor the tests use.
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
OTHER_NAMES = {
    "en": "armchair,phantom,seat,sofa,rat,flask,spook,the book,the mouse,the chair,the ghost,mouse mouse,chair chair",
    "fr": "chaise,bouquin,spectre,canapé,flacon,le livre,la bouteille,le fauteuil,la souris,livre livre",
    "de": "Stuhl,Gespenst,Ratte,Sofa,Pulle,die Maus,der Geist,der Sessel,das Buch,Buch Buch,Maus Maus",
}


@cache
def dictionary(folder: Path, language: str) -> list[str]:
    words = (folder / "usr/share/dict" / DICTIONARIES[language]).read_text(encoding="utf-8").split()
    return [word for word in words if word.isalpha() and 2 < len(word) < 9 and not word.isupper()]


def synthesised(folder: Path) -> Corpus:
    """It is made at the first call, and cached in the folder."""
    return cached(folder / "synthetic.pickle", _synthesise, folder)


def _synthesise(folder: Path) -> Corpus:
    corpus, rng = Corpus(), np.random.default_rng(0)
    for speaker, take in (*_espeak_words(folder, rng), *_piper_words(folder, rng)):
        corpus.add(speaker, *take)
    corpus.talk["espeak"] = [_sentence(folder, rng) for _ in range(300)]
    return corpus


def _texts(folder: Path, language: str, names: int, words: int, rng: Generator) -> list[str]:
    pools = [*NAMES[language[:2]] * 4, *OTHER_NAMES[language[:2]].split(",")], dictionary(folder, language)
    counts = zip(pools, (names, words), strict=True)
    return [str(pool[index]) for pool, count in counts for index in rng.integers(len(pool), size=count)]


def _espeak_words(folder: Path, rng: Generator) -> Iterator[tuple[str, Take]]:
    for language in "en", "en-us", "fr", "fr", "de", "de":
        phones = phones_of(texts := _texts(folder, language, 220, 440, rng), language)
        for text in texts:
            variant, speed, pitch = rng.choice(VARIANTS), rng.uniform(140, 220), rng.uniform(40, 80)
            samples = espeak(text + rng.choice(["!", "."]), f"{language}+{variant}", speed, pitch)
            yield f"espeak {variant}", Take(samples, phones[text])


def _piper_words(folder: Path, rng: Generator) -> Iterator[tuple[str, Take]]:
    """Piper's voices are English, and say French and German with an accent."""
    onnxruntime.disable_telemetry_events()
    onnxruntime.set_seed(0)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    for path in sorted(folder.glob("piper/*.onnx")):
        model = onnxruntime.InferenceSession(path, options)
        about = json.loads(path.with_suffix(".onnx.json").read_text(encoding="utf-8"))
        for language in about["espeak"]["voice"], "fr", "de":
            texts, tokens = _texts(folder, language, 50, 70, rng), about["phoneme_id_map"]
            phones = phones_of(texts, language)
            for text, sounds in zip(texts, ipa_of(texts, language), strict=True):
                ids = [token for sound in f"^{sounds}!" if sound in tokens for token in tokens[sound] + tokens["_"]]
                given = {"input": [ids + tokens["$"]], "input_lengths": [len(ids) + 1], "scales": [0.667, 1, 0.8]}
                samples = trimmed(model.run(None, given)[0].ravel(), about["audio"]["sample_rate"])
                yield f"piper {about['dataset']}", Take(samples, phones[text])


def _sentence(folder: Path, rng: Generator) -> np.ndarray:
    language = str(rng.choice(list(NAMES)))
    text = " ".join(_texts(folder, language, 0, 6, rng))
    return espeak(text, f"{language}+{rng.choice(VARIANTS)}", rng.uniform(140, 200), rng.uniform(35, 60))
