"""Measure `referee live`. Run it on an idle machine.

python -m calibration.evaluation.live clips FOLDER_OR_VIDEO...   # rulings, lag and verdict latency, in Chromium
python -m calibration.evaluation.live stream FOLDER_OR_VIDEO...  # accuracy and lag on one core
python -m calibration.evaluation.live memory VIDEO [--minutes 60]

Each video needs its ground truth beside it.
"""

import json
import math
import os
import re
import shutil
import signal
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.request import urlopen

import cv2
import typer
from playwright.sync_api import Browser, sync_playwright

from referee.live.session import Session
from referee.live.setup.plan import Plan
from referee.media import Frame, Video
from referee.media.devices.capture import Playback
from referee.rules import Settings
from referee.vision.detect.locator import FRAME_RATE

from .accuracy import LabelledGame, Report, Scorer, games

#: The target latency of a verdict for grabs, and for shouts, which must end before they are known.
GRAB_TARGET_S, SHOUT_TARGET_S = 0.3, 0.5
#: Lag is the median over a window this long, at the start and at the end. The first window is a warm-up.
LAG_WINDOW_S = 5.0
SAMPLE_MS = 250
#: A stream holds its first frame this long, while the referee starts, and its last this long.
LEAD_S, TAIL_S = 6.0, 2.0
CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
#: Records when the page first shows each verdict, and samples the server's clock against the page's.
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

app = typer.Typer(help=__doc__)


def options_for(game: LabelledGame) -> list[str]:
    players = ",".join(f"{name}@{hour:g}" for name, hour in game.truth["seats"].items())
    voices = [f"--voice={name}={game.video.with_name(file)}" for name, file in game.truth.get("voices", {}).items()]
    return [f"--players={players}", f"--variant={game.truth['variant']}", *voices]


def referee(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "referee", *map(str, arguments)]


@contextmanager
def running_live(
    camera: object, game: LabelledGame, record: Path, *prefix: str
) -> Iterator[tuple[subprocess.Popen, str]]:
    """Start `referee live`, and yield its process and its page's link. It is stopped if the block fails."""
    command = referee("live", "--camera", camera, *options_for(game), "--record", record, "--port=0", "--no-browser")
    with subprocess.Popen([*prefix, *command], stdout=subprocess.PIPE, text=True) as live:
        assert live.stdout
        try:
            yield live, re.findall(r"http://\S+", live.stdout.readline())[0]
        finally:
            live.terminate()


def rounds_of(*arguments: object) -> list[dict[str, Any]]:
    return json.loads(subprocess.run(referee(*arguments, "--json"), capture_output=True, check=True).stdout)["rounds"]


def rulings(rounds: list[dict[str, Any]]) -> list[tuple[Any, ...]]:
    """Leave out the times and doubts, which differ for a file because later frames are available."""
    return [(played["card"], played["winner"], played["faults"]) for played in rounds]


def percentile(values: list[float], share: float) -> float:
    return sorted(values)[math.ceil(share * len(values)) - 1] if values else math.nan


def play_clip(browser: Browser, game: LabelledGame, record: Path) -> list[float]:
    """Print the clip's row of the table, and return the latency of each round with a right answer."""
    with browser.new_context(viewport={"width": 1366, "height": 768}, locale="en") as context:
        page = context.new_page()
        page.add_init_script(PROBE)
        with running_live(game.video, game, record) as (live, link):
            page.goto(link)
            output = live.communicate()[0]
        shown, clock, carried = page.evaluate("[shown, clock, carried.size]")
    rounds = rounds_of("score", record)
    same = rulings(rounds) == rulings(rounds_of("judge", game.video, *options_for(game)))
    # The video's start on the page's clock. Each reply follows its request, so latencies are never underestimated.
    started = max(sample["asked"] - sample["judged"] - sample["lag"] for sample in clock)
    answered = [r for r in rounds if r["closed_at"] and any(a["figure"] == r["answer"] for a in r["attempts"])]
    latencies = [shown.get(str(r["number"]), math.inf) - started - r["closed_at"] for r in answered]

    def lag(start: float, share: float = 0.5, seconds: float = LAG_WINDOW_S) -> str:
        lags = [sample["lag"] for sample in clock if start <= sample["judged"] < start + seconds]
        return f"{1000 * percentile(lags, share):.0f}"

    lags = lag(LAG_WINDOW_S), lag(clock[-1]["judged"] - LAG_WINDOW_S), lag(LAG_WINDOW_S, 1, math.inf)
    each = " ".join(f"{1000 * latency:.0f}" for latency in latencies)
    revised = output.count(", revised, ")
    print(
        f"| {game.video.stem} | {'yes' if same else 'NO'} | {' / '.join(lags)} | {revised} | {carried} | {each} |",
        flush=True,
    )
    return latencies


@app.command()
def clips(paths: list[Path]) -> None:
    """Play each clip in real time with its page open, and compare the rulings with those of `judge`."""
    found = games(paths, any_variant=True)
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    print("| Clip | Ruled as `judge` | Lag early / late / worst, ms | Revised | Asked who has the card | Latency, ms |")
    print("|---|---|---|---|---|---|")
    latencies: dict[str, list[float]] = {}
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)
        for number, game in enumerate(found):
            measured = play_clip(browser, game, Path(folder, f"{number}.jsonl"))
            latencies.setdefault(str(game.truth["variant"]), []).extend(measured)
    for variant, each in sorted(latencies.items()):
        target = GRAB_TARGET_S if variant == "1" else SHOUT_TARGET_S
        print(
            f"\nVariant {variant}, from the close to the page, in {len(each)} rounds with a right answer: median "
            f"{1000 * percentile(each, 0.5):.0f} ms, 95th percentile {1000 * percentile(each, 0.95):.0f} ms, "
            f"{sum(latency <= target for latency in each)} within {1000 * target:.0f} ms."
        )
    print("\ninf is a verdict that the next flip kept off the page.")


class LoopedCamera(Playback):
    """A fake camera that repeats a clip as fast as its frames are read."""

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


@app.command()
def memory(clip: Path, minutes: float = 60) -> None:
    """Print the memory over one endless game, which is a worse case than several rematches. Linux only."""
    seats = games([clip])[0].truth["seats"]
    plan, started = Plan(Settings(tuple(seats), deck_size=10_000), seats), time.monotonic()
    print("| Minute of play | Resident memory, MB |\n|---|---|")
    with TemporaryDirectory() as folder:
        session = Session(LoopedCamera(clip, 60 * minutes), plan, Path(folder, "game.jsonl"))
        session.start(plan)
        session.run()
    print(f"\n{len(session.result.rounds) if session.result else 0} rounds, in {time.monotonic() - started:.0f} s.")


class StreamServer(HTTPServer):
    """Serves a clip once as MJPEG in real time, like a phone's camera app. A slow reader delays it."""

    max_delay_s = 0.0

    def __init__(self, clip: Path) -> None:
        super().__init__(("127.0.0.1", 0), _StreamHandler)
        with Video(clip) as video:
            frames = video.frames(max_rate=FRAME_RATE)
            jpegs = [(frame.time, cv2.imencode(".jpg", frame.picture())[1].tobytes()) for frame in frames]
        (_, first), (end, last) = jpegs[0], jpegs[-1]
        self.jpegs = [(index / FRAME_RATE - LEAD_S, first) for index in range(round(LEAD_S * FRAME_RATE))] + jpegs
        self.jpegs += [(end + index / FRAME_RATE, last) for index in range(1, round(TAIL_S * FRAME_RATE))]


class _StreamHandler(BaseHTTPRequestHandler):
    server: StreamServer

    def do_GET(self) -> None:
        self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=frame\r\n\r\n")
        started = time.monotonic() + LEAD_S
        with suppress(ConnectionError):
            for at, jpeg in self.server.jpegs:
                time.sleep(max(started + at - time.monotonic(), 0))
                head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                self.wfile.write(head.encode() + jpeg + b"\r\n")
                self.server.max_delay_s = max(self.server.max_delay_s, time.monotonic() - started - at)


def play_stream(game: LabelledGame, record: Path) -> Report:
    """Print the lag, and return the rounds with times on the clip's clock."""
    one_core, lags = ("taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))), []
    with StreamServer(game.video) as camera:
        (serving := threading.Thread(target=camera.handle_request, daemon=True)).start()
        with running_live(f"http://127.0.0.1:{camera.server_port}/video", game, record, *one_core) as (live, link):
            while serving.is_alive():
                lags.append(json.load(urlopen(link.replace("/?", "/api/clock?")))["lag"])
                serving.join(1)
            live.send_signal(signal.SIGINT)
            live.communicate()
    lags, window = lags[round(LEAD_S) :], round(LAG_WINDOW_S)
    early, late = statistics.median(lags[:window]), statistics.median(lags[-window:])
    print(f"{game.video.stem}: lag {early:.2f} s early, {late:.2f} s late, {max(lags):.2f} s at worst", flush=True)
    print(f"  the camera was delayed by {camera.max_delay_s:.2f} s at most", flush=True)
    rounds = rounds_of("score", record)
    flips = {str(true["card"][::order]): true["revealed_at"] for true in game.truth["rounds"] for order in (1, -1)}
    offsets = [one["revealed_at"] - flips[card] for one in rounds if (card := str(one["card"])) in flips]
    offset = statistics.median(offsets or [LEAD_S])
    for one in rounds:
        one["revealed_at"] -= offset
        one["attempts"] = [attempt | {"at": attempt["at"] - offset} for attempt in one["attempts"]]
    return {"rounds": rounds}


@app.command()
def stream(paths: list[Path]) -> None:
    """Score the referee when it is pinned to one core and its camera does not wait for it. Linux only."""
    total = Scorer()
    with TemporaryDirectory() as folder:
        for number, game in enumerate(games(paths)):
            total.add(game.video.stem, game.truth, play_stream(game, Path(folder, f"{number}.jsonl")))
    print(*total.notes, json.dumps(total.summary()), sep="\n")


if __name__ == "__main__":
    app()
