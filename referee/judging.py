"""From a video file to a ruled game."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from .errors import InputError
from .media import Video, minutes
from .media.files.video import Paths
from .media.slow_motion import Stated
from .players import check_players, parse_players
from .profile import Profile, read_profile
from .record import Record
from .rules import Cause, Doubt, Event, Flip, Game, Grab, Reason, Release, Round, Settings, Shout, Variant, View, play
from .rules.reasons import renamed
from .times import parse_time
from .videos import identify
from .vision.detect.detector import FRAME_RATE
from .vision.engine import open_engine
from .voice import NAMES
from .voice.recordings import hear

NO_FIGURES = "the five figures are not in view. Film the table from above, in good light"
NO_FLIP = "the figures are there, but no card is flipped. Keep the pile and the flipped card in view"

#: A card that seems to be flipped this soon after an interruption may have been answered in it.
AFTER_A_BREAK_S = 1.0

UNUSED_VOICES = "Nobody shouts in variant 1, so the voices are not used. For a game with shouts, add --variant 2."


@dataclass(frozen=True)
class Judgement:
    """A ruled game, and the record of the events that it was ruled from."""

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
    variant: Variant | str = Variant.ONE,
    close_after: float = 0.5,
    one_try: bool = False,
    start: float | str | None = None,
    end: float | str | None = None,
    slow_motion: Stated | None = None,
    voices: Mapping[str, str | Path] | None = None,
    language: str = "en",
    progress: Callable[[float, float | None], None] | None = None,
    warn: Callable[[str], None] | None = None,
) -> Judgement:
    """Judge a recording. Raises `InputError` if it cannot be read or shows no game.

    `video` is a file, or a list of the files that are its chapters. `start` and `end` choose a part, in seconds or as
    "1:23"; reported times stay those of the whole. `slow_motion` is how many times slower than life it plays: 4, or
    "8@0:03-0:41" for a part, or a list of parts.
    `players` is "Ana@6,Ben@12" or {"Ana": 6, "Ben": 12}. Without it, players are found and named by position.
    `profile` is a file saved by `referee calibrate`; `players` overrides its seats.
    `voices` gives players' sound files of the five names, in any words. Advice names them in `language`.
    `progress` is called with the seconds judged so far and the seconds to judge, if that is known.
    `warn` is called with each warning that is known before the pictures are watched.
    """
    if language not in NAMES:
        raise InputError(f"{language!r} is not a language of the referee. Use one of {', '.join(NAMES)}.")
    table = read_profile(Path(profile)) if profile else Profile()
    if players is not None:
        table = replace(
            table, players=parse_players(players) if isinstance(players, str) else check_players(dict(players))
        )
    settings = Settings(tuple(table.players), Variant(variant), close_after, one_try)
    table = table.with_voices(voices or {})
    unused = (UNUSED_VOICES,) if voices and settings.variant is Variant.ONE else ()
    if unused and warn:
        warn(UNUSED_VOICES)
    with Video(video, slow_motion) as opened:
        record = watch(opened, table, settings, progress, *_part(opened, start, end), language, warn)
    record = replace(record, events=(*record.events, *unvouched(record)), warnings=(*unused, *record.warnings))
    return Judgement(play(record.settings, record.events), record)


def _part(video: Video, start: float | str | None, end: float | str | None) -> tuple[float, float | None]:
    first, last = (
        None if time is None else parse_time(time if isinstance(time, str) else f"{time:f}") for time in (start, end)
    )
    first = first or 0.0
    if last is not None and last <= first:
        raise InputError(f"The part from {minutes(first)} to {minutes(last)} is empty. Put --to after --from.")
    if video.duration and first >= video.duration:
        clock = " in real seconds" if video.slow_motion else ""
        raise InputError(f"{video} ends at {minutes(video.duration)}{clock}, before --from. Give a time in the video.")
    return first, last


def watch(
    video: Video,
    table: Profile,
    settings: Settings,
    progress: Callable[[float, float | None], None] | None = None,
    start: float = 0.0,
    end: float | None = None,
    language: str = "en",
    warn: Callable[[str], None] | None = None,
) -> Record:
    """Everything that was seen and heard in a video, or in a part of it."""
    stated = {name: hour for name, hour in table.players.items() if hour is not None}
    events: list[Event] = []
    heard: list[Shout | Doubt] = []
    warnings: list[str] = []
    warnings += video.warnings
    seen_until = start
    length = min(filter(None, (end, video.duration)), default=None)
    with open_engine(stated, table.paints, warnings, settings, hindsight=True) as engine:
        if settings.variant is not Variant.ONE:
            heard, unheard = hear(video, table.players_voices, list(table.players), start, end, language)
            warnings += unheard
        if warn:
            for warning in warnings:
                warn(warning)
        for frame in video.frames(start, end, FRAME_RATE):
            events += engine.feed(frame)
            seen_until = frame.time
            if progress:
                progress(frame.time - start, length and length - start)
        events += engine.finish()
    warnings += [warning for warning in video.warnings if warning not in warnings]
    if not any(isinstance(event, Flip) for event in events):
        cause = NO_FLIP if engine.figures_found else NO_FIGURES
        part = f" from {minutes(start)} to {minutes(length) if length else 'its end'}" if start or end else ""
        check = f"{video} shows no game{part}: {cause}, and check the picture with `referee calibrate`."
        raise InputError(" ".join([check, *video.warnings]))
    seats = engine.seats.hours
    if not stated:
        names = _names_for(seats, list(table.players), warnings)
        seats = {name: seats[seat] for seat, name in names.items()}
        events = [_renamed(event, names) for event in events]
    events += [
        Doubt(event.at, Reason(Cause.SHOUT_WITHOUT_SEAT, player=event.player))
        if isinstance(event, Shout) and event.player not in (stated or seats)
        else event
        for event in heard
    ]
    events += [
        Doubt(at - 1 / FRAME_RATE, Reason(Cause.NOT_WATCHING), at + AFTER_A_BREAK_S)
        for at in video.breaks
        if start < at < (end or math.inf)
    ]
    events.sort(key=lambda event: event.at)
    index, last_flip = [(index, event) for index, event in enumerate(events) if isinstance(event, Flip)][-1]
    events[index] = replace(last_flip, seen_until=round(seen_until, 3))
    settings = replace(settings, players=tuple(seats))
    return Record(settings, tuple(events), identify(video, start, end), tuple(warnings), stated or seats)


def _names_for(seats: Mapping[str, float], names: list[str], warnings: list[str]) -> dict[str, str]:
    """Names given without seats go clockwise from the bottom of the picture, if as many seats were found."""
    clockwise = sorted(seats, key=lambda seat: (seats[seat] - 5) % 12)
    if names and len(names) == len(seats):
        seating = ",".join(f"{name}@{seats[seat]:.0f}" for seat, name in zip(clockwise, names, strict=True))
        warnings.append(f'No seats were given, so names go clockwise from the bottom of the picture: "{seating}".')
        return dict(zip(clockwise, names, strict=True))
    if names:
        warnings.append(
            f"{len(names)} names were given but arms came from {len(seats)} seats, so players are named by position. "
            'Give each a seat, as in "Ana@6,Ben@12".'
        )
    return {seat: seat for seat in clockwise}


def _renamed(event: Event, names: Mapping[str, str]) -> Event:
    match event:
        case Grab(player=player, evidence=evidence):
            rivals = {names[rival]: at for rival, at in evidence.get("rivals", {}).items()}
            doubt = event.doubt and renamed(event.doubt, names)
            return replace(event, player=names[player], doubt=doubt, evidence={**evidence, "rivals": rivals})
        case Doubt(reason=reason):
            return replace(event, reason=renamed(reason, names))
        case Release(player=player):
            return replace(event, player=names[player])
        case View(evidence=evidence):
            return replace(
                event, evidence={**evidence, "hands": [[names[name], *at] for name, *at in evidence.get("hands", [])]}
            )
    return event


def unvouched(record: Record) -> Iterator[Doubt]:
    """Doubts about rounds in which something is more likely to have been missed than not to have happened."""
    for played in play(record.settings, record.events).rounds:
        if reason := _unvouched(played, record.settings.variant):
            yield Doubt(played.revealed_at + 0.01, reason)


def _unvouched(played: Round, variant: Variant) -> Reason | None:
    shouts = [attempt for attempt in played.attempts if isinstance(attempt, Shout)]
    if not played.card or variant.action(played.card) == "grab":
        if len(shouts) == len(played.attempts):
            return Reason(Cause.NO_GRAB)
    elif not any(shout.figure == played.answer for shout in shouts):
        return Reason(Cause.NO_SHOUT)
    # Who joined in a chorus matters only if it was a fault, or if those before had no right to answer.
    called_for = played.card and variant.action(played.card) == "shout"
    for shout in shouts:
        mistaken = not called_for or shout.figure != played.answer
        if mistaken and shout.evidence.get("faint"):
            return Reason(Cause.MAYBE_SHOUTED, player=shout.player, figure=shout.figure)
        if mistaken and shout.evidence.get("joined"):
            return Reason(Cause.MAYBE_JOINED, figure=shout.figure)
        if shout.evidence.get("anyone") and (mistaken or shout is played.right):
            return Reason(Cause.WHO_JOINED, player=shout.player, figure=shout.figure)
    return None
