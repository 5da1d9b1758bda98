"""Measures `referee live --camera phone`, with a real Chromium for the phone. Run it on a quiet machine.

    python -m calibration.phone_trial films FOLDER/kitchen.mp4 FOLDER/crier.mp4   # rulings against `judge`
    python -m calibration.phone_trial films --relay FOLDER/kitchen.mp4            # with jitter and a stall
    python -m calibration.phone_trial films --jpeg FOLDER/kitchen.mp4             # without WebCodecs
    python -m calibration.phone_trial posts FOLDER/kitchen.mp4                    # bad posts, and the memory

Each clip has its truth beside it, from which only the seats, the variant and the voice samples are taken. Chromium
needs a clip as raw video, which takes up to 100 MB of the temporary folder for each second. Linux only.
"""

import argparse
import asyncio
import os
import random
import re
import shutil
import signal
import ssl
import subprocess
import threading
import time
import wave
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPSConnection
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

import av
import numpy as np
from playwright.sync_api import Route, sync_playwright

from referee.media import Video
from referee.media.block import unbroken
from referee.media.devices.parcels import MOST_BYTES

from .live_trial import QUIET, options_for, referee, rounds_of

#: Chromium trusts localhost whatever its certificate, so the phone asks for loopback by this name.
NAME = "laptop.test"
#: The first and last pictures are held this long. Chromium plays a file over and over, from when the camera opens.
LEAD_S, TAIL_S = 2.0, 4.0
SOUND_RATE = 48_000
JITTER_S, STALL_S = (0.05, 0.4), 3.0
WITHOUT_WEBCODECS = (
    "for (const name of ['VideoEncoder', 'VideoFrame', 'MediaStreamTrackProcessor']) delete window[name]"
)
#: Notes when the camera opens.
TIMER = """
const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = (wanted) => ask(wanted).finally(() => (window.opened ??= performance.now()));
"""

Rounds = list[dict[str, Any]]


def write_devices(clip: Path, folder: Path) -> tuple[list[str], float]:
    """Chromium's flags for filming the clip, and how many seconds that takes."""
    with av.open(clip) as source, av.open(folder / "camera.y4m", "w") as raw:
        rate = round(source.streams.video[0].average_rate or 30)
        stream, count = raw.add_stream("wrapped_avframe", rate), 0

        def hold(picture: av.VideoFrame, frames: float) -> None:
            nonlocal count
            stream.width, stream.height = picture.width, picture.height
            for _ in range(round(frames)):
                picture.pts, picture.time_base, count = count, 1 / stream.codec_context.framerate, count + 1
                raw.mux(stream.encode(picture))

        for picture in source.decode(video=0):
            hold(picture, 1 if count else 1 + LEAD_S * rate)
        hold(picture, TAIL_S * rate)
    with Video(clip) as video, wave.open(str(folder / "microphone.wav"), "wb") as sound:
        sound.setparams((1, 2, SOUND_RATE, 0, "NONE", ""))
        for samples in unbroken(video.sound(), SOUND_RATE, -LEAD_S, count / rate):
            sound.writeframes((np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes())
    return [
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-video-capture={folder / 'camera.y4m'}",
        f"--use-file-for-fake-audio-capture={folder / 'microphone.wav'}",
        f"--host-resolver-rules=MAP {NAME} 127.0.0.1",
    ], count / rate


class Relay:
    """Passes TCP on to a port of loopback. Each piece is held up both ways, and nothing passes during a `stall`."""

    def __init__(self, port: int) -> None:
        self._port, self._chance, self._stalled_until = port, random.Random(0), 0.0
        loop = asyncio.new_event_loop()
        self.port = loop.run_until_complete(asyncio.start_server(self._join, "127.0.0.1")).sockets[0].getsockname()[1]
        threading.Thread(target=loop.run_forever, daemon=True).start()

    def stall(self) -> None:
        self._stalled_until = time.monotonic() + STALL_S

    async def _join(self, from_phone: asyncio.StreamReader, to_phone: asyncio.StreamWriter) -> None:
        with suppress(OSError):
            from_laptop, to_laptop = await asyncio.open_connection("127.0.0.1", self._port)
            await asyncio.gather(self._pass(from_phone, to_laptop), self._pass(from_laptop, to_phone))

    async def _pass(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        pieces: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue()

        async def read() -> None:
            with suppress(OSError):
                while piece := await reader.read(2**16):
                    pieces.put_nowait((time.monotonic() + self._chance.uniform(*JITTER_S), piece))
            pieces.put_nowait((0, b""))

        reading = asyncio.create_task(read())
        while (next_ := await pieces.get())[1]:
            while (wait := max(next_[0], self._stalled_until) - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            writer.write(next_[1])
        writer.close()
        await reading


class Mischief:
    """Sends bad posts before each of the page's own, and counts the answers and the referee's resident megabytes."""

    def __init__(self, process: int) -> None:
        self.answers, self.memory, self._process = Counter[str](), list[float](), process
        self._earlier: list[bytes] = []

    def __call__(self, route: Route) -> None:
        body = route.request.post_data_buffer or b""
        bad = {
            "damaged": body[:-1] + bytes([body[-1] ^ 1]),
            "cut": body[: len(body) // 2],
            "repeated": self._earlier[-1] if self._earlier else body,
            "out of order": self._earlier[0] if self._earlier else body,
            "oversized": bytes(MOST_BYTES + 1),
            "wrong token": body,
        }
        kind = list(bad)[self.answers.total() % len(bad)]
        headers = route.request.all_headers() | ({"cookie": "__Host-token=wrong"} if kind == "wrong token" else {})
        self.answers[f"{kind} {self._post(route.request.url, headers, bad[kind])}"] += 1
        self._earlier = [*self._earlier[-4:], body]
        resident = int(Path(f"/proc/{self._process}/statm").read_text().split()[1])
        self.memory.append(resident * os.sysconf("SC_PAGE_SIZE") / 1e6)
        route.continue_()

    @staticmethod
    def _post(url: str, headers: dict[str, str], body: bytes) -> int | str:
        address = urlsplit(url)
        trusting = ssl._create_unverified_context()
        with closing(HTTPSConnection("127.0.0.1", address.port, context=trusting)) as connection:
            try:
                kept = {name: headers.get(name, "") for name in ("cookie", "content-type")}
                connection.request("POST", f"{address.path}?{address.query}", body, kept)
                return connection.getresponse().status
            except OSError:
                return "closed"


@contextmanager
def refereeing(clip: Path, folder: Path) -> Iterator[tuple[str, int]]:
    """The phone's link, and the process. The game is in `game.jsonl` afterwards."""
    options = ["--phones-at=127.0.0.1", "--port=0", "--no-browser", f"--record={folder / 'game.jsonl'}"]
    command = referee("live", "--camera=phone", *options_for(clip), *options)
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | {"XDG_DATA_HOME": str(folder)}
    ) as live:
        assert live.stdout
        try:
            link = next(found[0] for line in live.stdout if (found := re.search(r"https://\S+", line)))
            next(line for line in live.stdout if "flips first" in line)
            yield link, live.pid
        finally:
            live.send_signal(signal.SIGINT)
            live.communicate()


def film(clip: Path, judged: Rounds, relayed: bool, jpeg: bool, mischief: bool) -> Rounds:
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with TemporaryDirectory() as name:
        folder = Path(name)
        flags, seconds = write_devices(clip, folder)
        with refereeing(clip, folder) as (link, process), sync_playwright() as playwright:
            port = urlsplit(link).port or 0
            relay, bad = Relay(port) if relayed else None, Mischief(process)
            browser = playwright.chromium.launch(executable_path=path, args=[*QUIET, *flags])
            page = browser.new_page(ignore_https_errors=True, viewport={"width": 740, "height": 360})
            page.add_init_script(TIMER + (WITHOUT_WEBCODECS if jpeg else ""))
            if mischief:
                page.route("**/api/parcels*", bad)
            page.goto(link.replace(f"127.0.0.1:{port}", f"{NAME}:{relay.port if relay else port}"))

            def wait_until(time: float) -> None:
                page.wait_for_function("() => window.opened")
                page.wait_for_timeout(max(1000 * time - page.evaluate("performance.now() - opened"), 0))

            if relay:  # Over the first grab of a round in mid-game.
                wait_until(
                    LEAD_S + next(r for r in judged[len(judged) // 2 :] if r["attempts"])["attempts"][0]["at"] - 1.5
                )
                relay.stall()
            wait_until(seconds - 0.5)
            browser.close()
            time.sleep(TAIL_S)
        if mischief:
            thirds = " / ".join(f"{max(part):.0f}" for part in np.array_split(bad.memory, 3))
            print(f"Answers: {dict(bad.answers)}. Most memory in each third: {thirds} MB.")
        return rounds_of("score", folder / "game.jsonl")


def compare(clip: Path, judged: Rounds, filmed: Rounds) -> str:
    """Rounds are paired by their flips, once the time at which filming began is taken off."""

    def ruling(played: dict[str, Any]) -> tuple[Any, ...]:
        return played["answer"], played["winner"], sorted(played["faults"])

    shifts = [new["revealed_at"] - old["revealed_at"] for old in judged for new in filmed if old["card"] == new["card"]]
    shift = median(shifts or [0])
    pairs = [(old, new) for old in judged for new in filmed if abs(new["revealed_at"] - shift - old["revealed_at"]) < 1]
    same = sum(ruling(old) == ruling(new) and old["status"] == new["status"] for old, new in pairs)
    wrong = sum(ruling(old) != ruling(new) and new["status"] == "decided" for old, new in pairs)
    moves: dict[str, list[float]] = {"grab": [], "shout": []}
    for old, new in pairs:
        times = {(one["player"], one["action"], one["figure"]): one["at"] for one in old["attempts"]}
        for one in new["attempts"]:
            if (at := times.get((one["player"], one["action"], one["figure"]))) is not None:
                moves[one["action"]].append(one["at"] - at)
    start = median(moves["grab"] or [shift])
    moved = (" ".join(f"{1000 * (move - start):+.0f}" for move in moves[action]) for action in moves)
    return f"| {clip.stem} | {same} of {len(judged)} | {wrong} | {len(filmed) - len(pairs)} | {' | '.join(moved)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trial", choices=("films", "posts"))
    parser.add_argument("clips", type=Path, nargs="+")
    parser.add_argument("--relay", action="store_true", help="add 50 to 400 ms of jitter each way, and a stall of 3 s")
    parser.add_argument("--jpeg", action="store_true", help="take WebCodecs out of the browser")
    arguments = parser.parse_args()
    print("| Clip | Rounds as `judge` | Decided otherwise | Invented | Grabs moved, ms | Shouts moved, ms |")
    print("|---|---|---|---|---|---|")
    for clip in arguments.clips:
        judged = rounds_of("judge", clip, *options_for(clip))
        filmed = film(clip, judged, arguments.relay, arguments.jpeg, arguments.trial == "posts")
        print(compare(clip, judged, filmed), flush=True)


if __name__ == "__main__":
    main()
