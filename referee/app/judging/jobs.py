"""Videos that are judged in the background, one after the other, into the library."""

import json
import secrets
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from referee.app.library.games import kept_game
from referee.app.library.league import CLIP_ROUNDS, amend_entry
from referee.app.tasks import Cancelled
from referee.errors import InputError, told_to_page
from referee.record import read_record
from referee.replay.margin import closeness, margin_of
from referee.rules import Game, Round, Variant, play
from referee.storage.outputs import data_folder, make_folder, write_output
from referee.storage.trash import trash
from referee.vision.detect.locator import FRAME_RATE

from .cache import JudgingOptions, record_for
from .second_game import second_game_at

CUT_OFF = InputError("referee was stopped before this video was judged. Judge it again.", cause="cut_off")


@dataclass
class Job:
    videos: Sequence[Path]
    wishes: JudgingOptions
    id: str = field(default_factory=lambda: secrets.token_hex(6))
    stage: Literal["waiting", "judging", "done", "failed"] = "waiting"
    dismissed: bool = False
    progressed: bool = False
    """False for a video whose record was there already."""
    share: float | None = None
    """How much is judged, from 0 to 1, if the video's length is known."""
    record: Path | None = None
    outcome: dict[str, Any] = field(default_factory=dict)
    stamp: str | None = None
    """That of the record as this job wrote it."""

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
        self.progressed = True
        self.share = round(min(seconds / length, 1), 3) if length else None


class Jobs:
    """A job stays listed until it is dismissed, through restarts too. Close it after use."""

    def __init__(self) -> None:
        self._store, self._saving = data_folder() / "jobs.json", threading.Lock()
        self._jobs = {job.id: job for job in _read_jobs(self._store)}
        self._worker = ThreadPoolExecutor(1, "judge")
        #: What was said as each game was opened, and is not in its record.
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
        self._save()
        self._worker.submit(self._run, job)
        return job

    def dismiss(self, id: str) -> None:
        """Cancel it, if it is under way."""
        if job := self._jobs.pop(id, None):
            job.dismissed = True
            self._save()

    def retry(self, id: str) -> Job:
        """Begin again one that was cut off."""
        if not (job := self._jobs.get(id)):
            raise InputError("This video is no longer kept. Choose its file again.", cause="no_such_video")
        again = self.submit(job.videos, job.wishes)
        if again is not job:
            self.dismiss(id)
        return again

    def split(self, id: str) -> list[Job]:
        """Judge apart the two games that a job has found. Their joint record is kept if a person has changed it."""
        job = self._jobs.get(id)
        if not (job and job.record and job.record.exists() and job.outcome.get("second_game_at")):
            raise InputError("This video is no longer kept. Choose its file again.", cause="no_such_video")
        if kept_game(job.record).stamp == job.stamp:
            trash(job.record)
        else:
            amend_entry(job.record, league=False)
        cut = str(job.outcome["second_game_at"])
        parts = [
            self.submit(job.videos, part) for part in (replace(job.wishes, end=cut), replace(job.wishes, start=cut))
        ]
        self.dismiss(id)
        return parts

    def close(self) -> None:
        """Those under way are cancelled, and are listed as cut off at the next start."""
        for job in self.listed:
            job.dismissed = True
        self._worker.shutdown()

    def _save(self) -> None:
        with self._saving, suppress(InputError):  # On a full disk, the job itself will say so.
            make_folder(self._store.parent)
            write_output(self._store, json.dumps([asdict(job) for job in self.listed], default=str).encode())

    def _run(self, job: Job) -> None:
        if job.dismissed:
            return
        job.stage, early = "judging", list[str]()
        try:
            job.record, _ = record_for(job.videos, job.wishes, None, job.progress, early.append)
            job.stamp = kept_game(job.record).stamp if job.progressed else None
            game = _game_in(job.record)
        except Cancelled:
            return
        except Exception as error:
            job.outcome, job.stage = _explained(error, job.videos), "failed"
            self._save()
            return
        second, disputed = second_game_at(game), _disputed(game)
        self.warnings[job.record] = early
        job.outcome = {
            "game": job.record.stem,
            "second_game_at": second,
            "dispute_at": disputed and disputed.revealed_at,
        }
        job.stage = "done"
        self._save()


def _game_in(path: Path) -> Game:
    record = read_record(path, views=False)
    return play(record.settings, record.events)


def _read_jobs(store: Path) -> list[Job]:
    """Those that were under way have failed. A damaged store loses only the list, since videos and games are apart."""
    jobs = []
    with suppress(OSError, KeyError, RecursionError, TypeError, ValueError):
        for saved in json.loads(store.read_bytes()):
            wishes = JudgingOptions(**saved["wishes"])
            variant, profile = wishes.variant and Variant(wishes.variant), wishes.profile and Path(wishes.profile)
            job = Job([*map(Path, saved["videos"])], replace(wishes, variant=variant, profile=profile), saved["id"])
            job.stage, job.outcome, job.stamp = saved["stage"], saved["outcome"], saved["stamp"]
            job.record = saved["record"] and Path(saved["record"])
            jobs.append(replace(job, stage="failed", outcome=CUT_OFF.explained()) if job.active else job)
    return jobs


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
