"""Commands that change a game's record."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from referee.errors import InputError
from referee.parsing.times import parse_time
from referee.record import Record, read_record, round_report
from referee.rules import Correction, Game, Round, Variant, play
from referee.rules.lookup import choose_round
from referee.storage.outputs import check_output, write_output

from .options import AsJson, Overwrite, ProfileFile, RecordFile, Voices, voice_files
from .output import complain, console, print_game, print_json, progress_bar


def rename(
    record: RecordFile,
    changes: Annotated[
        list[str],
        typer.Argument(
            metavar="OLD=NEW...",
            help='As in "6 o\'clock=Ana", or 6=Ana. Ana=Ana@9 gives another seat, and =Dev@10 adds a player.',
        ),
    ],
    judge_again: Annotated[
        bool, typer.Option("--judge-again", help="Then judge the video again with the new seats.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Name a record's players. Two who are given one name become one. Every correction is kept."""
    from referee.app.review import players as naming

    saved = read_record(record)
    naming.rename(record, [naming.parse_change(change, saved) for change in changes])
    if judge_again:
        from referee.app.review import rejudge as rejudging

        with progress_bar("Judging") as progress:
            rejudging.judge_again(record, progress)
    saved = read_record(record)
    print_game(play(saved.settings, saved.events), saved.warnings, as_json)


def correct(
    record: RecordFile,
    number: Annotated[int | None, typer.Option("--round", metavar="N", help="The round, from 1.")] = None,
    at: Annotated[str | None, typer.Option(metavar="TIME", help="A time in the round, which may be void.")] = None,
    winner: Annotated[str | None, typer.Option(metavar="NAME", help="Who won the card, or nobody.")] = None,
    faults: Annotated[
        list[str] | None, typer.Option("--faults", "--fault", metavar="NAMES", help="All who were at fault, or nobody.")
    ] = None,
    card: Annotated[str | None, typer.Option(metavar='"blue ghost, red mouse"', help="What the card showed.")] = None,
    confirm: Annotated[bool, typer.Option("--confirm", help="The round is right as it stands.")] = False,
    void: Annotated[bool, typer.Option("--void", help="The round does not count.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take back the round's last correction.")] = False,
    add: Annotated[bool, typer.Option("--add", help="A card that the camera missed was flipped --at.")] = False,
    note: Annotated[str | None, typer.Option(metavar="TEXT", help="Why. The round's sheet shows it.")] = None,
    as_json: AsJson = False,
) -> None:
    """Correct one round of a record, as the review page does."""
    from referee.app.review import corrections as typed_corrections

    verdicts = [name for name, asked in (("confirm", confirm), ("void", void), ("undo", undo)) if asked]
    changes = add or (card, winner, faults or None) != (None, None, None)
    if (number is None) == (at is None) or (add and at is None):
        raise InputError("Say which round, with either --round 3 or --at 1:23. A round to --add needs --at.")
    if not (verdicts or changes):
        raise InputError("Say what is right, with --winner, --faults, --card, --confirm, --void, --undo or --add.")
    if verdicts[1:] or (changes and (void or undo)):
        raise InputError(f"--{verdicts[-1]} cannot go with another correction. Make them one after the other.")
    time, then = None if at is None else parse_time(at), next(iter(verdicts), None)
    played, count = typed_corrections.correct(
        record, number, time, add=add, card=card, winner=winner, faults=faults or None, then=then, note=note
    )
    if as_json:
        print_json(round_report(played) if played else None)
    elif played is None:
        console().print("The added round is gone.")
    else:
        title = f"Round {played.number}" if played.number else "Void round"
        scores = ", ".join(f"{name} {cards}" for name, cards in played.scores.items())
        lines = [f"{title}: {played.reason}", *played.doubts, f"Scores after it: {scores}"]
        console().print("\n".join(lines if count else ["Nothing had to be changed.", *lines]), soft_wrap=True)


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
    from referee.app.review.bug_report import holds_sound, pack_report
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
