"""Arguments and options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from referee.errors import InputError
from referee.parsing.players import parse_scores, parse_waits
from referee.rules import Variant

#: The titles of groups of options in --help.
RULES, PAGE = "House rules", "Page"
VARIANTS = "1: always grab. 2: shout a direct answer. book: shout when a book is drawn."


class Language(StrEnum):
    EN = "en"
    FR = "fr"
    DE = "de"


def option(panel: str, help: str, *names: str, **more: Any) -> Any:
    """Declare an option in one of the groups of --help."""
    return typer.Option(*names, help=help, rich_help_panel=panel, **more)


def file_option(help: str, *names: str, metavar: str = "FILE") -> Any:
    """Declare a path option. Typer does not check the file, since our own errors also give the remedy."""
    return typer.Option(*names, metavar=metavar, help=help, readable=False)


def file_argument(metavar: str, help: str) -> Any:
    return typer.Argument(metavar=metavar, help=help, readable=False)


Camera = Annotated[
    str | None,
    typer.Option(metavar="INDEX|URL|FILE|phone", help="A camera's number or name, a stream or a video. Default: 0."),
]
VideoFiles = Annotated[list[Path], file_argument("VIDEO...", "A video of the table, or its chapters.")]
From = Annotated[str | None, typer.Option("--from", metavar="TIME", help="Judge from here: 83, 1:23 or 1m23s.")]
To = Annotated[str | None, typer.Option("--to", metavar="TIME", help="Judge up to here.")]
SlowMotion = Annotated[
    list[str] | None,
    typer.Option(
        metavar="TIMES[@FROM-TO]",
        help="How many times slower than life the video plays: 4, or 8@0:03-0:41 for a part, in playback time. "
        "1 means normal speed. Android's slow-motion tag is read automatically.",
    ),
]
RecordFile = Annotated[Path, file_argument("RECORD", "A game record, from judge --record or typed by hand.")]
RoundNumber = Annotated[int | None, typer.Option("--round", metavar="N", help="The round's number, from 1.")]
RoundTime = Annotated[str | None, typer.Option(metavar="TIME", help="A time in the round: 83, 1:23 or 1m23s.")]
Players = Annotated[
    str | None,
    typer.Option(
        metavar='"Ana@6,Ben@12"',
        help="Each player's clock position around the figures, as seen in the picture; 12 is up. "
        "The first one flips first. Without it, players are found and named by position.",
    ),
]
ProfileFile = Annotated[Path | None, file_option("A table profile saved by calibrate.", "--profile")]
Voices = Annotated[
    list[str] | None,
    typer.Option(
        "--voice",
        metavar="NAME=FILE",
        help="A sound file of that player saying the five names with pauses, in any words, in the order ghost, bottle, "
        "mouse, book, chair. Give it once for each player.",
    ),
]
KeepVoices = Annotated[bool, typer.Option("--keep-voices", help="Save some shouts in the profile, for later games.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace files that already exist.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
Microphone = Annotated[
    str | None, typer.Option(metavar="NAME", help="Part of the microphone's name. Default: the system's.")
]
OptionalVariant = Annotated[Variant | None, option(RULES, f"{VARIANTS} Default: 1.")]
OneTry = Annotated[bool, option(RULES, "Forbid second tries in variant 1.", "--one-try")]
Cards = Annotated[int | None, option(RULES, "The number of cards in the game. Default: 60.", metavar="N")]
Scores = Annotated[str | None, option(RULES, "Cards that players hold at the start.", metavar='"Ana=3,Ben=1"')]
NoPenalties = Annotated[list[str] | None, option(RULES, "A player who pays no card for a fault.", metavar="NAME")]
Waits = Annotated[
    list[str] | None,
    option(RULES, "Seconds after the flip before which that player may not answer.", "--wait", metavar="NAME=SECONDS"),
]
CloseAfter = Annotated[
    float | None, option(RULES, "How long after the right answer a fault counts. Default: 0.5.", metavar="SECONDS")
]
Port = Annotated[int | None, option(PAGE, "The page's port. 0 picks a free one.", min=0, max=65535)]
NoBrowser = Annotated[bool, option(PAGE, "Print the page's address without opening it.", "--no-browser")]
Phones = Annotated[bool, option(PAGE, "Let phones on this network join by a QR code.", "--phones")]
PhonesAt = Annotated[str | None, option(PAGE, "Like --phones, on this address of the computer.", metavar="ADDRESS")]


def house_rules(
    one_try: bool,
    cards: int | None,
    scores: str | None,
    no_penalties: list[str] | None,
    close_after: float | None,
    waits: list[str] | None,
) -> dict[str, Any]:
    """Return the rules that were given, as keyword arguments for `Settings` or `judge`."""
    given = {
        "one_try": one_try or None,
        "deck_size": cards,
        "starting_scores": parse_scores(scores) if scores else None,
        "exempt": no_penalties or None,
        "close_after": close_after,
        "waits": parse_waits(waits) if waits else None,
    }
    return {name: value for name, value in given.items() if value is not None}


def voice_files(options: list[str] | None) -> dict[str, Path]:
    """Parse the --voice options into a map from player to file."""
    files = {}
    for option in options or []:
        name, _, file = option.partition("=")
        if not name.strip() or not file:
            raise InputError(f"{option!r} is not a player's voice sample. Write it as in --voice Ana=ana.wav.")
        if name in files:
            raise InputError(f"{name} is given two voice samples. Give each player one.")
        files[name] = Path(file).expanduser() if file.startswith("~/") else Path(file)
    return files
