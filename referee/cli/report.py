"""The command that packs a wrong call."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from referee.errors import InputError
from referee.record import Record, read_record
from referee.rules import Correction, Game, Round, Variant, play
from referee.rules.finding import choose_round
from referee.storage.outputs import check_output, write_output

from .options import Overwrite, ProfileFile, RecordFile, Voices, voice_files
from .output import complain, console


def report(
    record: RecordFile,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.zip", help="The report to write.", readable=False)
    ],
    number: Annotated[
        int | None, typer.Option("--round", metavar="N", help="The round. Without it, the one corrected last.")
    ] = None,
    at: Annotated[str | None, typer.Option(metavar="1:23", help="A time in the round, which may be void.")] = None,
    note: Annotated[str, typer.Option(metavar="TEXT", help="What went wrong, in your words.")] = "",
    video: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The video, if the record cannot find it.", readable=False)
    ] = None,
    profile: ProfileFile = None,
    sound: Annotated[
        bool | None,
        typer.Option(help="Add the sound and the players' voice samples. A game with shouts has its sound anyway."),
    ] = None,
    voice: Voices = None,
    overwrite: Overwrite = False,
) -> None:
    """Pack the seconds around a wrong call, your correction and the versions into one file. Nothing is sent."""
    from referee.app.feedback import holds_sound, pack_report
    from referee.parsing.times import parse_time
    from referee.pipeline.profile import Profile, read_profile
    from referee.pipeline.videos import open_video

    if number is not None and at is not None:
        raise InputError("--round and --at both choose a round. Give one of them.")
    if voice and not sound:
        raise InputError("Voice samples are packed only with the sound. Add --sound, or leave out --voice.")
    saved = read_record(record)
    for warning in saved.warnings:
        complain(warning)
    table = read_profile(profile) if profile else None
    if voice:
        table = replace(table or Profile(), players=dict.fromkeys(saved.settings.players))
        table = table.with_voices(voice_files(voice))
    played = _chosen(saved, play(saved.settings, saved.events), number, None if at is None else parse_time(at))
    with open_video(record, saved, [video] if video else []) as opened:
        for source in (record, *opened.paths):
            check_output(output, overwrite, source)
        write_output(output, pack_report(saved, played, opened, note, table, sound))
        heard = opened.has_sound and holds_sound(saved, sound)
    which = f"round {played.number}" if played.number else f"the void round at {played.revealed_at:.1f} s"
    console().print(
        f"Wrote {output} ({output.stat().st_size / 1e6:.1f} MB), on {which}. Nothing was sent. It holds:\n"
        "  clip.mp4      the seconds around that round: the whole picture, with anybody in it, and "
        f"{'all that was said' if heard else 'no sound'}\n"
        "  record.jsonl  the players' names and seats, what the camera saw in those seconds, and the corrections\n"
        "  report.json   the camera's call, the right one, your note, the kind of system and the software's versions\n"
        + (f"  profile.json  your table profile, with{'' if sound else 'out'} the players' voices\n" if table else "")
        + f"It is an ordinary ZIP file, with no paths of this computer in it. Watch it first: referee review {output}",
        soft_wrap=True,
    )
    if saved.settings.variant is not Variant.ONE and not (sound and table and table.voiced):
        complain("A shout can be judged again only with --sound and the voices, from --profile or --voice.")


def _chosen(record: Record, game: Game, number: int | None, at: float | None) -> Round:
    if (number, at) != (None, None):
        return choose_round(game, number, at)
    for correction in (event for event in reversed(record.events) if isinstance(event, Correction)):
        for played in game.every_round:
            if correction in played.corrections:
                return played
    raise InputError("No round is corrected, so there is no wrong call to report. Correct it with `referee review`.")
