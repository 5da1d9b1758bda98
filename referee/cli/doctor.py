"""The command that checks this computer."""

from dataclasses import asdict
from typing import Annotated

import typer
from rich.table import Table
from rich.text import Text

from referee.app.doctor import Finding, Health, examine
from referee.app.sample import SAMPLE

from .options import AsJson
from .output import console, print_json

STYLES = {Health.OK: "green", Health.LIMITED: "yellow", Health.FAILED: "bold red"}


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
    findings = []
    for finding in examine(SAMPLE, camera, microphone):
        findings.append(finding)
        if not as_json:
            console().print(_row(finding))
    failed = any(finding.status is Health.FAILED for finding in findings)
    if as_json:
        print_json([asdict(finding) for finding in findings])
    elif failed:
        console().print("The referee cannot work until that is mended.", style="bold")
    elif limited := [finding.check.lower() for finding in findings if finding.status is Health.LIMITED]:
        console().print(f"Recordings can be judged. Still to see to: {', '.join(limited)}.", style="bold")
    else:
        console().print("All is well. Start a game with: referee live", style="bold")
    raise typer.Exit(int(failed))


def _row(finding: Finding) -> Table:
    row = Table.grid()
    row.add_column(width=9, style=STYLES[finding.status])
    row.add_column(width=13)
    row.add_column(overflow="fold")
    row.add_row(*map(Text, (finding.status, finding.check, finding.detail)))
    return row
