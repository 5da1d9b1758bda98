"""Arguments and options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from referee.errors import InputError


class Language(StrEnum):
    EN = "en"
    FR = "fr"
    DE = "de"


VideoFile = Annotated[Path, typer.Argument(metavar="VIDEO", help="A recording of the table.", readable=False)]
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
AdviceLanguage = Annotated[
    Language, typer.Option(help="The language in which advice gives the names. Samples may use any words.")
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace files that already exist.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]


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
