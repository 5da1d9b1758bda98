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
from referee.storage.outputs import check_output

from .event_sources import Watch, WitnessFactory
from .prompts import Prompts, asks_of_a_fault, asks_who_shouted
from .scorebook import Scorebook, page_report
from .shouts import Ears

#: After a longer gap in a camera's frames, the table may have changed too much for the witnesses to carry on.
AWAY_S = 2.0
#: No more rounds than this fit in the seconds of which every picture is kept.
RECENT_ROUNDS = 12
#: Events are timed to the millisecond.
ROUNDING_S = 0.001
#: Far enough before a flip to be another round, and too near it to hold an attempt.
JUST_BEFORE_S = 0.2


def start_record(path: Path, plan: Plan, file: Path | None, overwrite: bool = False) -> None:
    """Write the header of a new game, which is watched in `file` or else by a camera."""
    video = identify(media.Video(file)) if file else None
    if plan.save_video and not file:
        video = VideoIdentity(video_beside(path.resolve()), mark=secrets.token_hex(8))
        check_output(video.path, overwrite)
    RecordWriter(path, plan.settings, video, overwrite or not holds_a_game(path), plan.seats).close()
    if video and not file:
        video.path.unlink(missing_ok=True)
    rounds_beside(path).unlink(missing_ok=True)


class Match:
    """Carries on the record at `path`, from a camera or from `file`. Close it after use, which closes the `ears`."""

    def __init__(
        self, path: Path, plan: Plan, file: Path | None, open_witnesses: WitnessFactory, ears: Ears | None
    ) -> None:
        self.plan, self.ears, self._from_file = plan, ears, file is not None
        self.paused = self._ended = self._overtime = False
        self.prompts, self.id = Prompts(), secrets.token_hex(8)
        self._report: tuple[Game | None, dict[str, Any]] = None, {}
        with ExitStack() as stack:
            stack.enter_context(no_downloads())
            if ears:
                stack.callback(ears.close)
            self._hears = ears is not None and not ears.sound.absent
            self.book = book = stack.enter_context(closing(Scorebook(path, ears.sound.skew if ears else 0.0)))
            book.set_ended(False)
            self.video = None if file else _video_to_save(book.header, path, plan.save_video)
            until = max(book.resumed_at, recorded_seconds(self.video.path) if self.video else 0)
            if file and book.header.video and book.header.video.fingerprint == identify_video(file).fingerprint:
                #: The time up to which a file has been judged before.
                self.judged_until, self.now = book.looked_until + ROUNDING_S, 0.0
                self._watch = Watch(book, open_witnesses, ears, recorded_until=self.judged_until)
            else:
                self.judged_until, self.now = 0.0, until and until + AWAY_S
                away_since = book.resumed_at + ROUNDING_S if book.game.rounds else None
                self._watch = Watch(book, open_witnesses, ears, away_since)
            stack.callback(self._watch.close)
            excerpts = None if self.video or book.header.video else rounds_beside(path)
            self.footage = stack.enter_context(closing(Footage(self.video, self._hears, excerpts)))
            self._stack = stack.pop_all()
        self._offset: float | None = None

    @property
    def phase(self) -> Literal["play", "paused", "end"]:
        if self._ended or (self.book.told.over and not self._overtime):
            return "end"
        return "paused" if self.paused else "play"

    def prepare(self) -> None:
        if self.phase == "play":
            self._watch.prepare()

    def feed(self, frame: Frame, behind_s: float = 0.0) -> None:
        """Take the source's next frame. The game's clock runs on while the game does not."""
        self._offset = self.now - frame.time if self._offset is None else self._offset
        if self.ears:
            self.ears.catch(frame.time, self._offset)
        frame = copy.copy(frame)
        frame.time = self.now = frame.time + self._offset
        seen_at = self._watch.seen_at
        if self.phase != "play" or (not self._from_file and seen_at is not None and frame.time - seen_at > AWAY_S):
            self.interrupt()
        if self.phase == "play":
            self.prompts.notice(self._watch.feed(frame, behind_s), self.book.game)
            self.footage.add(frame, self.book.game.rounds[-RECENT_ROUNDS:], self.ears.heard if self.ears else ())
            self._overtime &= self.book.told.over
            self.footage.save(self.book.told.rounds, self.now if self.phase == "play" else math.inf)

    def interrupt(self) -> None:
        self._watch.interrupt()
        self.footage.save(self.book.told.rounds)

    def end(self) -> None:
        """The players say that the game is over. They may yet play on, so a round with no answer stays hidden."""
        self._conclude(unanswered=False)
        self.book.set_ended(True)

    def finish(self) -> None:
        """Nothing more will be seen of this game. Unless its players had ended it, a round with no answer counts."""
        self._conclude(unanswered=not self.book.ended)

    def _conclude(self, unanswered: bool) -> None:
        self._watch.interrupt()
        self.book.finish(unanswered)
        self.footage.save(self.book.told.rounds)
        self._ended = True

    def resume(self) -> None:
        """Play on after a pause, or after an end that came too soon."""
        self.book.set_ended(False)
        self._overtime = self.book.told.over
        self.paused = self._ended = False

    def correct(self, line: Any, revision: str) -> None:
        self.book.correct(line, revision, self.now + ROUNDING_S)

    @property
    def missed_at(self) -> float:
        """A time for a round that was missed, at which it takes nothing from the round in play."""
        return max(self.book.in_play.revealed_at - JUST_BEFORE_S, 0) if self.book.in_play else self.now

    def close(self) -> None:
        with self._stack:
            self.end()

    @property
    def questions(self) -> list[dict[str, Any]]:
        """The calls that the players are asked about."""
        return [
            {
                "at": round(played.revealed_at, 3),
                "carrier": self.prompts.strayed(played),
                "shouter": None if _names_the_shouter(played) else asks_who_shouted(played, self.plan.settings.variant),
                **({"fault": fault} if (fault := asks_of_a_fault(played, self.plan.settings)) else {}),
            }
            for played in self.book.told.rounds
            if played.doubts or self.prompts.strayed(played)
        ]

    def state(self) -> dict[str, Any]:
        """What the players may know. It holds nothing of a round that is not over."""
        in_play = self.book.in_play
        return {
            "match": self.id,
            "record": str(self.book.path),
            "filmed": self.book.header.video is not None,
            "from_file": self._from_file,
            "game": self._game(),
            "seats": dict(self.plan.seats),
            "in_play": in_play and {"number": in_play.number, "checking": self.book.checking},
            "timed": in_play and in_play.flip.flip_seen and {"since": in_play.revealed_at, "early": _early(in_play)},
            "missing": [] if in_play or self.phase != "play" else self.prompts.missing,
            "questions": self.questions,
            "hears": self._hears,
        }

    def _game(self) -> dict[str, Any]:
        told = self.book.told
        if self._report[0] is not told:
            self._report = told, page_report(told) | {"revision": self.book.revision}
        return self._report[1]


def _early(played: Round) -> list[str]:
    """Those who surely did not wait. They are told at once, since the others can still win the card."""
    return [] if played.doubts else sorted(played.early)


def _names_the_shouter(played: Round) -> bool:
    return any(isinstance(correction, SetShouter) for correction in played.corrections)


def _video_to_save(header: Record, path: Path, asked: bool) -> VideoIdentity | None:
    """The recording that the game in that record was being filmed into, or else a new one if it is `asked` for."""
    if header.video and header.video.mark:
        with suppress(InputError):
            return replace(header.video, path=find_video(path, header))
        if header.video.path.is_file() and header.video.path.stat().st_size:
            raise InputError(f"{header.video.path} is damaged, or another game's video. Move it away, then carry on.")
        return header.video
    if asked:
        check_output(video_beside(path.resolve()), overwrite=False)
    return VideoIdentity(video_beside(path.resolve())) if asked else None
