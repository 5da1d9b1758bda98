"""Commands that look back on a game: correct it, count it up, and report a wrong call."""

import re
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer
from rich import box
from rich.table import Table
from rich.text import Text

from referee.errors import InputError
from referee.outputs import check_output, write_output
from referee.record import Record, read_record
from referee.rules import Correction, Game, Round, Variant, find_round, play

from .options import AsJson, From, NoBrowser, Overwrite, Players, Port, ProfileFile, SlowMotion, To, Voices, voice_files
from .output import complain, console, open_page, print_json, progress_bar

RecordFile = Annotated[Path, typer.Argument(metavar="RECORD", help="A game record.", readable=False)]
#: A record's first bytes: perhaps a byte-order mark and blank lines, in UTF-8 or UTF-16, then {".
RECORD_START = re.compile(rb'(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*\{[\s\0]*"')
BARS = "▁▂▃▄▅▆▇█"


def review(
    sources: Annotated[
        list[Path],
        typer.Argument(
            metavar="VIDEO...|RECORD", help="A recording or its chapters, or a game record.", readable=False
        ),
    ],
    players: Players = None,
    profile: ProfileFile = None,
    variant: Annotated[Variant | None, typer.Option(help="The variant to judge a video by; 1 if left out.")] = None,
    voice: Voices = None,
    record: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="The video's record: read if it exists, written if not. Without it, one is kept in your data folder.",
            readable=False,
        ),
    ] = None,
    start: From = None,
    end: To = None,
    slow_motion: SlowMotion = None,
    port: Port = None,
    no_browser: NoBrowser = False,
) -> None:
    """Step through a game in the browser, and correct its calls. A video is judged first."""
    from referee.app.ledger import Ledger
    from referee.app.reviewing import Wishes, record_for
    from referee.media.files.signatures import read_head
    from referee.profile import read_profile
    from referee.videos import open_video
    from referee.web.film import Film
    from referee.web.review import review_routes
    from referee.web.server import Server

    source, slowed = sources[0], {"slow_motion": slow_motion} if slow_motion else {}
    wishes = Wishes(players, profile, variant, voice_files(voice), start, end, slowed)
    is_record = source.suffix.lower() == ".jsonl" or RECORD_START.match(read_head(source))
    if is_record and (record or sources[1:] or wishes != Wishes(profile=profile)):
        raise InputError(
            f"{source} is a record already. Leave out --record, --players, --variant and --voice, or give a video."
            if record or players or variant or voice
            else f"{source} is a record already, and knows its video and which part of it. Give the record alone."
        )
    table = read_profile(profile) if profile else None
    with ExitStack() as stack:
        server = stack.enter_context(Server(port))
        with progress_bar("Judging") as progress:
            path, warnings = (source, []) if is_record else record_for(sources, wishes, record, progress, complain)
        ledger = stack.enter_context(closing(Ledger(path)))
        warnings += ledger.record.warnings
        try:
            film = stack.enter_context(closing(Film(open_video(path, ledger.record, [] if is_record else sources))))
            warnings += film.video.warnings
        except InputError as error:
            film = None
            warnings.append(f"{error} To name it: referee review VIDEO --record RECORD. Until then, no pictures.")
        server.routes = review_routes(ledger, film, list(dict.fromkeys(warnings)), table)
        for warning in dict.fromkeys(warnings):
            complain(warning)
        with suppress(KeyboardInterrupt):
            console().print(f"Corrections are saved at once in {path}", soft_wrap=True)
            console().print(f"Review at {server.url} and stop with Ctrl+C.", style="bold", soft_wrap=True)
            if not no_browser:
                open_page(server.url)
            server.serve_forever()


def stats(
    record: RecordFile,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a row for each player in each round.", readable=False)
    ] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Print each player's reaction times on direct and exclusion cards, faults, and score over time."""
    from referee.record.spreadsheet import game_csv
    from referee.record.statistics import statistics

    saved = _read(record)
    game = play(saved.settings, saved.events)
    if csv:
        check_output(csv, overwrite, record)
        write_output(csv, game_csv(game))
    (print_json if as_json else _print_statistics)(statistics(game))


def _print_statistics(figures: dict[str, Any]) -> None:
    def times(of: dict[str, Any]) -> str:
        return f"{of['median']:.2f} s (best {of['best']:.2f}, of {of['count']})" if of["count"] else "none"

    standings = [point["scores"] for point in figures["timeline"]]
    top = max((score for scores in standings for score in scores.values()), default=0) or 1
    table = Table("Player", "Score", "Wins", "Faults", "Direct cards", "Exclusion cards", box=box.HORIZONTALS)
    table.add_column("Score over time", overflow="fold")
    for player in figures["players"]:
        chart = "".join(BARS[round(scores[player["name"]] / top * (len(BARS) - 1))] for scores in standings)
        counts = (str(player[key]) for key in ("name", "score", "wins", "faults"))
        table.add_row(*map(Text, (*counts, times(player["direct"]), times(player["exclusion"]), chart)))
    console().print(table)
    console().print("Times are medians, from the flip to a right answer.")
    if figures["for_review"]:
        console().print(f"Rounds for review, scored but not timed: {figures['for_review']}.", style="yellow")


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
        bool, typer.Option("--sound", help="For a call on a shout: add the sound, and the players' voice samples.")
    ] = False,
    voice: Voices = None,
    overwrite: Overwrite = False,
) -> None:
    """Pack the seconds around a wrong call, your correction and the versions into one file. Nothing is sent."""
    from referee.feedback import pack_report
    from referee.profile import Profile, read_profile
    from referee.times import parse_time
    from referee.videos import open_video

    if number is not None and at is not None:
        raise InputError("--round and --at both choose a round. Give one of them.")
    if voice and not sound:
        raise InputError("Voice samples are packed only with the sound. Add --sound, or leave out --voice.")
    saved = _read(record)
    table = read_profile(profile) if profile else None
    if voice:
        table = replace(table or Profile(), players=dict.fromkeys(saved.settings.players))
        table = table.with_voices(voice_files(voice))
    played = _chosen(saved, play(saved.settings, saved.events), number, None if at is None else parse_time(at))
    with open_video(record, saved, [video] if video else []) as opened:
        for source in (record, *opened.paths):
            check_output(output, overwrite, source)
        write_output(output, pack_report(saved, played, opened, note, table, sound))
    which = f"round {played.number}" if played.number else f"the void round at {played.revealed_at:.1f} s"
    console().print(
        f"Wrote {output} ({output.stat().st_size / 1e6:.1f} MB), on {which}. Nothing was sent. It holds:\n"
        "  clip.mp4      the seconds around that round: the whole picture, with anybody in it, and "
        f"{'all that was said' if sound else 'no sound'}\n"
        "  record.jsonl  the players' names and seats, what the camera saw in those seconds, and the corrections\n"
        "  report.json   the camera's call, the right one, your note, the kind of system and the software's versions\n"
        + (f"  profile.json  your table profile, with{'' if sound else 'out'} the players' voices\n" if table else "")
        + "It is an ordinary ZIP file, with no paths of this computer in it. Watch the clip before you share it.",
        soft_wrap=True,
    )
    if saved.settings.variant is not Variant.ONE and not (sound and table and table.voices):
        complain("A shout can be judged again only with --sound and the voices, from --profile or --voice.")


def _chosen(record: Record, game: Game, number: int | None, at: float | None) -> Round:
    rounds = sorted((*game.rounds, *game.voided), key=lambda played: played.revealed_at)
    if number is not None:
        if not 1 <= number <= len(game.rounds):
            raise InputError(f"There is no round {number}: the game has {len(game.rounds)}. See `referee score`.")
        return game.rounds[number - 1]
    if at is not None:
        flipped_at = find_round([played.revealed_at for played in rounds], at) or at
        if begun := [played for played in rounds if played.revealed_at <= flipped_at]:
            return begun[-1]
        raise InputError(f"No card had been flipped by {at:g} s. Give a time after the flip.")
    for correction in (event for event in reversed(record.events) if isinstance(event, Correction)):
        for played in rounds:
            if correction in played.corrections:
                return played
    raise InputError("No round is corrected, so there is no wrong call to report. Correct it with `referee review`.")


def _read(path: Path) -> Record:
    record = read_record(path)
    for warning in record.warnings:
        complain(warning)
    return record
