"""Commands that show what the referee saw."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from referee.rules import Variant

from .options import AsJson, Language, Overwrite, Players, ProfileFile, SlowMotion, VideoFiles, Voices, voice_files
from .output import complain, console, print_json, progress_bar

SavedRecord = Annotated[
    Path | None,
    typer.Option("--record", metavar="FILE", help="Read this game record, in place of judging.", readable=False),
]
VariantOrRecords = Annotated[
    Variant | None,
    typer.Option(help="1, the default: always grab. 2: shout a direct answer. book: shout when a book is drawn."),
]
WordsLanguage = Annotated[Language, typer.Option(help="The language of the words that are drawn and printed.")]


def dispute(
    videos: VideoFiles,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the sheet and the clip.")
    ],
    number: Annotated[int | None, typer.Option("--round", metavar="N", min=1, help="The round, from 1.")] = None,
    at: Annotated[
        str | None, typer.Option(metavar="TIME", help="A time in the round: 83, 1:23, 0:01:23.5 or 1m23s.")
    ] = None,
    players: Players = None,
    profile: ProfileFile = None,
    variant: VariantOrRecords = None,
    voice: Voices = None,
    slow_motion: SlowMotion = None,
    language: WordsLanguage = Language.EN,
    record: SavedRecord = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Settle one round: write a sheet of the evidence (PNG) and the deciding moment in slow motion (MP4)."""
    from referee.app.sharing.filmed_game import FilmedGame

    game = FilmedGame(videos, record, players, profile, variant, voice_files(voice), slow_motion or None, language)
    with progress_bar("Judging") as progress:
        settled, warnings = game.dispute(output, number, at, overwrite, progress)
    for warning in warnings:
        complain(warning)
    if as_json:
        files = {"sheet": str(settled.sheet), "clip": str(settled.clip)}
        print_json(settled.report | files | {"verdict": settled.verdict, "warnings": warnings})
    else:
        console().print("\n".join([*settled.verdict, f"Wrote {settled.sheet} and {settled.clip}."]), soft_wrap=True)


def replay(
    videos: VideoFiles,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.mp4", help="The video to write.")],
    rounds: Annotated[str | None, typer.Option(metavar="2,5-7", help="Show only these rounds.")] = None,
    closest: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Show the N closest finishes, each again in slow motion.")
    ] = None,
    subtitles: Annotated[Path | None, typer.Option(metavar="FILE.vtt", help="Also write WebVTT subtitles.")] = None,
    players: Players = None,
    profile: ProfileFile = None,
    variant: VariantOrRecords = None,
    voice: Voices = None,
    slow_motion: SlowMotion = None,
    language: WordsLanguage = Language.EN,
    record: SavedRecord = None,
    overwrite: Overwrite = False,
) -> None:
    """Write the footage with its sound, and with the figures, hands, cards, calls and scores drawn in."""
    from referee.app.sharing.filmed_game import FilmedGame
    from referee.replay.video.writer import Progress

    def next_bar(doing: str) -> Progress:
        bars.close()
        return bars.enter_context(progress_bar(doing))

    game = FilmedGame(videos, record, players, profile, variant, voice_files(voice), slow_motion or None, language)
    with ExitStack() as bars:
        warnings = game.replay(output, rounds, closest, subtitles, overwrite, next_bar)
    for warning in warnings:
        complain(warning)
    console().print(f"Wrote {output} and {subtitles}." if subtitles else f"Wrote {output}.", soft_wrap=True)
