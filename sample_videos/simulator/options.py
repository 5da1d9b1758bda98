"""The command-line options that choose the deck and the rooms."""

from pathlib import Path
from typing import Annotated

import typer

from referee.errors import InputError

from .decks import Deck, photographed_deck
from .drawn_deck import drawn_deck
from .rooms import photos_in

Cards = Annotated[Path | None, typer.Option(help="A folder of card photos with a labels.tsv.")]
Rooms = Annotated[Path | None, typer.Option(help="A folder of JPEG photos to put around the table.")]


def load_deck_and_rooms(cards: Path | None, rooms: Path | None) -> tuple[Deck, list[Path]]:
    try:
        return photographed_deck(cards) if cards else drawn_deck(), photos_in(rooms) if rooms else []
    except InputError as error:
        raise typer.BadParameter(str(error)) from error
