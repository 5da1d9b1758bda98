"""The command that checks this computer."""

from dataclasses import asdict
from typing import Annotated

import typer
from rich.table import Table
from rich.text import Text

from referee.app.doctor import CheckResult, CheckStatus, run_checks
from referee.app.sample import SAMPLE

from .options import AsJson
from .output import console, print_json

STYLES = {CheckStatus.OK: "green", CheckStatus.LIMITED: "yellow", CheckStatus.FAILED: "bold red"}


def doctor(
    camera: Annotated[
        str, typer.Option(metavar="INDEX|URL", help="A camera's number or name, or a phone's stream.")
    ] = "0",
    microphone: Annotated[
        str | None, typer.Option(metavar="NAME", help="Part of its name. The system's own if left out.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check the libraries, the hand model, the camera, the microphone and this computer's speed."""
    results = []
    for result in run_checks(SAMPLE, camera, microphone):
        results.append(result)
        if not as_json:
            console().print(_row(result))
    failed = any(result.status is CheckStatus.FAILED for result in results)
    if as_json:
        print_json([asdict(result) for result in results])
    elif failed:
        console().print("The referee cannot work until that is fixed.", style="bold")
    elif limited := [result.check.lower() for result in results if result.status is CheckStatus.LIMITED]:
        console().print(f"Recordings can be judged. Still to fix: {', '.join(limited)}.", style="bold")
    else:
        console().print("All is well. Start a game with: referee app", style="bold")
    raise typer.Exit(int(failed))


def _row(result: CheckResult) -> Table:
    row = Table.grid()
    row.add_column(width=9, style=STYLES[result.status])
    row.add_column(width=13)
    row.add_column(overflow="fold")
    row.add_row(*map(Text, (result.status, result.check, result.detail)))
    return row
