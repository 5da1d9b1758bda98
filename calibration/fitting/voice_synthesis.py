"""Have the neural synthesiser Kokoro say the names, for voice_speakers.

python -m calibration.fitting.voice_synthesis FOLDER

FOLDER is that of voice_corpus, with the model that docs/voice.md lists in `kokoro`.
"""

import json
import sys
from pathlib import Path

import numpy as np
import onnxruntime  # type: ignore[import-not-found, import-untyped, unused-ignore]

from referee.voice import NAMES
from referee.voice.spectrum import resampled

from .voice_speakers import keep, pronounced

KOKORO_RATE = 24000
#: So many people are made up from Kokoro's voices. Each says the five names of one language.
PEOPLE = 48
#: espeak-ng's name for each language, and the voices that lend it an accent. Kokoro has no German one.
ACCENTS = (("en-us", "a*"), ("fr", "ff*"), ("de", "[bf]*"), ("en", "b*"), ("fr", "[efi]*"), ("de", "[bi]*"))


def _model(path: Path) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(path, options)


def kokoro(folder: Path) -> None:
    """The first half of a style sets the voice, and the second its melody."""
    model, rng = _model(folder / "kokoro/model.onnx"), np.random.default_rng(0)
    tokens = json.loads((folder / "kokoro/tokenizer.json").read_text(encoding="utf-8"))["model"]["vocab"]

    def voice(pattern: str) -> np.ndarray:
        paths = sorted(folder.glob(f"kokoro/voices/{pattern}.bin"))
        return np.fromfile(paths[rng.integers(len(paths))], np.float32).reshape(-1, 1, 256)

    for person in range(PEOPLE):
        language, accent = ACCENTS[person % len(ACCENTS)]
        share = rng.uniform(0.4, 1)
        styles, names = share * voice(accent) + (1 - share) * voice("*"), NAMES[language[:2]]
        for name, sounds in zip(names, pronounced(names, language), strict=True):
            ids = [tokens[sound] for sound in sounds.replace("r", "ʁ") + "!" if sound in tokens]
            given = {"input_ids": [[0, *ids, 0]], "style": styles[len(ids)], "speed": [rng.uniform(1.0, 1.3)]}
            keep(folder, f"kokoro {person}", language, name, resampled(model.run(None, given)[0].ravel(), KOKORO_RATE))


if __name__ == "__main__":
    kokoro(Path(sys.argv[1]))
