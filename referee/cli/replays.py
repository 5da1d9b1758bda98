"""Commands that show what the referee saw."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from referee.errors import InputError
from referee.outputs import check_folder, check_output, write_output
from referee.players import parse_players
from referee.record import Record, check_video, read_record
from referee.rules import Settings, Variant, play
from referee.times import parse_time

from .options import AdviceLanguage, AsJson, Language, Overwrite, Players, ProfileFile, VideoFile, Voices, voice_files
from .output import complain, console, print_json, progress_bar

if TYPE_CHECKING:
    from referee.media import Video
    from referee.replay.excerpts import Excerpts

RecordFile = Annotated[
    Path | None,
    typer.Option("--record", metavar="FILE", help="Read this game record, in place of judging.", readable=False),
]
VariantOrRecords = Annotated[
    Variant | None,
    typer.Option(help="1, the default: always grab. 2: shout a direct answer. book: shout when a book is drawn."),
]
MP4_SUFFIXES = (".mp4", ".m4v", ".mov")
#: A video longer than this is not one round, so a dispute must say which it is about.
ONE_ROUND_S = 30
WHICH_ROUND = "Say which round, as in --round 3 or --at 1:23."


def dispute(
    video: VideoFile,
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
    language: AdviceLanguage = Language.EN,
    record: RecordFile = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Settle one round: write a sheet of the evidence (PNG) and the deciding moment in slow motion (MP4)."""
    from referee.media.timing import minutes
    from referee.replay.choosing import chapter_at, numbered
    from referee.replay.dispute import settle
    from referee.replay.story import Story

    if number and at is not None:
        raise InputError("--round and --at both choose the round. Give only one of them.")
    time = None if at is None else parse_time(at)
    name = f"round-{number or 1}" if time is None else f"at-{minutes(time).removesuffix('.0').replace(':', 'm')}s"
    sheet, clip = output / f"{name}.png", output / f"{name}.mp4"
    check_folder(output)
    if output.is_dir():
        _check_outputs([sheet, clip], overwrite, [video, record, profile])
    with _open(video, record) as opened:
        if time is not None and opened.duration and time > opened.duration:
            raise InputError(f"{video} ends at {minutes(opened.duration)}, before {at}. Give a time in the video.")
        counted = True
        if record:
            seen = _read(record, video, players, variant, voice)
        elif number is None and time is None and (opened.duration or 0) > ONE_ROUND_S:
            raise InputError(f"{video} is longer than one round. {WHICH_ROUND}")
        else:
            with progress_bar("Judging") as progress:
                excerpts = _excerpts(opened, players, profile, variant, voice, language, progress)
                seen, counted = (excerpts.through(number or 1), True) if time is None else excerpts.around(time)
        story = Story(play(seen.settings, seen.events), 1 / opened.frame_rate, opened.duration, counted)
        if number is None and time is None and len(story.chapters) > 1:
            raise InputError(f"{video} shows {len(story.chapters)} rounds. {WHICH_ROUND}")
        chapter = numbered(story.chapters, number or 1) if time is None else chapter_at(story.chapters, time)
        settled = settle(opened, seen, story, chapter, sheet, clip)
    warnings = _warn(seen, opened)
    if as_json:
        print_json(settled.report | {"sheet": str(sheet), "clip": str(clip), "warnings": warnings})
    else:
        console().print("\n".join([*settled.verdict, f"Wrote {sheet} and {clip}."]), soft_wrap=True)


def replay(
    video: VideoFile,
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
    language: AdviceLanguage = Language.EN,
    record: RecordFile = None,
    overwrite: Overwrite = False,
) -> None:
    """Write the footage with its sound, and with the figures, hands, cards, calls and scores drawn in."""
    from referee.media.cuts import Cut
    from referee.replay import choosing
    from referee.replay.film import write_replay
    from referee.replay.marks import Marks
    from referee.replay.story import Story, chapter_cuts
    from referee.replay.subtitles import webvtt

    numbers = None if rounds is None else choosing.parse_rounds(rounds)
    _check_outputs([output, subtitles] if subtitles else [output], overwrite, [video, record, profile])
    if output.suffix.lower() not in MP4_SUFFIXES:
        raise InputError(f"A replay is an MP4 file, but {output} is not named as one. End the name with .mp4.")
    with _open(video, record) as opened:
        if record:
            seen = _read(record, video, players, variant, voice)
        else:
            with progress_bar("Judging") as progress:
                seen = _excerpts(opened, players, profile, variant, voice, language, progress).whole()
        story = Story(play(seen.settings, seen.events), 1 / opened.frame_rate, opened.duration)
        chapters = [choosing.numbered(story.chapters, number) for number in numbers] if numbers else story.chapters
        chapters = choosing.closest(chapters, closest) if closest else chapters
        if late := [c for c in chapters if opened.duration and c.played.revealed_at >= opened.duration]:
            problem = f"{video} ends before {story.title(late[0].played).lower()} of the record."
            if numbers or closest:
                raise InputError(f"{problem} Check that the record belongs to this video, or choose earlier rounds.")
            complain(problem)
        cuts = chapter_cuts(chapters, again_slowly=bool(closest)) if numbers or closest else [Cut()]
        with progress_bar("Drawing") as progress:
            write_replay(output, opened, story, Marks(seen, opened.size_wh), cuts, progress)
    if subtitles:
        write_output(subtitles, webvtt(story, cuts).encode())
    _warn(seen, opened)
    console().print(f"Wrote {output} and {subtitles}." if subtitles else f"Wrote {output}.", soft_wrap=True)


def _check_outputs(outputs: list[Path], overwrite: bool, inputs: list[Path | None]) -> None:
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise InputError(f"{outputs[0]} is asked for twice. Give each file a name of its own.")
    for path in outputs:
        for source in inputs:
            check_output(path, True, source)
        check_output(path, overwrite)


def _open(video: Path, record: Path | None) -> "Video":
    from referee.media import Video
    from referee.videos import open_video

    return open_video(record, read_record(record), [video]) if record else Video(video)


def _read(path: Path, video: Path, players: str | None, variant: Variant | None, voice: list[str] | None) -> Record:
    record = read_record(path)
    check_video(video, record)
    settings, unused = record.settings, []
    given = {} if players is None else parse_players(players)
    seats = {name: hour for name, hour in given.items() if hour is not None and name in settings.players}
    if given and set(given) != set(settings.players):
        unused.append(f"--players renames nobody: the record's players are {', '.join(settings.players)}.")
    if variant not in (None, settings.variant):
        unused.append(f"--variant is not used: the record is of variant {settings.variant}.")
    if voice:
        unused.append("--voice is not used: the record holds the shouts already.")
    return replace(record, seats={**seats, **record.seats}, warnings=(*record.warnings, *unused))


def _excerpts(
    video: "Video",
    players: str | None,
    profile: Path | None,
    variant: Variant | None,
    voice: list[str] | None,
    language: Language,
    progress: Callable[[float, float | None], None],
) -> "Excerpts":
    from referee.profile import Profile, read_profile
    from referee.replay.excerpts import Excerpts

    table = read_profile(profile) if profile else Profile()
    table = table if players is None else replace(table, players=parse_players(players))
    settings = Settings(tuple(table.players), variant or Variant.ONE)
    return Excerpts(video, table.with_voices(voice_files(voice)), settings, progress, language)


def _warn(record: Record, video: "Video") -> list[str]:
    warnings = list(dict.fromkeys([*record.warnings, *video.warnings]))
    for warning in warnings:
        complain(warning)
    return warnings
