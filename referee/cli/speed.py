"""The command that measures speed and memory."""

import os
import platform
from typing import Annotated, Any

import typer
from rich import box
from rich.table import Table

from .options import AsJson, Players, VideoFile
from .output import console, print_json


def benchmark(
    video: VideoFile,
    players: Players = None,
    runs: Annotated[int, typer.Option(min=1, help="Keep the fastest of this many runs.")] = 3,
    landmarks: Annotated[bool, typer.Option(help="Also time MediaPipe on every frame, once. It is slow.")] = True,
    as_json: AsJson = False,
) -> None:
    """Time the judge, start-up included, beside plain decoding and beside MediaPipe on every frame."""
    from referee.app.benchmark import measure

    result: dict[str, Any] = measure(video, players, runs, landmarks) | {
        "cores": os.cpu_count(),
        "machine": platform.machine(),
    }
    if as_json:
        print_json(result)
        return
    table = Table("", "Seconds", "Times decoding", box=box.HORIZONTALS)
    for name, key in [
        ("PyAV decoding to BGR", "decode_s"),
        ("referee judge", "judge_s"),
        ("MediaPipe on every frame", "landmarks_s"),
    ]:
        if result[key]:
            table.add_row(name, f"{result[key]:.2f}", f"{result[key] / result['decode_s']:.2f}")
    console().print(table)
    memory = f" The judge's peak memory was {result['peak_mb']} MB." if result["peak_mb"] else ""
    console().print(
        f"{result['frames']} frames of {result['width']} x {result['height']}, on {result['cores']} cores.{memory}"
    )
