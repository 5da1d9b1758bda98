"""python -m calibration.training.listener FOLDER"""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from referee.voice.model import MODELS

from .network import export
from .objectives import VoiceObjective, WordObjective
from .scenes import Scenes
from .train import train_branch

#: This many embeddings of pronunciations, and of samples, are shipped to stand for any word at all.
COHORT = 600


def save(word: WordObjective, voice: VoiceObjective, scenes: Scenes) -> None:
    export(voice.branch, MODELS / "voice.onnx", ["onsets", "first", "second", "voice"])
    export(word.branch, MODELS / "word.onnx", ["word"])
    pronunciations, samples = word.cohorts(scenes, COHORT)
    np.savez(
        MODELS / "words.npz",
        phones=word.phones.detach().half(),
        pronunciations=pronunciations.half(),
        samples=samples.half(),
    )


def main(
    folder: Annotated[Path, typer.Argument(help="The recordings that docs/model-card.md lists, and the checkpoints.")],
    word_steps: int = 8000,
    voice_steps: int = 6800,
) -> None:
    """Train the network's two branches side by side, and export them. It needs espeak-ng. A stopped run resumes."""
    scenes = Scenes(folder)  # Fills the folder's caches before both processes need them.
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        word, voice = pool.map(train_branch, ("word", "voice"), [folder] * 2, (word_steps, voice_steps))
    save(word, voice, scenes)


if __name__ == "__main__":
    typer.run(main)
