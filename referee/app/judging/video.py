"""Judge a video file: detect its events, and apply the rules to them."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from referee.app.tasks import Progress
from referee.errors import InputError
from referee.media import Video, format_time
from referee.media.files.container import filmed_at
from referee.media.files.video import Paths
from referee.media.slow_motion import SlowMotionSpec
from referee.parsing.players import read_players
from referee.parsing.times import parse_time
from referee.pipeline.detection import detect_events, missed_event_doubts
from referee.pipeline.profile import Profile, read_profile
from referee.record import Record
from referee.record.model import TransientWarning
from referee.record.reporting import log_rounds
from referee.rules import Game, Settings, Variant, play
from referee.voice import NAMES

from .second_game import second_game_warning

UNUSED_VOICES = "Nobody shouts in variant 1, so the voices are not used. For a game with shouts, add --variant 2."
ONE_PLAYER = "One player is named, so this is practice, and every hand counts as theirs. For a game, name everybody."


@dataclass(frozen=True)
class Judgement:
    """A game's rulings, and the record of the events behind them."""

    game: Game
    record: Record

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(self.record.warnings)


def judge(
    video: Paths,
    players: str | Mapping[str, float | None] | None = None,
    *,
    profile: str | Path | None = None,
    variant: Variant | str | int = Variant.ONE,
    close_after: float = 0.5,
    one_try: bool = False,
    deck_size: int = 60,
    starting_scores: Mapping[str, int] | None = None,
    exempt: Sequence[str] | Set[str] = (),
    waits: Mapping[str, float] | None = None,
    start: float | str | None = None,
    end: float | str | None = None,
    slow_motion: SlowMotionSpec | None = None,
    voices: Mapping[str, str | Path] | None = None,
    language: str = "en",
    progress: Progress | None = None,
    warn: Callable[[str], None] | None = None,
) -> Judgement:
    """Judge a recording. Raises `InputError` if it cannot be read or shows no game.

    `video` is a file, or a list of the files that are its chapters. `start` and `end` choose a part, in seconds or as
    "1:23"; reported times stay those of the whole. `slow_motion` is how many times slower than life it plays: 4, or
    "8@0:03-0:41" for a part, or a list of parts.
    `players` is "Ana@6,Ben@12" or {"Ana": 6, "Ben": 12}. Without it, players are found and named by position.
    `starting_scores` are cards that players held before the first flip, and those who are `exempt` never pay.
    `waits` are the seconds after each flip before which those players may not answer.
    `profile` is a file saved by `referee calibrate`; `players` overrides its seats.
    `voices` maps players to audio files of the five names, in any words. `language` is the likeliest to be heard.
    `progress` is called with the seconds judged so far and the seconds to judge, if that is known.
    `warn` is called with each warning that is known before the first frame is processed.
    """
    language, table = check_language(language), load_profile(players, profile)
    handicaps = starting_scores or {}, frozenset([exempt] if isinstance(exempt, str) else exempt), waits or {}
    settings = Settings(tuple(table.players), parse_variant(variant), close_after, one_try, deck_size, *handicaps)
    table = table.with_voices(voices or {})
    notes = [UNUSED_VOICES] if voices and settings.variant is Variant.ONE else []
    notes += [ONE_PLAYER] * settings.practice
    if warn:
        for note in notes:
            warn(note)
    first, last = parse_part(start, end)
    with Video(video, slow_motion) as opened:
        if opened.duration and first >= opened.duration:
            clock = " in real seconds" if opened.slow_motion else ""
            message = (
                f"{opened} ends at {format_time(opened.duration)}{clock}, before --from. Give a time in the video."
            )
            raise InputError(message, cause="part_after_end", seconds=opened.duration)
        record = with_doubts(detect_events(opened, table, settings, progress, first, last, language, warn))
        date = date_of_video(opened.path, first)
    game = play(record.settings, record.events)
    log_rounds(game, record.events)
    warnings = *map(TransientWarning, notes), *record.warnings, *map(TransientWarning, second_game_warning(game))
    return Judgement(game, replace(record, warnings=warnings, date=date))


def with_doubts(record: Record) -> Record:
    """Add a doubt to each round in which a grab or a shout was probably missed."""
    return replace(record, events=(*record.events, *(d for d in missed_event_doubts(record) if d not in record.events)))


def date_of_video(path: Path, start: float = 0.0) -> str:
    """Return the local time, in ISO 8601, at which the frame `start` seconds into the video was filmed."""
    return datetime.fromtimestamp(filmed_at(path) + start).isoformat(timespec="seconds")


def load_profile(players: str | Mapping[str, float | None] | None, profile: str | Path | None) -> Profile:
    """Read the profile, if one is given, and replace its players with `players`, if those are given."""
    table = read_profile(Path(profile)) if profile else Profile()
    return table if players is None else replace(table, players=read_players(players))


def seats_of(players: Mapping[str, float | None]) -> dict[str, float]:
    """Leave out the players who have no seat."""
    return {name: hour for name, hour in players.items() if hour is not None}


def parse_variant(variant: Variant | str | int) -> Variant:
    if str(variant) not in list(Variant):
        raise InputError(f"{variant!r} is not a variant of the game. Use one of {', '.join(Variant)}.")
    return Variant(str(variant))


def check_language(language: str) -> str:
    if language not in NAMES:
        raise InputError(f"{language!r} is not a language of the referee. Use one of {', '.join(NAMES)}.")
    return language


def to_seconds(time: float | str | None) -> float | None:
    """Parse a time such as "1:23". A number is parsed too, so that a negative one or NaN is refused."""
    return None if time is None else parse_time(time if isinstance(time, str) else f"{time:f}")


def parse_part(start: float | str | None, end: float | str | None) -> tuple[float, float | None]:
    """Return the start and the end, in seconds, of the part of a video that is to be judged."""
    first, last = to_seconds(start) or 0.0, to_seconds(end)
    if last is not None and last <= first:
        message = f"The part from {format_time(first)} to {format_time(last)} is empty. Put --to after --from."
        raise InputError(message, cause="empty_part")
    return first, last
