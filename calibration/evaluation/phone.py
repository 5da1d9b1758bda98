"""Measures `referee live --camera phone`, with a real Chromium for the phone. Linux only.

    python -m calibration.evaluation.phone prepare WORK CLIP...           # as raw video: 2.8 GB a minute at 720p30
    python -m calibration.evaluation.phone film WORK CLIP... --case CASE  # in real time, so on a quiet machine
    python -m calibration.evaluation.phone compare WORK CLIP...  # every case that was filmed, against `judge`

| Case | Between Chromium and the referee |
|---|---|
| plain | Nothing |
| relay | Each way is held up by 50 to 400 ms, and stalls for 3 s over a grab |
| jpeg | Nothing, but the browser has no WebCodecs |
| posts | Each post is damaged, cut, repeated, oversized, reordered or has a wrong token |

Each clip has its truth beside it, which gives the seats, the variant, the voice samples and the time of the stall.
"""

import argparse
import json
import os
import re
import shutil
import signal
import subprocess
import time
import wave
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import urlsplit

import av
import numpy as np
from playwright.sync_api import sync_playwright

from referee.media import Video
from referee.media.audio import unbroken

from .bad_network import STALL_S, BadPosts, Relay
from .live import QUIET, options_for, referee, rounds_of, truth_of

CASES = ("plain", "relay", "jpeg", "posts")
COLUMNS: tuple[str, ...] = (
    "Clip",
    "Case",
    "Ruled as the file",
    "For review, file / phone",
    "Decided otherwise",
    "Invented",
)
COLUMNS += ("Grabs moved, s", "Shouts moved, s", "Camera late, s")
#: Chromium trusts localhost whatever its certificate, so the phone asks for loopback by this name.
NAME = "laptop.test"
#: The first and last pictures are held this long. Chromium plays a file over and over, from when the camera opens.
LEAD_S, TAIL_S = 3.0, 4.0
SOUND_RATE = 48_000
WITHOUT_WEBCODECS = (
    "for (const name of ['VideoEncoder', 'VideoFrame', 'MediaStreamTrackProcessor']) delete window[name]"
)
#: Notes when the camera opens, and then how many frames it has given by when.
TIMER = """
const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
window.counts = [];
navigator.mediaDevices.getUserMedia = async (wanted) => {
  const stream = await ask(wanted);
  const [track] = stream.getVideoTracks();
  window.opened ??= performance.now();
  setInterval(() => counts.push([(performance.now() - opened) / 1000, track.stats.totalFrames]), 47);
  return stream;
};
"""
#: The counts of so many seconds tell how late the camera is.
LATENESS_S = 0.7

Round = dict[str, Any]


def prepare(clip: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with av.open(clip) as source, (folder / "camera.y4m").open("wb") as raw:
        stream, count = source.streams.video[0], 0
        rate = round(stream.average_rate or 30)
        raw.write(f"YUV4MPEG2 W{stream.width} H{stream.height} F{rate}:1 Ip A1:1 C420jpeg\n".encode())
        for count, decoded in enumerate(source.decode(stream), 1):
            # The format cannot name its colours, and Chromium takes them for BT.601's.
            frame = b"FRAME\n" + decoded.reformat(format="yuv420p", dst_colorspace="ITU601").to_ndarray().tobytes()
            raw.writelines([frame] * (1 if count > 1 else 1 + round(LEAD_S * rate)))
        raw.writelines([frame] * round(TAIL_S * rate))
    seconds = LEAD_S + count / rate + TAIL_S
    with Video(clip) as video, wave.open(str(folder / "microphone.wav"), "wb") as sound:
        sound.setparams((1, 2, SOUND_RATE, 0, "NONE", ""))
        samples = np.concatenate(list(unbroken(video.sound(), SOUND_RATE, 0, count / rate)))
        # Digital silence would pass for a dead microphone, so the room's noise of the first second stands in.
        lead, tail = (np.resize(samples[:SOUND_RATE], round(held * SOUND_RATE)) for held in (LEAD_S, TAIL_S))
        sound.writeframes((np.concatenate([lead, samples, tail]).clip(-1, 1) * 32767).astype("<i2").tobytes())
    (folder / "camera.json").write_text(json.dumps({"rate": rate, "seconds": seconds}))


@contextmanager
def refereeing(clip: Path, record: Path) -> Iterator[tuple[str, int]]:
    """The phone's link, and the process."""
    options = ["--phones-at=127.0.0.1", "--port=0", "--no-browser", f"--record={record}", "--overwrite"]
    command = referee("live", "--camera=phone", *options_for(clip), *options)
    environment = os.environ | {"XDG_DATA_HOME": str(record.parent)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as live:
        assert live.stdout
        try:
            link = next(found[0] for line in live.stdout if (found := re.search(r"https://\S+", line)))
            next(line for line in live.stdout if "flips first" in line)
            yield link, live.pid
        finally:
            live.send_signal(signal.SIGINT)
            record.with_suffix(".txt").write_text(live.communicate()[0])


def film(clip: Path, folder: Path, case: str) -> None:
    """Leaves the record, what the terminal said, and the camera's counts."""
    camera = json.loads((folder / "camera.json").read_text())
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    flags = [
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-video-capture={folder / 'camera.y4m'}",
        f"--use-file-for-fake-audio-capture={folder / 'microphone.wav'}",
        f"--host-resolver-rules=MAP {NAME} 127.0.0.1",
    ]
    with refereeing(clip, folder / f"{case}.jsonl") as (link, process), sync_playwright() as playwright:
        port = urlsplit(link).port or 0
        relay, bad, memory = Relay(port) if case == "relay" else None, BadPosts(), []
        browser = playwright.chromium.launch(executable_path=path, args=[*QUIET, *flags])
        # The window is tiny because, with no GPU, showing the picture would take a core from the referee.
        page = browser.new_page(ignore_https_errors=True, viewport={"width": 160, "height": 90})
        page.add_init_script(TIMER + (WITHOUT_WEBCODECS if case == "jpeg" else ""))
        if case == "posts":
            page.route("**/api/parcels*", bad)
        page.goto(link.replace(f"127.0.0.1:{port}", f"{NAME}:{relay.port if relay else port}"))

        def wait_until(seconds: float) -> None:
            while (left := seconds - page.evaluate("counts.at(-1)?.[1] ?? 0") / camera["rate"]) > 0:
                page.wait_for_timeout(1000 * min(left, 2))
                memory.append(int(Path(f"/proc/{process}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE"))

        if relay:
            grabs = [one["at"] for played in truth_of(clip)["rounds"] for one in played["attempts"]]
            wait_until(LEAD_S + grabs[len(grabs) // 2] - STALL_S / 2)
            relay.stall()
        wait_until(camera["seconds"] - 1)
        (folder / f"{case}.json").write_text(json.dumps(page.evaluate("counts")))
        browser.close()
        time.sleep(1)
    thirds = " / ".join(f"{max(part) / 1e6:.0f}" for part in np.array_split(memory, 3))
    print(f"{clip.stem}, {case}. Most memory in each third: {thirds} MB. Answers to bad posts: {dict(bad.answers)}")


def compare(judged: list[Round], folder: Path, case: str) -> str:
    """Chromium's camera never catches up after a late frame, so its lateness is taken off the times of pictures."""
    filmed, rate = (
        rounds_of("score", folder / f"{case}.jsonl"),
        json.loads((folder / "camera.json").read_text())["rate"],
    )
    moments, counts = np.array(json.loads((folder / f"{case}.json").read_text())).T

    def late(at: float) -> float:
        """At that time of the clip."""
        return float((moments - counts / rate)[abs(counts / rate - LEAD_S - at) < LATENESS_S / 2].min())

    def delay(old: Round, new: Round) -> float:
        return new["revealed_at"] - old["revealed_at"] - late(old["revealed_at"])

    def ruling(played: Round) -> tuple[Any, ...]:
        return played["answer"], played["winner"], sorted(played["faults"])

    start = median([delay(old, new) for old in judged for new in filmed if old["card"] == new["card"]] or [0])
    pairs = [(old, new) for old in judged for new in filmed if abs(delay(old, new) - start) < 1]
    same = sum(ruling(old) == ruling(new) for old, new in pairs)
    referred = " / ".join(str(sum(played["status"] == "review" for played in game)) for game in (judged, filmed))
    wrong = sum(ruling(old) != ruling(new) and new["status"] == "decided" for old, new in pairs)
    moves: dict[str, list[float]] = {"grab": [], "shout": []}
    for old, new in pairs:
        times = {(one["player"], one["action"], one["figure"]): one["at"] for one in old["attempts"]}
        for one in new["attempts"]:
            if (at := times.get((one["player"], one["action"], one["figure"]))) is not None:
                moves[one["action"]].append(one["at"] - at - (late(at) if one["action"] == "grab" else 0))
    start = median(moves["grab"] or [start])
    moved = (f"{min(each) - start:+.3f} to {max(each) - start:+.3f}" if each else "" for each in moves.values())
    lateness = f"{late(judged[-1]['revealed_at']) - late(0):.3f}"
    return " | ".join(
        map(str, (f"{same} of {len(judged)}", referred, wrong, len(filmed) - len(pairs), *moved, lateness))
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=("prepare", "film", "compare"))
    parser.add_argument("work", type=Path, help="a folder outside the project")
    parser.add_argument("clips", type=Path, nargs="+")
    parser.add_argument("--case", choices=CASES, default="plain")
    arguments = parser.parse_args()
    if arguments.step == "compare":
        print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    for clip in arguments.clips:
        folder = arguments.work.resolve() / clip.stem
        if arguments.step == "prepare":
            prepare(clip, folder)
        elif arguments.step == "film":
            film(clip, folder, arguments.case)
        else:
            judged = rounds_of("judge", clip, *options_for(clip))
            for case in (case for case in CASES if (folder / f"{case}.json").exists()):
                print(f"| {clip.stem} | {case} | {compare(judged, folder, case)} |", flush=True)


if __name__ == "__main__":
    main()
