"""The commands that rename players, correct a round and report a wrong call."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from referee.errors import InputError
from referee.parsing.times import parse_time
from referee.record import read_record, round_report
from referee.rules import Variant, play
from referee.rules.game import choose_round
from referee.storage import check_output, write_output

from . import options
from .output import print_game, print_json, print_line, print_stderr, print_warnings, progress_bar


def rename(
    record: options.RecordFile,
    changes: Annotated[
        list[str],
        typer.Argument(
            metavar="OLD=NEW...",
            help='As in "6 o\'clock=Ana", or 6=Ana. Ana=Ana@9 gives another seat, and =Dev@10 adds a player.',
        ),
    ],
    judge_again: Annotated[bool, typer.Option("--judge-again", help="Judge again with the new seats.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Rename a record's players. Giving two the same name merges them. Corrections are kept."""
    from referee.app.review import players

    saved = read_record(record)
    players.rename(record, [players.parse_change(change, saved) for change in changes])
    if judge_again:
        from referee.app.review import rejudge

        with progress_bar("Judging") as progress:
            rejudge.judge_again(record, progress)
    saved = read_record(record)
    print_game(play(saved.settings, saved.events), saved.warnings, as_json)


def correct(
    record: options.RecordFile,
    number: options.RoundNumber = None,
    at: options.RoundTime = None,
    winner: Annotated[str | None, typer.Option(metavar="NAME", help="Who won the card, or nobody.")] = None,
    faults: Annotated[
        list[str] | None, typer.Option("--faults", "--fault", metavar="NAMES", help="Who was at fault, or nobody.")
    ] = None,
    card: Annotated[str | None, typer.Option(metavar='"blue ghost, red mouse"', help="What the card showed.")] = None,
    confirm: Annotated[bool, typer.Option("--confirm", help="Confirm that the ruling is right.")] = False,
    void: Annotated[bool, typer.Option("--void", help="Make the round not count.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Undo the round's last correction.")] = False,
    add: Annotated[bool, typer.Option("--add", help="Add a missed round, flipped at the time --at.")] = False,
    note: Annotated[str | None, typer.Option(metavar="TEXT", help="A reason, shown on the round's sheet.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Correct one round of a record, as the review page does. Choose a void round with --at."""
    from referee.app.review import corrections

    actions = [name for name, asked in (("confirm", confirm), ("void", void), ("undo", undo)) if asked]
    changes = add or (card, winner, faults or None) != (None, None, None)
    if (number is None) == (at is None) or (add and at is None):
        raise InputError("Say which round, with either --round 3 or --at 1:23. A round to --add needs --at.")
    if not (actions or changes):
        raise InputError("Say what is right, with --winner, --faults, --card, --confirm, --void, --undo or --add.")
    if actions[1:] or (changes and (void or undo)):
        raise InputError(f"--{actions[-1]} cannot go with another correction. Make them one after the other.")
    time, action = None if at is None else parse_time(at), next(iter(actions), None)
    played, count = corrections.correct(
        record, number, time, add=add, card=card, winner=winner, faults=faults or None, action=action, note=note
    )
    if as_json:
        print_json(round_report(played) if played else None)
    elif played is None:
        print_line("The added round is gone.")
    else:
        title = f"Round {played.number}" if played.number else "Void round"
        scores = ", ".join(f"{name} {cards}" for name, cards in played.scores.items())
        lines = [f"{title}: {played.reason}", *played.doubts, f"Scores after it: {scores}"]
        print_line("\n".join(lines if count else ["Nothing had to be changed.", *lines]))


def report(
    record: options.RecordFile,
    output: Annotated[Path, options.file_option("The report to write.", "--output", "-o", metavar="FILE.zip")],
    number: options.RoundNumber = None,
    at: options.RoundTime = None,
    note: Annotated[str, typer.Option(metavar="TEXT", help="What went wrong, in your words.")] = "",
    video: Annotated[Path | None, options.file_option("The video, if it has been moved.")] = None,
    profile: options.ProfileFile = None,
    sound: Annotated[
        bool | None,
        typer.Option(help="Include the sound and the voice samples. Default: only sound, if players shout."),
    ] = None,
    voice: options.Voices = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Pack a clip of a wrong call, by default the last that you corrected, into a ZIP file. Nothing is sent."""
    from referee.app.review.bug_report import includes_audio, last_corrected, pack_report
    from referee.pipeline.profile import Profile, read_profile
    from referee.pipeline.videos import open_video

    if number is not None and at is not None:
        raise InputError("--round and --at both choose a round. Give one of them.")
    if voice and not sound:
        raise InputError("Voice samples are packed only with the sound. Add --sound, or leave out --voice.")
    saved = read_record(record)
    print_warnings(saved.warnings)
    table = read_profile(profile) if profile else None
    if voice:
        table = replace(table or Profile(), players=dict.fromkeys(saved.settings.players))
        table = table.with_voices(options.voice_files(voice))
    if number is None and at is None:
        played = last_corrected(saved)
    else:
        played = choose_round(play(saved.settings, saved.events), number, None if at is None else parse_time(at))
    with open_video(record, saved, [video] if video else []) as opened:
        for source in (record, *opened.paths):
            check_output(output, overwrite, source)
        write_output(output, pack_report(saved, played, opened, note, table, sound))
        has_audio = opened.has_sound and includes_audio(saved, sound)
    which = f"round {played.number}" if played.number else f"the void round at {played.revealed_at:.1f} s"
    print_line(
        f"Wrote {output} ({output.stat().st_size / 1e6:.1f} MB), on {which}. Nothing was sent. It holds:\n"
        "  clip.mp4      the seconds around that round: the whole picture, with anybody in it, and "
        f"{'all that was said' if has_audio else 'no sound'}\n"
        "  record.jsonl  the players' names and seats, what the camera saw in those seconds, and the corrections\n"
        "  report.json   the camera's call, the right one, your note, the kind of system and the software's versions\n"
        + (f"  profile.json  your table profile, with{'' if sound else 'out'} the players' voices\n" if table else "")
        + f"It is an ordinary ZIP file, with no paths of this computer in it. Watch it first: referee review {output}"
    )
    if saved.settings.variant is not Variant.ONE and not (sound and table and table.voiced):
        print_stderr("A shout can be judged again only with --sound and the voices, from --profile or --voice.")
