"""python -m sample_videos.simulator FOLDER --seed 1 --games 5 [--hard] [--cards PHOTOS]"""

from pathlib import Path
from typing import Annotated

import typer

from referee.errors import InputError

from .decks import photographed_deck
from .drawn_deck import drawn_deck
from .filming import simulate


def main(
    folder: Annotated[Path, typer.Argument(help="Where each game's video and truth go.")],
    seed: Annotated[int, typer.Option(min=0, help="The first game's seed; the others count up from it.")] = 1,
    games: Annotated[int, typer.Option(min=1)] = 1,
    rounds: Annotated[int, typer.Option(min=1, max=30)] = 8,
    hard: Annotated[
        bool, typer.Option(help="Any table, light, camera, crowd and situation, not just easy ones.")
    ] = False,
    cards: Annotated[Path | None, typer.Option(help="A folder of card photos with a labels.tsv.")] = None,
) -> None:
    """Render games of variant 1, each with its truth."""
    try:
        deck = photographed_deck(cards) if cards else drawn_deck()
    except InputError as error:
        raise typer.BadParameter(str(error)) from error
    folder.mkdir(parents=True, exist_ok=True)
    for game in range(seed, seed + games):
        path = folder / f"{'hard' if hard else 'easy'}-{game}.mp4"
        simulate(path, game, deck, rounds, hard)
        print(path, flush=True)


typer.run(main)
