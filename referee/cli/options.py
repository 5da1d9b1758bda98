"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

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
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace files that already exist.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
