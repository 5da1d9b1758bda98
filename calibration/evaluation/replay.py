"""Time a replay against a plain re-encode, and a dispute deep in a long file against one in a short file.

python -m calibration.evaluation.replay [--runs 3] [--only replay|dispute]

The files are the sample game, looped by stream copy. Each job is a process of its own, so its start-up counts, and
the fastest run is kept. Read the wall time on a quiet machine, and the CPU time on a busy one.
"""

import os
import subprocess
import sys
import time
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import typer

from referee.app.judging import video as judging
from referee.app.sample import SAMPLE, SAMPLE_PLAYERS
from referee.media import Video
from referee.media.files.video_writer import encoder_options
from referee.record import Record, identify_video, write_record
from referee.rules import Doubt, Event, Grab

#: The sample game lasts half a minute.
SHORT_LOOPS, LONG_LOOPS = 2, 60
#: The sample's photo finish is disputed: in its second loop, and in the one that starts at minute 25.
DISPUTED_S, SHORT_LOOP, LONG_LOOP = 20.5, 1, 50
#: It imports nothing but PyAV, and never leaves Y'CbCr.
RE_ENCODE = f"""
import sys, av
with av.open(sys.argv[1]) as source, av.open(sys.argv[2], "w") as copy:
    read = source.streams.video[0]
    written = copy.add_stream("libx264", read.average_rate, {encoder_options()})
    written.width, written.height, written.pix_fmt = read.width, read.height, "yuv420p"
    read.thread_type = written.thread_type = "AUTO"
    for frame in source.decode(read):
        frame.pict_type = 0
        copy.mux(written.encode(frame))
    copy.mux(written.encode())
"""

Command = list[str | Path]


class Trial(StrEnum):
    REPLAY = "replay"
    DISPUTE = "dispute"


def write_looped(path: Path, game: Record, seconds: float, loops: int) -> Path:
    """The sample game over and over, with its record beside it."""
    with av.open(path, "w") as looped, av.open(SAMPLE) as template:
        stream = looped.add_stream_from_template(template.streams.video[0])
        for loop in range(loops):
            with av.open(SAMPLE) as source:
                for packet in source.demux(video=0):
                    if packet.pts is not None and packet.dts is not None and packet.time_base:
                        shift = round(loop * seconds / packet.time_base)
                        packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                        looped.mux(packet)
    events = tuple(_later(event, loop * seconds) for loop in range(loops) for event in game.events)
    write_record(path.with_suffix(".jsonl"), replace(game, events=events, video=identify_video(path)))
    return path


def _later(event: Event, seconds: float) -> Event:
    if isinstance(event, Grab | Doubt) and event.until is not None:
        event = replace(event, until=event.until + seconds)
    evidence = dict(getattr(event, "evidence", {}))
    evidence |= {key: evidence[key] + seconds for key in ("read_at", "arrived") if key in evidence}
    if "rivals" in evidence:
        evidence["rivals"] = {name: at + seconds for name, at in evidence["rivals"].items()}
    changes: dict = {"evidence": evidence} if evidence else {}
    return replace(event, at=event.at + seconds, **changes)


def timed(command: Command) -> tuple[float, float]:
    """Wall and CPU seconds."""
    start, before = time.perf_counter(), os.times()
    subprocess.run([sys.executable, *command], check=True, stdout=subprocess.DEVNULL)
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return time.perf_counter() - start, cpu


def compare(name: str, job: Command, yardstick: Command, runs: int) -> None:
    """The two take turns, so that a change in the machine's load meets both."""
    jobs, yardsticks = zip(*((timed(job), timed(yardstick)) for _ in range(runs)), strict=True)
    cells = []
    for clock in range(2):
        own, other = (min(times[clock] for times in each) for each in (jobs, yardsticks))
        cells.append(f"{own:.2f} s / {other:.2f} s = {own / other:.2f}")
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main(runs: int = 3, only: Trial | None = None) -> None:
    game = judging.judge(SAMPLE, SAMPLE_PLAYERS).record
    with Video(SAMPLE) as video:
        seconds = video.duration or 0.0
    print("| Job / yardstick | Wall time | CPU time |\n|---|---|---|")
    with TemporaryDirectory() as name:
        folder = Path(name)
        short = write_looped(folder / "short.mp4", game, seconds, SHORT_LOOPS)

        def referee(command: str, video: Path, output: str, recorded: bool, *more: str) -> Command:
            source = f"--record={video.with_suffix('.jsonl')}" if recorded else f"--players={SAMPLE_PLAYERS}"
            return ["-m", "referee", command, video, source, "-o", folder / output, "--overwrite", *more]

        if only is not Trial.DISPUTE:
            replay = referee("replay", short, "replay.mp4", True)
            compare("`replay --record` / re-encode", replay, ["-c", RE_ENCODE, short, folder / "plain.mp4"], runs)
        if only is not Trial.REPLAY:
            long = write_looped(folder / "long.mp4", game, seconds, LONG_LOOPS)
            for recorded in (False, True):
                deep, near = (
                    referee("dispute", video, "proof", recorded, f"--at={loop * seconds + DISPUTED_S}")
                    for video, loop in ((long, LONG_LOOP), (short, SHORT_LOOP))
                )
                compare(f"`dispute --at{' --record' * recorded}`, 30 minutes / 1 minute", deep, near, runs)


if __name__ == "__main__":
    typer.run(main)
