"""Commands that change a game's record."""

from typing import Annotated

import typer

from referee.errors import InputError
from referee.parsing.times import parse_time
from referee.record import read_record, round_report
from referee.rules import play

from .options import AsJson, RecordFile
from .output import console, print_game, print_json, progress_bar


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
    from referee.app import naming

    saved = read_record(record)
    naming.rename(record, [naming.parse_change(change, saved) for change in changes])
    if judge_again:
        from referee.app import rejudging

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
    from referee.app import typed_corrections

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
