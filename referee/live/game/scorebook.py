"""A live game's record and rulings, and which rounds have been announced."""

import math
import tempfile
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from referee.errors import InputError, writing
from referee.pipeline.detection import missed_event_doubts
from referee.record import read_record, report, write_record
from referee.record.corrections import STALE_MESSAGE, read_correction, revision_of
from referee.record.reporting import log_rounds
from referee.record.statistics import card_kind, reaction_time, statistics
from referee.record.writer import SharedRecord
from referee.replay.margin import closeness, margin_of
from referee.replay.outcomes import in_doubt
from referee.rules import AddRound, Announcement, Event, Game, Round, View, play
from referee.rules.game import round_flipped, was_ended
from referee.storage import LOCK_TIMEOUT_S, claim
from referee.vision.detect.locator import FRAME_RATE

from .shouts import out_of_step

#: A decision that is pending for this long is shown as "checking".
WAITING_S = 0.8
#: No attempt this long before a flip can belong to its round, however uncertain its time.
LEAD_S = 2.0
#: The longest wait for the record's lock during play. After that, events are queued in memory.
PLAY_LOCK_TIMEOUT_S = 0.5


class Scorebook:
    """Appends to the record at `path`. `game` has every round, and `announced` only the announced ones.

    A round is announced once it has closed, no pending event could change it, and it is on disk. While writing fails,
    events are queued and `problem` says why. Other programs may append corrections. Shouts may be `skew` seconds out
    of step with the video. Close it after use.
    """

    game: Game
    announced: Game

    def __init__(self, path: Path, skew: float = 0.0) -> None:
        self.path, self._skew = path, skew
        # Views are most of a record, and change no ruling. They are written and forgotten.
        self._file = SharedRecord(path, views=False, one_game=True)
        self._file.repair()
        record = read_record(path)
        self.header = replace(record, events=())
        #: The times of the record's last event and of its last view.
        self.resumed_at = max((event.at for event in record.events), default=0.0)
        self.last_view_at = max((event.at for event in record.events if isinstance(event, View)), default=-math.inf)
        self.problem: str | None = None
        self.checking = False
        self._unsaved: deque[Event] = deque()
        self._now = self.resumed_at
        self._ruled_on = self._seen
        self.game = play(record.settings, self._ruled_on)
        until = max((event.at for event in self._events if isinstance(event, Announcement)), default=-math.inf)
        self._announced_flips = {r.revealed_at for r in self.game.every_round if _closed_by(r, until)}
        self._update_announced()
        with writing(path):
            self._claim = claim(path)

    @property
    def in_play(self) -> Round | None:
        """The latest round, if it has not been announced."""
        return self.game.rounds[-1] if len(self.game.rounds) > len(self.announced.rounds) else None

    @property
    def revision(self) -> str:
        return revision_of(self._file)

    @property
    def _events(self) -> list[Event]:
        return [*self._file.events, *self._unsaved]

    @property
    def _seen(self) -> list[Event]:
        return [event for event in self._events if not isinstance(event, Announcement)]

    @property
    def ended(self) -> bool:
        """Whether the record says that the round in play does not count."""
        return was_ended(self._events)

    def follow(self) -> None:
        """Read what other programs have appended to the record."""
        self._save()
        self._rule()

    def add(self, events: Iterable[Event]) -> None:
        """Append the events that the record does not have yet."""
        for event in events:
            if isinstance(event, View):
                self._write_view(event)
            elif event not in self._events:
                self._unsaved.append(event)
        self._save()
        self._rule()

    def advance(self, now: float, pending_since: float = math.inf) -> None:
        """Announce the rounds that closed before both `now` and `pending_since`."""
        self._now, unannounced = now, self.game.rounds[len(self.announced.rounds) :]
        self._announce([played for played in unannounced if _closed_by(played, min(now, pending_since))])
        latest = self.in_play
        self.checking = latest is not None and (_closed_by(latest, now) or now - pending_since > WAITING_S)

    def finish(self, unanswered: bool = True) -> None:
        """Announce the remaining rounds. One that is still open is included only with `unanswered`."""
        unannounced = self.game.rounds[len(self.announced.rounds) :]
        self._announce([played for played in unannounced if unanswered or played.closed_at is not None])

    def set_ended(self, ended: bool) -> None:
        """Record that the players stopped in mid-round, or that they have resumed."""
        if ended != self.ended and (not ended or (self.in_play and self.in_play.closed_at is None)):
            self._unsaved.append(Announcement(self._now, ended))
            self._save()

    def correct(self, line: Any, revision: str, now: float = math.inf) -> None:
        """Append a correction, given as a line of the record. It is on the disk when this returns."""
        with self._file.locked():
            self._rule()
            if revision != self.revision:
                raise InputError(STALE_MESSAGE, cause="stale")
            event = read_correction(line, self.game, now)
            if event is None:
                return
            if isinstance(event, AddRound) and self.in_play and event.at > self.in_play.revealed_at:
                raise InputError(
                    "That time is in the round in play. Choose an earlier one, or wait for the verdict.",
                    cause="in_play",
                )
            if not isinstance(event, AddRound) and not round_flipped(self.announced, event.at):
                raise InputError(
                    "No round that is over was flipped at that time. Wait for the verdict, then correct it.",
                    cause="in_play",
                )
            if not self._save():
                raise InputError(self.problem, cause="not_saved")
            self._file.append(event)
        self._rule()

    def close(self) -> None:
        """If the record still cannot be written, save the game in a temporary folder and raise InputError."""
        with self._claim:
            saved = self._save(LOCK_TIMEOUT_S)
        self._rule()
        if not saved:
            try:
                rescue = Path(tempfile.mkdtemp(prefix="referee-")) / self.path.name
                write_record(rescue, replace(self.header, events=self._events))
            except (OSError, InputError):
                raise InputError(
                    f"{self.problem} It holds the {len(self.announced.rounds)} announced rounds."
                ) from None
            raise InputError(f"{self.problem} It holds every announced round, and the whole game is now in {rescue}.")

    def _announce(self, rounds: list[Round]) -> None:
        if not rounds or not self._save():
            return
        ends = [self._now if played.closed_at is None else played.closed_at for played in rounds]
        # Only the last rounds are replayed, so that verdicts do not get slower as the game goes on.
        events = [event for event in self._seen if event.at >= rounds[0].revealed_at - LEAD_S]
        doubts = [
            *missed_event_doubts(replace(self.header, events=events)),
            *out_of_step(self.game.settings, events, self._skew),
        ]
        self.add([*(d for d in doubts if rounds[0].revealed_at <= d.at <= ends[-1]), Announcement(ends[-1])])
        if not self._unsaved:
            self._announced_flips.update(played.revealed_at for played in rounds)
            self._update_announced()
            log_rounds(self.game, events, self.game.rounds[rounds[0].number - 1 : rounds[-1].number])

    def _rule(self) -> None:
        if (events := self._seen) != self._ruled_on:
            self.game, self._ruled_on = play(self.game.settings, events), events
            self._update_announced()

    def _update_announced(self) -> None:
        # Only a round that was announced can have been corrected, unless a person added it.
        self._announced_flips.update(r.revealed_at for r in self.game.rounds if r.corrections)
        unannounced = next((r for r in self.game.rounds if r.revealed_at not in self._announced_flips), None)
        self.announced = self.game.before(unannounced.number) if unannounced else self.game

    def _save(self, timeout: float | None = None) -> bool:
        """Read the record's new lines and write the queued events. Returns whether all were written."""
        try:
            self._file.refresh()
            while self._unsaved:
                with self._file.locked(timeout or (0 if self.problem else PLAY_LOCK_TIMEOUT_S)):
                    self._file.append(self._unsaved[0])
                self._unsaved.popleft()
        except InputError as error:
            self.problem = str(error)
        else:
            self.problem = None
        return not self.problem

    def _write_view(self, view: View) -> None:
        # A resumed file is skipped up to the last view, so a view must not be written before a queued event.
        if self._save():
            with suppress(InputError), self._file.locked(0):
                self._file.append(view, sync=False)


def _closed_by(played: Round, time: float) -> bool:
    return played.closed_at is not None and played.closed_at <= time


def page_report(game: Game) -> dict[str, Any]:
    """The report, with the statistics, the flip time of the `closest` race, and more on each round."""
    document: dict[str, Any] = report(game) | {"statistics": statistics(game), "waits": dict(game.settings.waits)}
    settings, races = game.settings, {}
    for entry, played in zip(document["rounds"], game.rounds, strict=True):
        margin = margin_of(played, settings, 1 / FRAME_RATE)
        entry["margin"], entry["in_doubt"] = margin and margin.report(), in_doubt(played, settings)
        entry["kind"] = card_kind(played)
        entry["reaction"] = reaction_time(played, played.winner, settings.variant) if played.winner else None
        if margin and margin.race:
            races[entry["revealed_at"]] = closeness(margin)
    return document | {"closest": min(races, key=races.__getitem__, default=None)}
