"""Feeds damaged files and mistyped options to the readers. Each must give a result or an `InputError`, and soon.

python -m calibration.evaluation.fuzz --minutes 10
python -m calibration.evaluation.fuzz --target video --seed 1234 --cases 1
"""

import argparse
import faulthandler
import io
import json
import random
import re
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import count, islice
from pathlib import Path

import av
import numpy as np
from PIL import Image

from referee import InputError
from referee.media import Video, read_picture
from referee.parsing.players import parse_players, parse_scores
from referee.parsing.times import parse_time
from referee.pipeline.profile import read_profile
from referee.record import read_record, report
from referee.record.csv_export import game_csv
from referee.record.statistics import statistics
from referee.replay.overlay import Marks
from referee.replay.video.captions import Story, highlight_of, webvtt
from referee.replay.video.selection import parse_rounds
from referee.rules import play

FIXTURES = Path(__file__).parents[2] / "tests" / "fixtures"
#: A case that takes longer has hung.
PATIENCE_S = 30
TOKEN = re.compile(rb'"[^"\n]*"|-?\d+(?:\.\d+)?|true|false|null|\[[^][\n]*\]|\{[^{}\n]*\}')
ODD_NUMBERS = [b"0", b"1", b"0.001", b"1e9", b"1e308", b"9" * 400]
ODD_VALUES = b'-1 1e999 NaN null true "" "Ana" "\\ud800" "\\u0000" [] {} [[]] [1,2] {"Ana":1}'.split()
ODD_BYTES = [b"\0\0\0\0", b"\xff\xff\xff\xff", b"\x7f\xff\xff\xff", b"9" * 5000, *map(str.encode, "@,:=-.\n٣²½é")]


@dataclass(frozen=True)
class Target:
    """Sound inputs to start from, and the job that is given each damaged one."""

    originals: Callable[[], list[bytes]]
    use: Callable[[Path], object]


def damaged(data: bytes, chance: random.Random) -> bytes:
    for _ in range(chance.choice([1, 1, 2, 5])):
        # Headers are at the start of most files, and at the end of an MP4.
        at = round(len(data) * chance.betavariate(0.5, 0.5))
        size = chance.choice([1, 1, 4, 40, 1000])
        if data.startswith(b"{") and (tokens := list(TOKEN.finditer(data))) and chance.random() < 0.8:
            # Another number mostly leaves the file valid, so that the damage reaches the rules.
            numbers = [token for token in tokens if token[0][:1].isdigit()] or tokens
            places, values = chance.choice([(numbers, ODD_NUMBERS), (tokens, ODD_VALUES)])
            at, end = chance.choice(places).span()
            new = chance.choice([chance.choice(values), chance.choice(places)[0]])
        else:
            odd = chance.choice(ODD_BYTES)
            overwritten = [(at + size, chance.randbytes(size)), (at + len(odd), odd)]
            end, new = chance.choice([*overwritten, (at, odd), (at + size, b""), (len(data), b""), (at, data[:size])])
        data = data[:at] + new + data[end:]
    return data


def _fixtures(kind: str) -> Callable[[], list[bytes]]:
    return cache(lambda: [path.read_bytes() for path in sorted(FIXTURES.glob(f"{kind}-*"))])


def _typed(parse: Callable[[str], object], *texts: str) -> Target:
    """Python hands over the bytes of an argument that are not UTF-8 as surrogates."""
    return Target(
        lambda: [text.encode() for text in texts],
        lambda path: parse(path.read_bytes().decode(errors="surrogateescape")),
    )


def _use_record(path: Path) -> None:
    record = read_record(path)
    game = play(record.settings, record.events)
    json.dumps([report(game), statistics(game)], allow_nan=False)
    game_csv(game)
    story, marks = Story(game, 1 / 30, None), Marks(record, (1280, 720))
    webvtt(story, [cut for chapter in story.chapters for cut in highlight_of(chapter, heard=False)])
    for event in record.events:
        marks.positions.at(event.at)


def _use_video(path: Path) -> None:
    with Video(path) as video:
        for frame in (*video.frames(), *video.frames(0.3)):
            frame.crop((0, 0, *frame.size_wh), (32, 32))
        list(video.sound())


@cache
def _videos() -> list[bytes]:
    kinds = [("mp4", "libx264", "aac"), ("mpegts", "libx264", "aac"), ("webm", "libvpx", "libopus")]
    return [_video(*kind) for kind in (*kinds, ("avi", "mpeg4", "pcm_s16le"))]


def _video(container: str, codec: str, sound_codec: str) -> bytes:
    file, noise = io.BytesIO(), np.random.default_rng(0)
    with av.open(file, "w", container, options={"fflags": "+bitexact"}) as output:
        pictures, sound = output.add_stream(codec, 30, {"g": "5"}), output.add_stream(sound_codec, 48000)
        assert isinstance(pictures, av.VideoStream) and isinstance(sound, av.AudioStream)
        pictures.width, pictures.height = 64, 48
        for index in range(15):
            picture = av.VideoFrame.from_ndarray(noise.integers(0, 255, (48, 64, 3), np.uint8), "bgr24")
            samples = av.AudioFrame.from_ndarray(noise.integers(-999, 999, (1, 1600), np.int16), "s16", "mono")
            samples.sample_rate, samples.pts = 48000, 1600 * index
            output.mux([*pictures.encode(picture), *sound.encode(samples)])
        output.mux([*pictures.encode(), *sound.encode()])
    return file.getvalue()


@cache
def _pictures() -> list[bytes]:
    from pillow_heif import register_heif_opener

    register_heif_opener()
    picture, exif = Image.radial_gradient("L").resize((64, 48)).convert("RGB"), Image.Exif()
    exif[0x0112] = 6  # Turned by a quarter.
    files = {kind: io.BytesIO() for kind in ("JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP", "HEIF")}
    for kind, file in files.items():
        picture.save(file, kind, exif=exif.tobytes())
    return [file.getvalue() for file in files.values()]


TARGETS = {
    "record": Target(_fixtures("record"), _use_record),
    "profile": Target(_fixtures("profile"), read_profile),
    "video": Target(_videos, _use_video),
    "picture": Target(_pictures, read_picture),
    "players": _typed(parse_players, "Ana@6, Chloé@1:30; Ben Lee@9 o'clock", "Ana, Ben"),
    "time": _typed(parse_time, "0:01:23.5", "1h 2m 3,5s", "83"),
    "rounds": _typed(parse_rounds, "2, 5-7"),
    "scores": _typed(parse_scores, "Ana=3,Ben=1"),
}


def attempt(name: str, seed: int, path: Path) -> str:
    """Writes that case to the path, and gives "read" or "refused". Whatever else the reader raises is a fault."""
    chance, target = random.Random(seed), TARGETS[name]
    path.write_bytes(damaged(chance.choice(target.originals()), chance))
    try:
        target.use(path)
    except InputError:
        return "refused"
    return "read"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--target", choices=TARGETS, action="append", help="all if left out")
    parser.add_argument("--seed", type=int, default=0, help="the first case")
    parser.add_argument("--cases", type=int, help="stop after this many of each target")
    parser.add_argument("--minutes", type=float, default=5)
    asked = parser.parse_args()
    folder, end = Path(tempfile.mkdtemp(prefix="referee-fuzz-")), time.monotonic() + asked.minutes * 60
    print(f"Cases that fail, crash or hang are left in {folder}", flush=True)
    faulthandler.enable()
    outcomes: dict[str, Counter[str]] = {name: Counter() for name in asked.target or TARGETS}
    for seed in islice(count(asked.seed), asked.cases):
        for name, counted in outcomes.items():
            faulthandler.dump_traceback_later(PATIENCE_S, exit=True)
            try:
                counted[attempt(name, seed, path := folder / f"{name}-{seed}")] += 1
                path.unlink()
            except Exception:
                counted["FAILED"] += 1
                print(f"--target {name} --seed {seed}\n{traceback.format_exc(limit=-3)}", flush=True)
        if time.monotonic() > end:
            break
    for name, counted in outcomes.items():
        print(f"{name}: {', '.join(f'{cases} {outcome}' for outcome, cases in sorted(counted.items()))}")
    raise SystemExit(any(counted["FAILED"] for counted in outcomes.values()))


if __name__ == "__main__":
    main()
