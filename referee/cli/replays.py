"""The commands that write a dispute's evidence or an annotated replay."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from referee.app.tasks import Progress

from . import options
from .output import print_json, print_line, print_warnings, progress_bar

SavedRecord = Annotated[Path | None, options.file_option("Use this game record instead of judging.", "--record")]
CaptionLanguage = Annotated[options.Language, typer.Option(help="The language of the captions and the verdict.")]


def dispute(
    videos: options.VideoFiles,
    output: Annotated[
        Path, options.file_option("The folder for the sheet and the clip.", "--output", "-o", metavar="DIR")
    ],
    number: options.RoundNumber = None,
    at: options.RoundTime = None,
    players: options.Players = None,
    profile: options.ProfileFile = None,
    variant: options.OptionalVariant = None,
    voice: options.Voices = None,
    slow_motion: options.SlowMotion = None,
    language: CaptionLanguage = options.Language.EN,
    record: SavedRecord = None,
    overwrite: options.Overwrite = False,
    as_json: options.AsJson = False,
) -> None:
    """Settle one round: write a sheet of the evidence (PNG) and the deciding moment in slow motion (MP4)."""
    from referee.app.sharing.filmed_game import FilmedGame

    voices = options.voice_files(voice)
    game = FilmedGame(videos, record, players, profile, variant, voices, slow_motion or None, language)
    with progress_bar("Judging") as progress:
        settled = game.dispute(output, number, at, overwrite, progress)
    print_warnings(settled.warnings)
    if as_json:
        files = {"sheet": str(settled.sheet), "clip": str(settled.clip)}
        print_json(settled.report | files | {"verdict": settled.verdict, "warnings": settled.warnings})
    else:
        print_line("\n".join([*settled.verdict, f"Wrote {settled.sheet} and {settled.clip}."]))


def replay(
    videos: options.VideoFiles,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.mp4", help="The video to write.")],
    rounds: Annotated[str | None, typer.Option(metavar="2,5-7", help="Show only these rounds.")] = None,
    closest: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Show the N closest finishes, each again in slow motion.")
    ] = None,
    subtitles: Annotated[Path | None, typer.Option(metavar="FILE.vtt", help="Also write WebVTT subtitles.")] = None,
    players: options.Players = None,
    profile: options.ProfileFile = None,
    variant: options.OptionalVariant = None,
    voice: options.Voices = None,
    slow_motion: options.SlowMotion = None,
    language: CaptionLanguage = options.Language.EN,
    record: SavedRecord = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Write a copy of the video with the figures, hands, cards, calls and scores drawn on it."""
    from referee.app.sharing.filmed_game import FilmedGame

    def next_bar(doing: str) -> Progress:
        bars.close()
        return bars.enter_context(progress_bar(doing))

    voices = options.voice_files(voice)
    game = FilmedGame(videos, record, players, profile, variant, voices, slow_motion or None, language)
    with ExitStack() as bars:
        warnings = game.replay(output, rounds, closest, subtitles, overwrite, next_bar)
    print_warnings(warnings)
    print_line(f"Wrote {output} and {subtitles}." if subtitles else f"Wrote {output}.")
