"""A queue of videos that are judged in the background, one at a time, and saved in the library."""

import json
import secrets
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from referee.app.library.games import read_game, save_json, saved_game
from referee.app.library.league import CLIP_ROUNDS, update_league_entry
from referee.app.tasks import Cancelled, ProgressTracker
from referee.errors import InputError, error_json
from referee.replay.margin import closeness, margin_of
from referee.rules import Game, Round, Variant
from referee.storage import data_folder, trash
from referee.vision.detect.locator import FRAME_RATE

from .cache import JudgingOptions, find_or_judge
from .second_game import second_game_at

INTERRUPTED = InputError("referee was stopped before this video was judged. Judge it again.", cause="cut_off")
NO_SUCH_VIDEO = "This video is no longer kept. Choose its file again."


@dataclass
class Job:
    videos: Sequence[Path]
    options: JudgingOptions
    id: str = field(default_factory=lambda: secrets.token_hex(6))
    stage: Literal["waiting", "judging", "done", "failed"] = "waiting"
    outcome: dict[str, Any] = field(default_factory=dict)
    record: Path | None = None
    stamp: str | None = None
    """The record's stamp as this job wrote it. None if the record existed already."""
    progress: ProgressTracker = field(default_factory=ProgressTracker)

    @property
    def active(self) -> bool:
        return self.stage in ("waiting", "judging")

    def state(self) -> dict[str, Any]:
        about = {"id": self.id, "names": [video.name for video in self.videos], "part": self.options.part}
        return {**about, "stage": self.stage, "share": self.progress.fraction, **self.outcome}


class Jobs:
    """The queue. A job stays listed until it is dismissed, also across restarts. Close it after use."""

    def __init__(self) -> None:
        self._file, self._save_lock = data_folder() / "jobs.json", threading.Lock()
        self._jobs = {job.id: job for job in _load_jobs(self._file)}
        self._worker = ThreadPoolExecutor(1, "judge")
        #: By record, the warnings from opening a video that are not saved in the record itself.
        self.warnings: dict[Path, list[str]] = {}

    @property
    def listed(self) -> list[Job]:
        return list(self._jobs.values())

    def submit(self, videos: Sequence[Path], options: JudgingOptions) -> Job:
        """Queue a job, or return the same job if it is active already."""
        options.check()
        for job in self.listed:
            if job.active and (job.videos, job.options) == (videos, options):
                return job
        job = Job(videos, options)
        self._jobs[job.id] = job
        self._save()
        self._worker.submit(self._run, job)
        return job

    def dismiss(self, id: str) -> None:
        """Remove a job from the list, and cancel it if it is active."""
        if job := self._jobs.pop(id, None):
            job.progress.cancelled = True
            self._save()

    def retry(self, id: str) -> Job:
        """Restart a job that was interrupted."""
        if not (job := self._jobs.get(id)):
            raise InputError(NO_SUCH_VIDEO, cause="no_such_video")
        restarted = self.submit(job.videos, job.options)
        if restarted is not job:
            self.dismiss(id)
        return restarted

    def split(self, id: str) -> list[Job]:
        """Judge the two games that a job found separately. Keep their joint record only if a person has changed it."""
        job = self._jobs.get(id)
        if not (job and job.record and job.record.exists() and (time := job.outcome.get("second_game_at"))):
            raise InputError(NO_SUCH_VIDEO, cause="no_such_video")
        if saved_game(job.record).stamp == job.stamp:
            trash(job.record)
        else:
            update_league_entry(job.record, league=False)
        first = self.submit(job.videos, replace(job.options, end=str(time)))
        second = self.submit(job.videos, replace(job.options, start=str(time)))
        self.dismiss(id)
        return [first, second]

    def close(self) -> None:
        """Cancel the active jobs. The next start lists them as interrupted."""
        for job in self.listed:
            job.progress.cancelled = True
        self._worker.shutdown()

    def _save(self) -> None:
        with self._save_lock, suppress(InputError):  # On a full disk, the job itself reports the error.
            jobs = [asdict(job) for job in self.listed]
            for job in jobs:
                job["wishes"] = job.pop("options")  # The key in the released file format.
            save_json(self._file, jobs)

    def _run(self, job: Job) -> None:
        if job.progress.cancelled:
            return
        job.stage, warnings = "judging", list[str]()
        try:
            job.record, _ = find_or_judge(job.videos, job.options, None, job.progress, warnings.append)
            job.stamp = saved_game(job.record).stamp if job.progress.started else None
            self.warnings[job.record] = warnings
            game = read_game(job.record)
            times = {"second_game_at": second_game_at(game), "dispute_at": _disputed_flip_time(game)}
            job.outcome, job.stage = {"game": job.record.stem, **times}, "done"
        except Cancelled:
            return
        except Exception as error:
            outcome = error_json(error, "Judging")
            for video in job.videos:  # The user knows the file's name, but not its path in the data folder.
                outcome["error"] = outcome["error"].replace(str(video), video.name)
            job.outcome, job.stage = outcome, "failed"
        self._save()


def _load_jobs(file: Path) -> list[Job]:
    """Read the saved jobs, and mark the active ones as failed. A damaged file loses no video and no game."""
    jobs = []
    with suppress(OSError, KeyError, RecursionError, TypeError, ValueError):
        for saved in json.loads(file.read_bytes()):
            options = JudgingOptions(**saved["wishes"])
            variant, profile = options.variant and Variant(options.variant), options.profile and Path(options.profile)
            videos, options = [*map(Path, saved["videos"])], replace(options, variant=variant, profile=profile)
            record = saved["record"] and Path(saved["record"])
            job = Job(videos, options, saved["id"], saved["stage"], saved["outcome"], record, saved["stamp"])
            jobs.append(replace(job, stage="failed", outcome=INTERRUPTED.explained()) if job.active else job)
    return jobs


def _disputed_flip_time(game: Game) -> float | None:
    """Guess which round a short clip was uploaded for: the one in doubt, or else the one with the closer finish."""

    def rank(played: Round) -> tuple[object, ...]:
        margin = margin_of(played, game.settings, 1 / FRAME_RATE)
        return not played.attempts, not played.doubts, not margin, margin and closeness(margin)

    return min(game.rounds, key=rank).revealed_at if 0 < len(game.rounds) <= CLIP_ROUNDS else None
