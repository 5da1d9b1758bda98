"""Time `referee judge`, start-up included, against decoding the same video, and measure its peak memory.

python -m calibration.evaluation.benchmark VIDEO [--players P] [--runs 3]
"""

import argparse
import resource
import subprocess
import sys
import timeit
from pathlib import Path

import av


def decode(path: Path) -> None:
    with av.open(path) as container:
        container.streams.video[0].thread_type = "AUTO"
        for frame in container.decode(video=0):
            frame.to_ndarray(format="bgr24")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path)
    parser.add_argument("--players")
    parser.add_argument("--runs", type=int, default=3, help="report the fastest of this many runs")
    args = parser.parse_args()
    command = [sys.executable, "-m", "referee", "judge", "--json", str(args.video)]
    command += [f"--players={args.players}"] if args.players else []

    # A child's peak memory starts from its parent's, so the judge runs first, while this process is small.
    judge_s = min(timeit.repeat(lambda: subprocess.check_output(command), number=1, repeat=args.runs))
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak_mb = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    decode_s = min(timeit.repeat(lambda: decode(args.video), number=1, repeat=args.runs))
    print(f"decode {decode_s:.2f} s, judge {judge_s:.2f} s ({judge_s / decode_s:.1f} times), ", end="")
    print(f"{(usage.ru_utime + usage.ru_stime) / args.runs:.1f} s of CPU, peak memory {peak_mb:.0f} MB")


if __name__ == "__main__":
    main()
