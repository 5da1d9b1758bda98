"""From a video to the record of what was seen and heard in it."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from referee.errors import InputError, Notice
from referee.media import Video, format_time
from referee.record import Record
from referee.record.renaming import renamed_event
from referee.rules import Cause, Doubt, Event, Figure, Flip, Grab, Reason, Round, Settings, Shout, Variant, play
from referee.vision.detect.locator import FRAME_RATE
from referee.vision.engine import open_engine
from referee.voice.soundtrack import Soundtrack

from .profile import Profile
from .slow_motion import slow_stretches
from .videos import identify

NO_GAME = {
    "no_figures": "the five figures are not in view, or too small. Film the table from above, close by, in good light",
    "no_flip": "the figures are there, but no card is flipped. Keep the pile and the flipped card in view",
    "no_colour": "it is black and white, and the game is played by colour. Use no filter or night mode",
}
GREYSCALE = (
    "The video is black and white, in part or whole, so those rounds are for review. Use no filter or night mode."
)
SLOW_REMEDY = (
    "Say how many times slower it plays, as in --slow-motion 4 (filmed at 120 frames a second) or 8 (at 240). "
    "If only a part is slow, add its times, as in --slow-motion 8@0:03-0:41. If none is, give --slow-motion 1."
)

#: A card that seems to be flipped this soon after an interruption may have been answered in it.
AFTER_BREAK_S = 1.0


def detect_events(
    video: Video,
    table: Profile,
    settings: Settings,
    progress: Callable[[float, float | None], None] | None = None,
    start: float = 0.0,
    end: float | None = None,
    language: str = "en",
    warn: Callable[[str], None] | None = None,
    use_answer_prior: bool = True,
) -> Record:
    """Record everything that is seen and heard in a video, or in a part of it. `Engine` explains the last option."""
    stated = {name: hour for name, hour in table.players.items() if hour is not None}
    events: list[Event] = []
    sound, warnings, seen_until = None, list(video.warnings), start
    length = min(filter(None, (end, video.duration)), default=None)
    with open_engine(stated, table.paints, settings, offline=True, use_answer_prior=use_answer_prior) as engine:
        if settings.variant is not Variant.ONE:
            sound = Soundtrack(video, table.players_voices, list(table.players), start, end, table.players_learnt)
            warnings += sound.warnings
        if warn:
            for warning in warnings:
                warn(warning)
        for frame in video.frames(start, end, FRAME_RATE):
            events += engine.feed(frame)
            seen_until = frame.time
            if progress:
                progress(frame.time - start, length and length - start)
        events += engine.finish()
    seen_until = min(seen_until, engine.freezes.frozen_since)
    warnings += [warning for warning in video.warnings if warning not in warnings]
    if not any(isinstance(event, Flip) for event in events):
        cause = "no_colour" if engine.saw_greyscale else "no_flip" if engine.window else "no_figures"
        part = f" from {format_time(start)} to {format_time(length) if length else 'its end'}" if start or end else ""
        check = f"{video} shows no game{part}: {NO_GAME[cause]}, and check the picture with `referee calibrate`."
        raise InputError(" ".join([check, *video.warnings]), cause=cause)
    warnings += [Notice(GREYSCALE, cause="no_colour")] if engine.saw_greyscale else _never_in_view(events)
    events += _slow_motion(events, seen_until, video, warnings)
    seats = engine.seats.hours
    if not stated:
        names = _names_for(seats, list(table.players), warnings)
        seats = {name: seats[seat] for seat, name in names.items()}
        events = [*filter(None, (renamed_event(event, names) for event in events))]
    heard = sound.shouts(settings, stated or seats, events, language, warnings) if sound else []
    events += [
        Doubt(event.at, Reason(Cause.SHOUT_WITHOUT_SEAT, player=event.player))
        if isinstance(event, Shout) and event.player not in (stated or seats)
        else event
        for event in heard
    ]
    events += [
        Doubt(at - 1 / FRAME_RATE, Reason(Cause.NOT_WATCHING), at + AFTER_BREAK_S)
        for at in video.breaks
        if start < at < (end or math.inf)
    ]
    events.sort(key=lambda event: event.at)
    index, last_flip = [(index, event) for index, event in enumerate(events) if isinstance(event, Flip)][-1]
    events[index] = replace(last_flip, seen_until=round(seen_until, 3))
    settings = _for_players(settings, tuple(seats), warnings)
    return Record(settings, tuple(events), identify(video, start, end), tuple(warnings), stated or seats)


def _never_in_view(events: list[Event]) -> list[Reason]:
    """The figures that were missing at most flips."""
    flips = [event for event in events if isinstance(event, Flip)]
    lost = (figure for figure in Figure if 2 * sum(figure in flip.missing for flip in flips) > len(flips))
    taken = {event.figure for event in events if isinstance(event, Grab)}
    return [Reason(Cause.NOT_IN_VIEW, figure=figure) for figure in lost if figure not in taken]


def _slow_motion(events: list[Event], until: float, video: Video, warnings: list[str]) -> list[Doubt]:
    """Add doubts and a warning for what looks like slow motion, unless the user has declared normal speed."""
    slow = [] if any(part.factor == 1 for part in video.slow_motion) else list(slow_stretches(events, until))
    if slow:
        where = " and ".join(
            f"from {format_time(doubt.at)} to {format_time(doubt.until or doubt.at)}" for doubt in slow
        )
        looks = "still looks" if video.slow_motion else "looks"
        message = f"The video {looks} like slow motion {where}, so those rounds are for review. {SLOW_REMEDY}"
        warnings.append(Notice(message, cause="looks_slow"))
    return slow


def _for_players(settings: Settings, players: tuple[str, ...], warnings: list[str]) -> Settings:
    """The settings for the players who were found. A handicap needs its player's name."""
    scores = {name: cards for name, cards in settings.starting_scores.items() if name in players}
    waits = {name: wait for name, wait in settings.waits.items() if name in players}
    exempt = settings.exempt.intersection(players)
    if (scores, exempt, waits) != (settings.starting_scores, settings.exempt, settings.waits):
        warnings.append("The starting scores, exemptions and waits are left out, because their players were not found.")
    return replace(settings, players=players, starting_scores=scores, exempt=exempt, waits=waits)


def _names_for(seats: Mapping[str, float], names: list[str], warnings: list[str]) -> dict[str, str]:
    """Names given without seats go clockwise from the bottom of the picture, if as many seats were found."""
    clockwise = sorted(seats, key=lambda seat: (seats[seat] - 5) % 12)
    if names and len(names) == len(seats):
        seating = ",".join(f"{name}@{seats[seat]:.0f}" for seat, name in zip(clockwise, names, strict=True))
        message = f'No seats were given, so names go clockwise from the bottom of the picture: "{seating}".'
        warnings.append(Notice(message, cause="seats_guessed"))
        return dict(zip(clockwise, names, strict=True))
    if names:
        text = f"{len(names)} names were given but arms came from {len(seats)} seats, so players are named by position."
        warnings.append(Notice(f'{text} Give each a seat, as in "Ana@6,Ben@12".', cause="seats_unmatched"))
    return {seat: seat for seat in clockwise}


def missed_event_doubts(record: Record) -> Iterator[Doubt]:
    """Yield doubts about rounds in which an event was probably missed."""
    for played in play(record.settings, record.events).rounds:
        if reason := _missed_event(played, record.settings.variant):
            yield Doubt(played.revealed_at + 0.01, reason)


def _missed_event(played: Round, variant: Variant) -> Reason | None:
    shouts = [attempt for attempt in played.attempts if isinstance(attempt, Shout)]
    needs_shout = played.card and variant.action(played.card) == "shout"
    if not needs_shout and len(shouts) == len(played.attempts):
        return Reason(Cause.NO_GRAB)
    if needs_shout and not any(shout.figure == played.answer for shout in shouts):
        return Reason(Cause.NO_SHOUT)
    return None
