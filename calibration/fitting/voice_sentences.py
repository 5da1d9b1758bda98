"""Cut the sentences of speechocean762 into words, for voice_speakers. Half of its 250 readers are children.

python -m calibration.fitting.voice_sentences FOLDER

FOLDER is that of voice_corpus. PocketSphinx finds where each word lies.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from pocketsphinx import Decoder  # type: ignore[import-not-found, import-untyped, unused-ignore]

from referee.voice.spectrum import resampled

from .voice_speakers import NAMED, keep

#: The sentences' rate, and their samples in one of PocketSphinx's frames.
SENTENCE_RATE, FRAME = 16000, 160
#: So many sentences of each reader are cut, and any that holds a name.
SENTENCES = 8
#: A word that is over sooner was swallowed by its neighbours.
SHORTEST_FRAMES = 26
#: Digits stand for the names in the trials, so they are left out.
DIGITS = {"zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"}


def words(decoder: Decoder, path: Path, text: str) -> Iterator[tuple[str, np.ndarray]]:
    samples = np.frombuffer(path.read_bytes()[44:], "<i2")
    decoder.set_align_text(text)
    decoder.start_utt()
    decoder.process_raw(samples.tobytes(), full_utt=True)
    decoder.end_utt()
    for found in decoder.seg() or ():
        word = re.sub(r"\(\d\)", "", found.word)
        if word.isalpha() and found.end_frame - found.start_frame >= SHORTEST_FRAMES:
            own = samples[max(found.start_frame - 1, 0) * FRAME : (found.end_frame + 2) * FRAME]
            fade = np.minimum(np.arange(len(own)) / (2 * FRAME), 1)
            yield word, resampled((own * fade * fade[::-1] / (1 << 15)).astype(np.float32), SENTENCE_RATE)


def main(folder: Path) -> None:
    decoder, counts = Decoder(lm=None, bestpath=False, loglevel="FATAL"), Counter[str]()
    for line in (line for path in sorted(folder.glob("ocean/*/text")) for line in path.read_text().splitlines()):
        number, *said = line.lower().split()
        if DIGITS & set(said) or not all(map(decoder.lookup_word, said)):
            continue
        counts[reader := number[1:5]] += 1
        if counts[reader] <= SENTENCES or set(NAMED) & set(said):
            for word, samples in words(decoder, folder / f"ocean/WAVE/SPEAKER{reader}/{number}.WAV", " ".join(said)):
                keep(folder, f"ocean {reader}", "en-us", word, samples)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
