"""python -m sample_videos.grafts CUTOUTS FOLDER --seed 1 --rounds 50 [--cards PHOTOS] [--rooms PHOTOS]"""

from pathlib import Path
from typing import Annotated

import cv2
import typer

from sample_videos.simulator.decks import photographed_deck
from sample_videos.simulator.drawn_deck import drawn_deck
from sample_videos.simulator.rooms import photos_in

from .grafting import graft


def main(
    cutouts: Annotated[Path, typer.Argument(help="A folder of cut-out pick-ups, which take turns.")],
    folder: Annotated[Path, typer.Argument(help="Where each round's video and truth go.")],
    seed: Annotated[int, typer.Option(min=0, help="The first round's seed; the others count up from it.")] = 1,
    rounds: Annotated[int, typer.Option(min=1)] = 1,
    cards: Annotated[Path | None, typer.Option(help="A folder of card photos with a labels.tsv.")] = None,
    rooms: Annotated[Path | None, typer.Option(help="A folder of JPEG photos to put around the table.")] = None,
) -> None:
    """Film single rounds with real arms, each with its truth. A round whose truth is already there is skipped."""
    deck, photos = photographed_deck(cards) if cards else drawn_deck(), photos_in(rooms) if rooms else []
    arms = sorted(cutouts.glob("*.npz"))
    folder.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(1)
    for one in range(seed, seed + rounds):
        arm, rival = arms[one % len(arms)], arms[one // len(arms) % len(arms)]
        if not (path := folder / f"{arm.stem}-{one}.mp4").with_suffix(".json").exists():
            graft(path, one, [arm, rival], deck, photos)
        print(path, flush=True)


typer.run(main)
