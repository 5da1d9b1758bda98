"""One game at the table, from its first frame to its last: in play, paused, or at its end."""

import copy
import math
import secrets
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from referee import media
from referee.errors import InputError
from referee.live.recording.footage import Footage
from referee.live.setup.plan import Plan, holds_a_game, rounds_beside, video_beside
from referee.media import Frame
from referee.media.files.recorder import recorded_seconds
from referee.pipeline.videos import identify
from referee.record import Record, RecordWriter, VideoIdentity, find_video, identify_video
from referee.replay.fingers.downloads import no_downloads
from referee.rules import Game, Round, SetShouter
from referee.storage import check_output

from .event_sources import EventFeed, OpenSources
from .prompts import Prompts, asks_of_a_fault, asks_who_shouted
from .scorebook import Scorebook, page_report
from .shouts import ShoutSource

#: After a longer gap in a camera's frames, the event sources are restarted.
AWAY_S = 2.0
#: No more rounds than this fit in the footage's buffer of recent frames.
RECENT_ROUNDS = 12
#: Events are timed to the millisecond.
ROUNDING_S = 0.001
#: A missed round is inserted this long before the open one, which is too short to hold an attempt.
JUST_BEFORE_S = 0.2


def start_record(path: Path, plan: Plan, file: Path | None, overwrite: bool = False) -> None:
    """Write the header of a new game's record. `file` is its video, or None for a camera."""
    video = identify(media.Video(file)) if file else None
    if plan.save_video and not file:
        video = VideoIdentity(video_beside(path.resolve()), mark=secrets.token_hex(8))
        check_output(video.path, overwrite)
    RecordWriter(path, plan.settings, video, overwrite or not holds_a_game(path), plan.seats).close()
    if video and not file:
        video.path.unlink(missing_ok=True)
    rounds_beside(path).unlink(missing_ok=True)


class Match:
    """Continues the record at `path`, from a camera or from `file`. Closing it also closes `shout_source`."""

    def __init__(
        self, path: Path, plan: Plan, file: Path | None, open_sources: OpenSources, shout_source: ShoutSource | None
    ) -> None:
        self.plan, self.shout_source, self._from_file = plan, shout_source, file is not None
        self.paused = self._ended = self._overtime = False
        self.prompts, self.id = Prompts(), secrets.token_hex(8)
        self._report: tuple[Game | None, dict[str, Any]] = None, {}
        with ExitStack() as stack:
            stack.enter_context(no_downloads())
            if shout_source:
                stack.callback(shout_source.close)
            self._hears = shout_source is not None and not shout_source.sound.absent
            self.scorebook = scorebook = stack.enter_context(
                closing(Scorebook(path, shout_source.sound.skew if shout_source else 0.0))
            )
            scorebook.set_ended(False)
            self.video = None if file else _video_to_save(scorebook.header, path, plan.save_video)
            until = max(scorebook.resumed_at, recorded_seconds(self.video.path) if self.video else 0)
            if (
                file
                and scorebook.header.video
                and scorebook.header.video.fingerprint == identify_video(file).fingerprint
            ):
                #: The time up to which a file has been judged before.
                self.judged_until, self.now = scorebook.last_view_at + ROUNDING_S, 0.0
                self._feed = EventFeed(scorebook, open_sources, shout_source, recorded_until=self.judged_until)
            else:
                self.judged_until, self.now = 0.0, until and until + AWAY_S
                away_since = scorebook.resumed_at + ROUNDING_S if scorebook.game.rounds else None
                self._feed = EventFeed(scorebook, open_sources, shout_source, away_since)
            stack.callback(self._feed.close)
            excerpts = None if self.video or scorebook.header.video else rounds_beside(path)
            self.footage = stack.enter_context(closing(Footage(self.video, self._hears, excerpts)))
            self._stack = stack.pop_all()
        self._offset: float | None = None

    @property
    def phase(self) -> Literal["play", "paused", "end"]:
        if self._ended or (self.scorebook.announced.over and not self._overtime):
            return "end"
        return "paused" if self.paused else "play"

    def prepare(self) -> None:
        if self.phase == "play":
            self._feed.prepare()

    def feed(self, frame: Frame, behind_s: float = 0.0) -> None:
        """Process the source's next frame. The game's clock keeps running during a pause."""
        self._offset = self.now - frame.time if self._offset is None else self._offset
        if self.shout_source:
            self.shout_source.read(frame.time, self._offset)
        frame = copy.copy(frame)
        frame.time = self.now = frame.time + self._offset
        seen_at = self._feed.seen_at
        if self.phase != "play" or (not self._from_file and seen_at is not None and frame.time - seen_at > AWAY_S):
            self.interrupt()
        if self.phase == "play":
            self.prompts.observe(self._feed.feed(frame, behind_s), self.scorebook.game)
            self.footage.add(
                frame, self.scorebook.game.rounds[-RECENT_ROUNDS:], self.shout_source.heard if self.shout_source else ()
            )
            self._overtime &= self.scorebook.announced.over
            self.footage.save(self.scorebook.announced.rounds, self.now if self.phase == "play" else math.inf)

    def interrupt(self) -> None:
        self._feed.interrupt()
        self.footage.save(self.scorebook.announced.rounds)

    def end(self) -> None:
        """End the game at the players' request. An unanswered round stays hidden, since they may resume."""
        self._conclude(unanswered=False)
        self.scorebook.set_ended(True)

    def finish(self) -> None:
        """End the game because the video has ended. An unanswered round counts, unless the players had ended it."""
        self._conclude(unanswered=not self.scorebook.ended)

    def _conclude(self, unanswered: bool) -> None:
        self._feed.interrupt()
        self.scorebook.finish(unanswered)
        self.footage.save(self.scorebook.announced.rounds)
        self._ended = True

    def resume(self) -> None:
        """Play on after a pause, or after an end that came too soon."""
        self.scorebook.set_ended(False)
        self._overtime = self.scorebook.announced.over
        self.paused = self._ended = False

    def correct(self, line: Any, revision: str) -> None:
        self.scorebook.correct(line, revision, self.now + ROUNDING_S)

    @property
    def missed_at(self) -> float:
        """The time at which a missed round can be inserted without affecting the open round."""
        return max(self.scorebook.in_play.revealed_at - JUST_BEFORE_S, 0) if self.scorebook.in_play else self.now

    def close(self) -> None:
        with self._stack:
            self.end()

    @property
    def questions(self) -> list[dict[str, Any]]:
        """The calls that the players are asked about."""
        return [
            {
                "at": round(played.revealed_at, 3),
                "carrier": self.prompts.wrong_carrier(played),
                "shouter": None if _names_the_shouter(played) else asks_who_shouted(played, self.plan.settings.variant),
                **({"fault": fault} if (fault := asks_of_a_fault(played, self.plan.settings)) else {}),
            }
            for played in self.scorebook.announced.rounds
            if played.doubts or self.prompts.wrong_carrier(played)
        ]

    def state(self) -> dict[str, Any]:
        """The state for the pages. It reveals nothing of a round that is still open."""
        in_play = self.scorebook.in_play
        return {
            "match": self.id,
            "record": str(self.scorebook.path),
            "filmed": self.scorebook.header.video is not None,
            "from_file": self._from_file,
            "game": self._game(),
            "seats": dict(self.plan.seats),
            "in_play": in_play and {"number": in_play.number, "checking": self.scorebook.checking},
            "timed": in_play and in_play.flip.flip_seen and {"since": in_play.revealed_at, "early": _early(in_play)},
            "missing": [] if in_play or self.phase != "play" else self.prompts.missing,
            "questions": self.questions,
            "hears": self._hears,
        }

    def _game(self) -> dict[str, Any]:
        announced = self.scorebook.announced
        if self._report[0] is not announced:
            self._report = announced, page_report(announced) | {"revision": self.scorebook.revision}
        return self._report[1]


def _early(played: Round) -> list[str]:
    """The players who certainly broke their wait. This is shown at once, since the others can still win."""
    return [] if played.doubts else sorted(played.early)


def _names_the_shouter(played: Round) -> bool:
    return any(isinstance(correction, SetShouter) for correction in played.corrections)


def _video_to_save(header: Record, path: Path, asked: bool) -> VideoIdentity | None:
    """The game's existing recording, or else a new one if `asked` is set."""
    if header.video and header.video.mark:
        with suppress(InputError):
            return replace(header.video, path=find_video(path, header))
        if header.video.path.is_file() and header.video.path.stat().st_size:
            raise InputError(f"{header.video.path} is damaged, or another game's video. Move it away, then carry on.")
        return header.video
    if asked:
        check_output(video_beside(path.resolve()), overwrite=False)
    return VideoIdentity(video_beside(path.resolve())) if asked else None
