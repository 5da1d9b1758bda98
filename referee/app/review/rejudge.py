"""Judge a game's video again with the seats that its record now has, and keep every correction."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from referee.app.judging.video import with_doubts
from referee.app.tasks import Progress
from referee.errors import InputError
from referee.parsing.players import check_players
from referee.pipeline.detection import detect_events
from referee.pipeline.profile import Profile
from referee.pipeline.videos import open_video
from referee.record import Record, check_writable, read_record, write_record
from referee.rules import Announcement, Correction, Doubt, Event, Flip, Reason, Round, Shout, play
from referee.rules.events import AddRound, Confirm, SetCard, SetFaults, SetWinner
from referee.rules.game import round_flipped
from referee.rules.reasons import SOUND_CAUSES
from referee.storage import write_lock

#: Flips this close in time are the same round. A person can place a missed flip about this accurately.
SAME_ROUND_S = 0.75


def judge_again(path: Path, progress: Progress | None = None, videos: Sequence[Path] = ()) -> None:
    """Detect the flips and grabs again. Shouts are kept, since they are assigned by voice and not by seat."""
    check_writable(path, overwrite=True)
    before = read_record(path)
    table = Profile(check_players({name: before.seats.get(name) for name in before.settings.players}))
    if not before.seats:
        raise InputError('This record has no seats. Give each player one, as in "Ana=Ana@6".')
    with open_video(path, before, videos) as video:
        part = (before.video.start, before.video.end) if before.video else (0.0, None)
        seen = detect_events(video, table, before.settings, progress, *part)
    with write_lock(path):
        now = read_record(path)  # It may have been corrected meanwhile.
        if (now.settings, now.seats) != (before.settings, before.seats):
            raise InputError("The players were changed meanwhile. Judge the game again.", cause="stale_players")
        kept = [event for event in now.events if _is_from_audio(event) or isinstance(event, Announcement)]
        judged = with_doubts(
            replace(now, events=(*(event for event in seen.events if not _is_from_audio(event)), *kept))
        )
        judged = replace(judged, events=(*judged.events, *_transfer_corrections(now, judged)))
        write_record(path, judged, overwrite=True)


def _transfer_corrections(old: Record, new: Record) -> Iterator[Correction]:
    """Yield the corrections of `old`, moved to the times of the matching flips in `new`."""
    flips, moved = [event.at for event in new.events if isinstance(event, Flip)], list[Correction]()
    corrected: dict[float, Round] = {}
    for played in (played for played in play(old.settings, old.events).every_round if played.corrections):
        near = [at for at in flips if abs(at - played.revealed_at) <= SAME_ROUND_S and at not in corrected]
        at = min(near, key=lambda at: abs(at - played.revealed_at), default=played.revealed_at)
        corrected[at] = played
        moved += [] if near else [AddRound(at, played.card)]
        for correction in played.corrections:
            if not isinstance(correction, AddRound):
                moved.append(replace(correction, at=at))
            elif near and correction.card:
                moved.append(SetCard(at, correction.card))
    yield from moved
    game = play(new.settings, [*new.events, *moved])
    for at, played in corrected.items():
        now = round_flipped(game, at)
        # A confirmed round keeps the ruling that was confirmed, even if the new detections differ.
        if now and any(isinstance(correction, Confirm) for correction in played.corrections):
            yield from [SetWinner(at, played.winner)] * (now.winner != played.winner)
            yield from [SetFaults(at, played.faults)] * (now.faults != played.faults)


def _is_from_audio(event: Event) -> bool:
    doubted = isinstance(event, Doubt) and isinstance(event.reason, Reason) and event.reason.cause in SOUND_CAUSES
    return doubted or isinstance(event, Shout)
