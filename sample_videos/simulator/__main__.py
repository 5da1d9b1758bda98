"""python -m sample_videos.simulator FOLDER --seed 1 --games 5 [--hard] [--lively] [--cards PHOTOS] [--rooms PHOTOS]"""

from pathlib import Path
from typing import Annotated, Any

import cv2
import typer

from .filming import simulate
from .options import Cards, Rooms, load_deck_and_rooms


def main(
    folder: Annotated[Path, typer.Argument(help="Where each game's video and truth go.")],
    seed: Annotated[int, typer.Option(min=0, help="The first game's seed; the others count up from it.")] = 1,
    games: Annotated[int, typer.Option(min=1)] = 1,
    rounds: Annotated[int, typer.Option(min=1, max=60)] = 8,
    hard: Annotated[
        bool, typer.Option(help="Any table, light, camera, crowd and situation, not just easy ones.")
    ] = False,
    lively: Annotated[bool, typer.Option(help="Players with the habits of a real, untidy game.")] = False,
    cards: Cards = None,
    rooms: Rooms = None,
    rate: Annotated[int | None, typer.Option(min=1, max=240, help="Frames a second, whatever the seed.")] = None,
    height: Annotated[int | None, typer.Option(min=64, max=2160, help="The picture's shorter side in pixels.")] = None,
    hurry: Annotated[bool, typer.Option(help="Encode with less effort, into larger files.")] = False,
) -> None:
    """Render games of variant 1, each with its truth. A game whose truth is already there is skipped."""
    deck, photos = load_deck_and_rooms(cards, rooms)
    folder.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(1)  # On pictures this small, threads cost more than they save.
    kind = "-".join(["hard"] * hard + ["lively"] * lively) or "easy"
    options: dict[str, Any] = {"preset": "ultrafast"} if hurry else {}
    if rate:
        options["rate"] = rate
    for game in range(seed, seed + games):
        path = folder / f"{kind}-{game}.mp4"
        if not path.with_suffix(".json").exists():
            simulate(path, game, deck, rounds, hard, lively=lively, rooms=photos, height=height, **options)
        print(path, flush=True)


typer.run(main)
