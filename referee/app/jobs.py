"""Videos that are judged in the background, one after the other, into the library."""

import secrets
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from referee.errors import InputError, told_to_page
from referee.record import read_record
from referee.replay.margin import closeness, margin_of
from referee.rules import Game, Round, play
from referee.vision.detect.detector import FRAME_RATE

from .reviewing import JudgingOptions, record_for
from .sample import SAMPLE
from .second_game import second_game_at, second_game_warning
from .tasks import Cancelled

#: A video with no more rounds than this was cut out to settle one of them.
CLIP_ROUNDS = 2


@dataclass
class Job:
    videos: Sequence[Path]
    wishes: JudgingOptions
    id: str = field(default_factory=lambda: secrets.token_hex(6))
    stage: Literal["waiting", "judging", "done", "failed"] = "waiting"
    dismissed: bool = False
    share: float | None = None
    """How much is judged, from 0 to 1, if the video's length is known."""
    record: Path | None = None
    outcome: dict[str, Any] = field(default_factory=dict)

    @property
    def active(self) -> bool:
        return self.stage in ("waiting", "judging")

    def state(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "names": [video.name for video in self.videos],
            "part": self.wishes.part,
            "stage": self.stage,
            "share": self.share,
            **self.outcome,
        }

    def progress(self, seconds: float, length: float | None) -> None:
        if self.dismissed:
            raise Cancelled
        self.share = round(min(seconds / length, 1), 3) if length else None


class Jobs:
    """A job stays listed until it is dismissed, so its outcome waits for a page that was closed. Close it after use."""

    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._worker = ThreadPoolExecutor(1, "judge")
        #: What the judge said of each game that it made.
        self.warnings: dict[Path, list[str]] = {}

    @property
    def listed(self) -> list[Job]:
        return list(self._jobs.values())

    def submit(self, videos: Sequence[Path], wishes: JudgingOptions) -> Job:
        """A job that is under way is not begun again."""
        wishes.check()
        if same := next(
            (job for job in self.listed if job.active and (job.videos, job.wishes) == (videos, wishes)), None
        ):
            return same
        job = Job(videos, wishes)
        self._jobs[job.id] = job
        self._worker.submit(self._run, job)
        return job

    def dismiss(self, id: str) -> None:
        """Cancel it, if it is under way."""
        if job := self._jobs.pop(id, None):
            job.dismissed = True

    def split(self, id: str) -> list[Job]:
        """Judge apart the two games that a job has found. Their joint record goes, unless it has been corrected."""
        job = self._jobs.get(id)
        if not (job and job.record and job.outcome.get("second_game_at")):
            raise InputError("This video is no longer kept. Choose its file again.", cause="no_such_video")
        cut, game = str(job.outcome["second_game_at"]), _game_in(job.record)
        parts = [
            self.submit(job.videos, replace(job.wishes, end=cut)),
            self.submit(job.videos, replace(job.wishes, start=cut)),
        ]
        if not any(played.corrections for played in game.every_round):
            job.record.unlink(missing_ok=True)
        self.dismiss(id)
        return parts

    def close(self) -> None:
        for job in self.listed:
            self.dismiss(job.id)
        self._worker.shutdown()

    def _run(self, job: Job) -> None:
        if job.dismissed:
            return
        job.stage, early = "judging", list[str]()
        try:
            job.record, warnings = record_for(job.videos, job.wishes, None, job.progress, early.append, _date_of(job))
            game = _game_in(job.record)
        except Cancelled:
            return
        except Exception as error:
            job.outcome, job.stage = _explained(error, job.videos), "failed"
            return
        second, disputed = second_game_at(game), _disputed(game)
        self.warnings[job.record] = [said for said in (*early, *warnings) if said not in second_game_warning(game)]
        job.outcome = {
            "game": job.record.stem,
            "second_game_at": second,
            "dispute_at": disputed and disputed.revealed_at,
        }
        job.stage = "done"


def _game_in(path: Path) -> Game:
    record = read_record(path, views=False)
    return play(record.settings, record.events)


def _date_of(job: Job) -> str:
    """A file is last changed when its filming ends. The second game in it is dated that much later than the first."""
    filmed = datetime.now().timestamp() if job.videos[0] == SAMPLE else job.videos[0].stat().st_mtime
    return datetime.fromtimestamp(filmed + job.wishes.part[0]).isoformat(timespec="seconds")


def _disputed(game: Game) -> Round | None:
    """In a short clip, the round that is in doubt, or else the closer one."""

    def plainness(played: Round) -> tuple[object, ...]:
        margin = margin_of(played, game.settings, 1 / FRAME_RATE)
        return not played.attempts, not played.doubts, not margin, margin and closeness(margin)

    return min(game.rounds, key=plainness, default=None) if len(game.rounds) <= CLIP_ROUNDS else None


def _explained(error: Exception, videos: Sequence[Path]) -> dict[str, Any]:
    said = told_to_page(error, "Judging")
    for video in videos:
        said["error"] = said["error"].replace(str(video), video.name)
    return said
