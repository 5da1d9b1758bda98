"""python -m sample_videos.grafts CUTOUTS FOLDER --seed 1 --rounds 50 [--cards PHOTOS] [--rooms PHOTOS]"""

from pathlib import Path
from typing import Annotated

import cv2
import typer

from sample_videos.simulator.options import Cards, Rooms, load_deck_and_rooms

from .grafting import graft


def main(
    cutouts: Annotated[Path, typer.Argument(help="A folder of cut-out pick-ups, which are used in turn.")],
    folder: Annotated[Path, typer.Argument(help="Where each round's video and truth go.")],
    seed: Annotated[int, typer.Option(min=0, help="The first round's seed; the others count up from it.")] = 1,
    rounds: Annotated[int, typer.Option(min=1)] = 1,
    cards: Cards = None,
    rooms: Rooms = None,
) -> None:
    """Render single rounds with real arms, each with its truth. A round whose truth is already there is skipped."""
    deck, photos = load_deck_and_rooms(cards, rooms)
    if not (arms := sorted(cutouts.glob("*.npz"))):
        raise typer.BadParameter(f"{cutouts} has no .npz file. Give a folder that sample_videos.grafts.cutting wrote.")
    folder.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(1)
    for one in range(seed, seed + rounds):
        arm, rival = arms[one % len(arms)], arms[one // len(arms) % len(arms)]
        if not (path := folder / f"{arm.stem}-{one}.mp4").with_suffix(".json").exists():
            graft(path, one, [arm, rival], deck, photos)
        print(path, flush=True)


typer.run(main)
