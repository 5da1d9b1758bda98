"""Judge a game's video again with the seats that its record now has, and keep every correction."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from referee.errors import InputError
from referee.live.game.prompts import HEARD
from referee.parsing.players import check_players
from referee.pipeline.detection import unvouched, watch
from referee.pipeline.profile import Profile
from referee.pipeline.videos import open_video
from referee.record import Record, check_writable, read_record, write_record
from referee.replay.video.writer import Progress
from referee.rules import (
    AddRound,
    Announcement,
    Confirm,
    Correction,
    Doubt,
    Event,
    Flip,
    Reason,
    Round,
    SetCard,
    SetFaults,
    SetWinner,
    Shout,
    play,
)
from referee.rules.lookup import round_flipped
from referee.storage.locks import take_turn

#: A person places a missed flip to within this, and no two flips are as close.
SAME_ROUND_S = 0.75


def judge_again(path: Path, progress: Progress | None = None, videos: Sequence[Path] = ()) -> None:
    """Who grabbed is worked out anew. Shouts were told apart by voice, so they stay as they are."""
    check_writable(path, overwrite=True)
    before = read_record(path)
    table = Profile(check_players({name: before.seats.get(name) for name in before.settings.players}))
    if not before.seats:
        raise InputError('This record has no seats. Give each player one, as in "Ana=Ana@6".')
    with open_video(path, before, videos) as video:
        part = (before.video.start, before.video.end) if before.video else (0.0, None)
        seen = watch(video, table, before.settings, progress, *part)
    with take_turn(path):
        now = read_record(path)  # It may have been corrected meanwhile.
        if (now.settings, now.seats) != (before.settings, before.seats):
            raise InputError("The players were changed meanwhile. Judge the game again.", cause="stale_players")
        kept = [event for event in now.events if _heard(event) or isinstance(event, Announcement)]
        judged = replace(now, events=(*(event for event in seen.events if not _heard(event)), *kept))
        judged = replace(judged, events=(*judged.events, *(d for d in unvouched(judged) if d not in kept)))
        judged = replace(judged, events=(*judged.events, *carried_over(now, judged)))
        write_record(path, judged, overwrite=True)


def carried_over(old: Record, new: Record) -> Iterator[Correction]:
    """The corrections that stand in `old`, addressed to the flips in `new`, and with the rulings that people gave."""
    flips, made = [event.at for event in new.events if isinstance(event, Flip)], list[Correction]()
    corrected: dict[float, Round] = {}
    for played in (played for played in play(old.settings, old.events).every_round if played.corrections):
        near = [at for at in flips if abs(at - played.revealed_at) <= SAME_ROUND_S and at not in corrected]
        at = min(near, key=lambda at: abs(at - played.revealed_at), default=played.revealed_at)
        corrected[at] = played
        made += [] if near else [AddRound(at, played.card)]
        for correction in played.corrections:
            if not isinstance(correction, AddRound):
                made.append(replace(correction, at=at))
            elif near and correction.card:
                made.append(SetCard(at, correction.card))
    yield from made
    game = play(new.settings, [*new.events, *made])
    for at, played in corrected.items():
        now = round_flipped(game, at)
        # To confirm a round was to vouch for its ruling, whatever the camera makes of it now.
        if now and any(isinstance(correction, Confirm) for correction in played.corrections):
            yield from [SetWinner(at, played.winner)] * (now.winner != played.winner)
            yield from [SetFaults(at, played.faults)] * (now.faults != played.faults)


def _heard(event: Event) -> bool:
    doubted = isinstance(event, Doubt) and isinstance(event.reason, Reason) and event.reason.cause in HEARD
    return doubted or isinstance(event, Shout)
