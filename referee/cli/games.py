"""The commands that judge a video or score a record."""

from pathlib import Path
from typing import Annotated

import typer

from referee.app.sample import SAMPLE, SAMPLE_PLAYERS
from referee.errors import InputError
from referee.record import check_writable, read_record, write_record
from referee.record.reporting import log_rounds
from referee.rules import Variant, play

from . import options
from .output import print_game, print_line, print_stderr, progress_bar


def demo(as_json: options.AsJson = False) -> None:
    """Judge the sample game, a computer-rendered video with the project's own cards."""
    if not as_json:
        print_line(f"referee judge {SAMPLE} --players {SAMPLE_PLAYERS}", "dim")
    judge([SAMPLE], SAMPLE_PLAYERS, as_json=as_json)


def judge(
    videos: options.VideoFiles,
    players: options.Players = None,
    profile: options.ProfileFile = None,
    variant: Annotated[Variant, options.option(options.RULES, options.VARIANTS)] = Variant.ONE,
    language: Annotated[options.Language, typer.Option(help="The players' likeliest language.")] = options.Language.EN,
    voice: options.Voices = None,
    keep_voices: options.KeepVoices = False,
    one_try: options.OneTry = False,
    cards: options.Cards = None,
    scores: options.Scores = None,
    no_penalties: options.NoPenalties = None,
    close_after: options.CloseAfter = None,
    waits: options.Waits = None,
    start: options.From = None,
    end: options.To = None,
    slow_motion: options.SlowMotion = None,
    record: Annotated[Path | None, options.file_option("Write the game record here.")] = None,
    overwrite: options.Overwrite = False,
    as_json: options.AsJson = False,
) -> None:
    """Judge a video, and print each round's card, attempts, winner and penalties, and the scores."""
    from referee.app.judging import video as judging
    from referee.app.judging.keep_voices import NO_SHOUTS, check_profile, save_voices
    from referee.media import Video

    if keep_voices and variant is Variant.ONE:
        raise InputError(f"{NO_SHOUTS} Add --variant 2.")
    voice_profile = check_profile(profile) if keep_voices else None
    if record:
        for video in videos:
            check_writable(record, overwrite, video)
    voices = options.voice_files(voice)
    printed: list[str] = []

    def warn(warning: str) -> None:
        printed.append(warning)
        print_stderr(warning)

    with progress_bar("Judging") as progress:
        judged = judging.judge(
            videos,
            players,
            profile=profile,
            variant=variant,
            start=start,
            end=end,
            slow_motion=slow_motion or None,
            voices=voices,
            language=language,
            progress=progress,
            warn=warn,
            **options.house_rules(one_try, cards, scores, no_penalties, close_after, waits),
        )
    print_game(judged.game, judged.warnings, as_json, printed)
    if record:
        write_record(record, judged.record, overwrite)
    if voice_profile:
        with Video(videos, slow_motion or None) as opened:
            print_stderr(save_voices(voice_profile, opened, judged.record, voices, language), "note")


def score(record: options.RecordFile, as_json: options.AsJson = False) -> None:
    """Apply the rules to a game record, and print the same report as judge."""
    saved = read_record(record)
    game = play(saved.settings, saved.events)
    log_rounds(game, saved.events)
    print_game(game, saved.warnings, as_json)
