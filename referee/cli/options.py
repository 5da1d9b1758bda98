"""Arguments and options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from referee.errors import InputError
from referee.parsing.players import parse_scores, parse_waits


class Language(StrEnum):
    EN = "en"
    FR = "fr"
    DE = "de"


VideoFile = Annotated[Path, typer.Argument(metavar="VIDEO", help="A recording of the table.", readable=False)]
VideoFiles = Annotated[
    list[Path],
    typer.Argument(metavar="VIDEO...", help="A recording of the table, or its chapters.", readable=False),
]
From = Annotated[str | None, typer.Option("--from", metavar="TIME", help="Judge from here: 83, 1:23 or 1m23s.")]
To = Annotated[str | None, typer.Option("--to", metavar="TIME", help="Judge up to here.")]
SlowMotion = Annotated[
    list[str] | None,
    typer.Option(
        metavar="TIMES[@FROM-TO]",
        help="How many times slower than life the video plays: 4, or 8@0:03-0:41 for a part, as a player times it. "
        "1 says that it is not slowed. Android's tag is read without this.",
    ),
]
RecordFile = Annotated[Path, typer.Argument(metavar="RECORD", help="A game record.", readable=False)]
Players = Annotated[
    str | None,
    typer.Option(
        metavar='"Ana@6,Ben@12"',
        help="Each player's clock position around the figures, as seen in the picture; 12 is up. "
        "The first one flips first. Without it, players are found and named by position.",
    ),
]
ProfileFile = Annotated[
    Path | None,
    typer.Option("--profile", metavar="FILE", help="A table profile saved by calibrate.", readable=False),
]
Voices = Annotated[
    list[str] | None,
    typer.Option(
        "--voice",
        metavar="NAME=FILE",
        help="A sound file of that player saying the five names with pauses, in any words, in the order ghost, bottle, "
        "mouse, book, chair. Give it once for each player.",
    ),
]
KeepVoices = Annotated[
    bool,
    typer.Option("--keep-voices", help="Keep a few of each player's shouts in the profile, for later games to know."),
]
AdviceLanguage = Annotated[
    Language, typer.Option(help="The language in which advice gives the names. Samples may use any words.")
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace files that already exist.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
Microphone = Annotated[
    str | None, typer.Option(metavar="NAME", help="For shouts: part of its name. The system's own if left out.")
]
RULES, PAGE = "House rules", "Page"


def option(panel: str, help: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel=panel, **more)


OneTry = Annotated[bool, option(RULES, "Forbid second tries in variant 1.", "--one-try")]
Cards = Annotated[int | None, option(RULES, "Cards in the game; 60 if left out.", metavar="N")]
Scores = Annotated[str | None, option(RULES, "Cards already won.", metavar='"Ana=3,Ben=1"')]
NoPenalties = Annotated[list[str] | None, option(RULES, "A player who never pays.", metavar="NAME")]
Waits = Annotated[
    list[str] | None,
    option(RULES, "Seconds after the flip before which that player may not answer.", "--wait", metavar="NAME=SECONDS"),
]
CloseAfter = Annotated[
    float | None, option(RULES, "How long after the right answer a fault counts; 0.5.", metavar="SECONDS")
]
Port = Annotated[int | None, option(PAGE, "The port of the page; 0 for any.", min=0, max=65535)]
NoBrowser = Annotated[bool, option(PAGE, "Only print the page's address.", "--no-browser")]
Phones = Annotated[bool, option(PAGE, "Let phones on this network join by a QR code.", "--phones")]
PhonesAt = Annotated[str | None, option(PAGE, "As --phones, at this address of the computer.", metavar="ADDRESS")]


def house_rules(
    one_try: bool,
    cards: int | None,
    scores: str | None,
    no_penalties: list[str] | None,
    close_after: float | None,
    waits: list[str] | None,
) -> dict[str, Any]:
    """Those that were given, as keyword arguments of `Settings` and of `judge`."""
    asked = {
        "one_try": one_try or None,
        "deck_size": cards,
        "starting_scores": parse_scores(scores) if scores else None,
        "exempt": no_penalties or None,
        "close_after": close_after,
        "waits": parse_waits(waits) if waits else None,
    }
    return {name: value for name, value in asked.items() if value is not None}


def voice_files(options: list[str] | None) -> dict[str, Path]:
    files = {}
    for option in options or []:
        name, _, file = option.partition("=")
        if not name.strip() or not file:
            raise InputError(f"{option!r} is not a player's voice sample. Write it as in --voice Ana=ana.wav.")
        if name in files:
            raise InputError(f"{name} is given two voice samples. Give each player one.")
        files[name] = Path(file).expanduser() if file.startswith("~/") else Path(file)
    return files
