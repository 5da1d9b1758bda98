"""Commands that rule on a game."""

from pathlib import Path
from typing import Annotated

import typer

from referee.app.judging.video import SAMPLE, SAMPLE_PLAYERS
from referee.errors import InputError
from referee.record import check_writable, read_record, write_record
from referee.record.call_log import log_rounds
from referee.rules import Variant, play

from .options import (
    AdviceLanguage,
    AsJson,
    Cards,
    CloseAfter,
    From,
    KeepVoices,
    Language,
    NoPenalties,
    OneTry,
    Overwrite,
    Players,
    ProfileFile,
    Scores,
    SlowMotion,
    To,
    VideoFiles,
    Voices,
    Waits,
    house_rules,
    voice_files,
)
from .output import complain, console, print_game, progress_bar


def demo(as_json: AsJson = False) -> None:
    """Judge the sample game, which is rendered, with a deck of the project's own."""
    if not as_json:
        console().print(f"referee judge {SAMPLE} --players {SAMPLE_PLAYERS}", style="dim", soft_wrap=True)
    judge([SAMPLE], SAMPLE_PLAYERS, as_json=as_json)


def judge(
    videos: VideoFiles,
    players: Players = None,
    profile: ProfileFile = None,
    variant: Annotated[
        Variant, typer.Option(help="1: always grab. 2: shout a direct answer. book: shout when a book is drawn.")
    ] = Variant.ONE,
    language: AdviceLanguage = Language.EN,
    voice: Voices = None,
    keep_voices: KeepVoices = False,
    one_try: OneTry = False,
    cards: Cards = None,
    scores: Scores = None,
    no_penalties: NoPenalties = None,
    close_after: CloseAfter = None,
    waits: Waits = None,
    start: From = None,
    end: To = None,
    slow_motion: SlowMotion = None,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the game record here.", readable=False)
    ] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Watch a recording, and print each round's card, attempts, winner and penalties, and the scores."""
    from referee.app.judging import kept_voices
    from referee.app.judging import video as judging
    from referee.media import Video

    if keep_voices and variant is Variant.ONE:
        raise InputError(f"{kept_voices.NO_SHOUTS} Add --variant 2.")
    keep_in = kept_voices.check_keeping(profile) if keep_voices else None
    if record:
        for video in videos:
            check_writable(record, overwrite, video)
    said: list[str] = []

    def warn(warning: str) -> None:
        said.append(warning)
        complain(warning)

    with progress_bar("Judging") as progress:
        judged = judging.judge(
            videos,
            players,
            profile=profile,
            variant=variant,
            start=start,
            end=end,
            slow_motion=slow_motion or None,
            voices=voice_files(voice),
            language=language,
            progress=progress,
            warn=warn,
            **house_rules(one_try, cards, scores, no_penalties, close_after, waits),
        )
    print_game(judged.game, judged.warnings, as_json, said)
    if record:
        write_record(record, judged.record, overwrite)
    if keep_in:
        with Video(videos, slow_motion or None) as opened:
            complain(kept_voices.keep_voices(keep_in, opened, judged.record, voice_files(voice), language), "note")


def score(
    record: Annotated[
        Path, typer.Argument(help="A game record, from judge --record or typed by hand.", readable=False)
    ],
    as_json: AsJson = False,
) -> None:
    """Run the rules over a game record, and print the same report as judge."""
    saved = read_record(record)
    game = play(saved.settings, saved.events)
    log_rounds(game, saved.events)
    print_game(game, saved.warnings, as_json)
