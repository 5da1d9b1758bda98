"""Times the judge against two yardsticks, in one run on one machine."""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from referee.errors import InputError
from referee.media import Video
from referee.media.files.container import open_container
from referee.replay.landmarks import Landmarker


def measure(path: Path, players: str | None, runs: int, landmarks: bool) -> dict[str, Any]:
    """Seconds for each job, the fastest of `runs`. The judge is a process of its own, so its start-up counts."""
    with Video(path) as video:
        width, height = video.size_wh
    # A child's peak memory starts from its parent's, so the judge goes first, while this process is small.
    judge_s = min(_timed(lambda: _judge(path, players))[0] for _ in range(runs))
    peak_mb = _children_peak_mb()
    decode_s, frames = min(_timed(lambda: _decode(path, lambda _: None)) for _ in range(runs))
    landmarks_s = None
    if landmarks:
        with Landmarker() as landmarker:
            landmarks_s = _timed(lambda: _decode(path, landmarker.find))[0]
    times = {"decode_s": decode_s, "judge_s": judge_s, "landmarks_s": landmarks_s}
    return {"frames": frames, "width": width, "height": height, **times, "peak_mb": peak_mb}


def _timed(job: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = job()
    return round(time.perf_counter() - start, 3), result


def _decode(path: Path, use: Callable[[np.ndarray], object]) -> int:
    count = 0
    with open_container(path) as container:
        container.streams.video[0].thread_type = "AUTO"
        for frame in container.decode(video=0):
            use(frame.to_ndarray(format="bgr24"))
            count += 1
    return count


def _judge(path: Path, players: str | None) -> None:
    command = [sys.executable, "-P", "-m", "referee", "judge", "--json", *([f"--players={players}"] if players else [])]
    done = subprocess.run([*command, "--", str(path)], capture_output=True, text=True, check=False)
    if done.returncode:
        raise InputError(done.stderr.strip().removeprefix("error: "))


def _children_peak_mb() -> int | None:
    if sys.platform == "win32":
        return None
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return round(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit / 1e6)
