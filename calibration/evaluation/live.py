"""Measures `referee live`. Run it on a quiet machine.

    python -m calibration.evaluation.live clips FOLDER      # rulings, lag and verdict latency
    python -m calibration.evaluation.live memory sample_videos/game.mp4  # an hour of play, faster than real time

Each clip has its truth beside it, from which only the seats, the variant and the voice samples are taken.
"""

import argparse
import json
import math
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import Browser, sync_playwright

from referee.live.session import Session
from referee.live.setup.plan import Plan
from referee.media import Frame, Video
from referee.media.devices.capture import Playback
from referee.rules import Settings
from referee.vision.detect.locator import FRAME_RATE

#: For variant 1, and for those in which a word must end before it is known.
GRAB_TARGET_S, SHOUT_TARGET_S = 0.3, 0.5
#: Lag is the median over this long at the start and at the end, once the engine has warmed up for as long.
LAG_WINDOW_S = 5.0
SAMPLE_MS = 250
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
#: Notes when the page first holds each round's verdict, and samples the server's clock against the page's own.
PROBE = f"""
window.shown = {{}}, window.clock = [], window.carried = new Set();
new MutationObserver(() => {{
  const round = document.querySelector(".verdict")?.dataset.round;
  if (round) shown[round] ??= performance.now() / 1000;
  const ask = document.querySelector(".ask");
  if (ask?.textContent.includes("took the card away")) carried.add(ask.dataset.at);
}}).observe(document, {{ childList: true, subtree: true }});
setInterval(async () => {{
  const asked = performance.now() / 1000;
  const answer = await fetch("/api/clock").then((reply) => reply.json()).catch(() => ({{}}));
  if (answer.judged > 0) clock.push({{ asked, ...answer }});
}}, {SAMPLE_MS});
"""


def truth_of(clip: Path) -> dict[str, Any]:
    return json.loads(clip.with_suffix(".json").read_text(encoding="utf-8"))


def options_for(clip: Path) -> list[str]:
    truth = truth_of(clip)
    players = ",".join(f"{name}@{hour:g}" for name, hour in truth["seats"].items())
    voices = [f"--voice={name}={clip.with_name(file)}" for name, file in truth.get("voices", {}).items()]
    return [f"--players={players}", f"--variant={truth['variant']}", *voices]


def referee(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "referee", *map(str, arguments)]


def rounds_of(*arguments: object) -> list[dict[str, Any]]:
    return json.loads(subprocess.run(referee(*arguments, "--json"), capture_output=True, check=True).stdout)["rounds"]


def rulings(rounds: list[dict[str, Any]]) -> list[tuple[Any, ...]]:
    """Without the times and doubts, which a file's hindsight changes."""
    return [(played["card"], played["winner"], played["faults"]) for played in rounds]


def percentile(values: list[float], share: float) -> float:
    return sorted(values)[math.ceil(share * len(values)) - 1] if values else math.nan


def play_clip(browser: Browser, clip: Path, record: Path) -> list[float]:
    """Prints a line on the clip, and returns the latency of each round with a right answer."""
    table = options_for(clip)
    command = referee("live", "--camera", clip, *table, "--record", record, "--port", 0, "--no-browser")
    with browser.new_context(viewport={"width": 1366, "height": 768}, locale="en") as context:
        page = context.new_page()
        page.add_init_script(PROBE)
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as live:
            assert live.stdout
            page.goto(re.findall(r"http://\S+", live.stdout.readline())[0])
            said = live.communicate()[0]
        shown, clock, carried = page.evaluate("[shown, clock, carried.size]")
    rounds = rounds_of("score", record)
    same = rulings(rounds) == rulings(rounds_of("judge", clip, *table))
    # The answer to a question was worked out after it was asked, so this is never late, and no latency too short.
    began = max(sample["asked"] - sample["judged"] - sample["lag"] for sample in clock)
    answered = [r for r in rounds if r["closed_at"] and any(a["figure"] == r["answer"] for a in r["attempts"])]
    latencies = [shown.get(str(r["number"]), math.inf) - began - r["closed_at"] for r in answered]

    def lag(start: float, share: float = 0.5, seconds: float = LAG_WINDOW_S) -> str:
        lags = [sample["lag"] for sample in clock if start <= sample["judged"] < start + seconds]
        return f"{1000 * percentile(lags, share):.0f}"

    lags = lag(LAG_WINDOW_S), lag(clock[-1]["judged"] - LAG_WINDOW_S), lag(LAG_WINDOW_S, 1, math.inf)
    each = " ".join(f"{1000 * latency:.0f}" for latency in latencies)
    revised = said.count(", revised, ")
    print(
        f"| {clip.stem} | {'yes' if same else 'NO'} | {' / '.join(lags)} | {revised} | {carried} | {each} |", flush=True
    )
    return latencies


def clips(paths: list[Path]) -> None:
    found = [clip for path in paths for clip in (sorted(path.glob("*.m[op][4v]")) if path.is_dir() else [path])]
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    print("| Clip | Ruled as `judge` | Lag early / late / worst, ms | Revised | Asked who has the card | Latency, ms |")
    print("|---|---|---|---|---|---|")
    latencies: dict[str, list[float]] = {}
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        for number, clip in enumerate(found):
            measured = play_clip(browser, clip, Path(folder, f"{number}.jsonl"))
            latencies.setdefault(str(truth_of(clip)["variant"]), []).extend(measured)
    for variant, each in sorted(latencies.items()):
        target = GRAB_TARGET_S if variant == "1" else SHOUT_TARGET_S
        print(
            f"\nVariant {variant}, from the close to the page, in {len(each)} rounds with a right answer: median "
            f"{1000 * percentile(each, 0.5):.0f} ms, 95th percentile {1000 * percentile(each, 0.95):.0f} ms, "
            f"{sum(latency <= target for latency in each)} within {1000 * target:.0f} ms."
        )
    print("\ninf is a verdict that the next flip kept off the page.")


class Loop(Playback):
    """Stands for a camera: the clip over and over, as fast as it is taken, with a cut between two plays."""

    def __init__(self, clip: Path, seconds: float) -> None:
        self._clip, self._seconds, self._looped = clip, seconds, self._loop()
        super().__init__(clip, FRAME_RATE)
        self.path, self.time = None, 0.0

    @property
    def ended(self) -> bool:
        return self.time >= self._seconds

    @property
    def now(self) -> float:
        return self.time

    def next(self, patience: float) -> Frame:
        self.latest = frame = next(self._looped)
        if frame.time // 60 > self.time // 60:
            resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
            print(f"| {frame.time // 60:.0f} | {resident / 1e6:.0f} |", flush=True)
        self.time = frame.time
        return frame

    def rewind(self, hurry_until: float = 0.0) -> None:
        pass

    def _loop(self) -> Iterator[Frame]:
        while True:
            start = self.time + 1 / FRAME_RATE
            with Video(self._clip) as video:
                for frame in video.frames(max_rate=FRAME_RATE):
                    frame.time += start
                    yield frame


def memory(clip: Path, minutes: float) -> None:
    """One game that never ends, which is harder than an evening of rematches. Linux only."""
    seats = truth_of(clip)["seats"]
    plan, began = Plan(Settings(tuple(seats), deck_size=10_000), seats), time.monotonic()
    print("| Minute of play | Resident memory, MB |\n|---|---|")
    with TemporaryDirectory() as folder:
        session = Session(Loop(clip, 60 * minutes), plan, Path(folder, "game.jsonl"))
        session.start(plan)
        session.run()
    print(f"\n{len(session.result.rounds) if session.result else 0} rounds, in {time.monotonic() - began:.0f} s.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trial", choices=("clips", "memory"))
    parser.add_argument("paths", type=Path, nargs="+", help="clips, or folders of them")
    parser.add_argument("--minutes", type=float, default=60, help="of play, for the memory trial")
    arguments = parser.parse_args()
    if arguments.trial == "clips":
        clips(arguments.paths)
    else:
        memory(arguments.paths[0], arguments.minutes)


if __name__ == "__main__":
    main()
