"""Measures `referee live` pinned to one core, on a stream that does not wait for it. Linux only.

python -m calibration.evaluation.stream FOLDER_OR_VIDEO...
"""

import json
import os
import re
import signal
import statistics
import subprocess
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

import cv2
import typer

from referee.media import Video
from referee.vision.detect.locator import FRAME_RATE

from .accuracy import LabelledGame, Report, Tally, games
from .live import LAG_WINDOW_S, options_for, referee, rounds_of

#: The first frame is shown for this long, while the referee starts.
LEAD_S = 6.0
#: The last is shown for this long.
TAIL_S = 2.0


class CameraApp(HTTPServer):
    """Plays a clip once as a phone's camera app would, in MJPEG and by the clock. A slow reader holds it up."""

    held_up_s = 0.0

    def __init__(self, clip: Path) -> None:
        super().__init__(("127.0.0.1", 0), _Streaming)
        with Video(clip) as video:
            frames = video.frames(max_rate=FRAME_RATE)
            shots = [(frame.time, cv2.imencode(".jpg", frame.picture())[1].tobytes()) for frame in frames]
        (_, first), (end, last) = shots[0], shots[-1]
        self.shots = [(index / FRAME_RATE - LEAD_S, first) for index in range(round(LEAD_S * FRAME_RATE))] + shots
        self.shots += [(end + index / FRAME_RATE, last) for index in range(1, round(TAIL_S * FRAME_RATE))]


class _Streaming(BaseHTTPRequestHandler):
    server: CameraApp

    def do_GET(self) -> None:
        self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=frame\r\n\r\n")
        began = time.monotonic() + LEAD_S
        with suppress(ConnectionError):
            for at, jpeg in self.server.shots:
                time.sleep(max(began + at - time.monotonic(), 0))
                head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                self.wfile.write(head.encode() + jpeg + b"\r\n")
                self.server.held_up_s = max(self.server.held_up_s, time.monotonic() - began - at)


def play(game: LabelledGame, record: Path) -> Report:
    """Prints the lag, and returns the rounds on the clip's own clock."""
    core, lags = min(os.sched_getaffinity(0)), []
    with CameraApp(game.video) as camera:
        (filming := threading.Thread(target=camera.handle_request)).start()
        address = f"http://127.0.0.1:{camera.server_port}/video"
        options = "--camera", address, *options_for(game.video), "--record", record, "--port", 0, "--no-browser"
        command = ["taskset", "--cpu-list", str(core), *referee("live", *options)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as live:
            assert live.stdout
            page = re.findall(r"http://\S+", live.stdout.readline())[0]
            while filming.is_alive():
                lags.append(json.load(urlopen(page.replace("/?", "/api/clock?")))["lag"])
                filming.join(1)
            live.send_signal(signal.SIGINT)
            live.communicate()
    lags, window = lags[round(LEAD_S) :], round(LAG_WINDOW_S)
    early, late = statistics.median(lags[:window]), statistics.median(lags[-window:])
    print(f"{game.video.stem}: lag {early:.2f} s early, {late:.2f} s late, {max(lags):.2f} s at worst", flush=True)
    print(f"  the camera was held up by {camera.held_up_s:.2f} s at most", flush=True)
    rounds, flips = (
        rounds_of("score", record),
        {str(true["card"]): true["revealed_at"] for true in game.truth["rounds"]},
    )
    flips |= {str(true["card"][::-1]): true["revealed_at"] for true in game.truth["rounds"]}
    ahead = statistics.median(
        [one["revealed_at"] - flips[card] for one in rounds if (card := str(one["card"])) in flips]
    )
    for one in rounds:
        one["revealed_at"] -= ahead
        one["attempts"] = [attempt | {"at": attempt["at"] - ahead} for attempt in one["attempts"]]
    return {"rounds": rounds}


def main(paths: list[Path]) -> None:
    total = Tally()
    with TemporaryDirectory() as folder:
        for number, game in enumerate(games(paths)):
            total.add(game.video.stem, game.truth, play(game, Path(folder, f"{number}.jsonl")))
    print(*total.notes, json.dumps(total.summary()), sep="\n")


if __name__ == "__main__":
    typer.run(main)
