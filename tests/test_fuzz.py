"""Readers given damaged files and mistyped options return a result or raise `InputError`.

For a longer search: FUZZ_CASES=20000 pytest tests/test_fuzz.py
"""

import io
import json
import os
import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

from referee import InputError
from referee.media import Video, read_picture
from referee.parsing.players import parse_players, parse_scores
from referee.parsing.times import parse_time
from referee.pipeline.profile import read_profile
from referee.record import read_record, report
from referee.record.csv_export import game_csv
from referee.record.statistics import statistics
from referee.replay.captions import Commentary, webvtt
from referee.replay.overlay import Annotator
from referee.replay.video import highlight_cuts, parse_rounds
from referee.rules import play

FIXTURES = Path(__file__).with_name("fixtures")
CASES = int(os.environ.get("FUZZ_CASES", 60))
TOKEN = re.compile(rb'"[^"\n]*"|-?\d+(?:\.\d+)?|true|false|null|\[[^][\n]*\]|\{[^{}\n]*\}')
ODD_NUMBERS = [b"0", b"1", b"0.001", b"1e9", b"1e308", b"9" * 400]
ODD_VALUES = b'-1 1e999 NaN null true "" "Ana" "\\ud800" "\\u0000" [] {} [[]] [1,2] {"Ana":1}'.split()
ODD_BYTES = [b"\0\0\0\0", b"\xff\xff\xff\xff", b"\x7f\xff\xff\xff", b"9" * 5000, *map(str.encode, "@,:=-.\n٣²½é")]


@dataclass(frozen=True)
class Target:
    """Valid inputs to damage, and the function that reads a damaged one."""

    originals: Callable[[], list[bytes]]
    use: Callable[[Path], object]


def damaged(data: bytes, rng: random.Random) -> bytes:
    for _ in range(rng.choice([1, 1, 2, 5])):
        # Headers are at the start of most files, and at the end of an MP4.
        at = round(len(data) * rng.betavariate(0.5, 0.5))
        size = rng.choice([1, 1, 4, 40, 1000])
        if data.startswith(b"{") and (tokens := list(TOKEN.finditer(data))) and rng.random() < 0.8:
            # Another number mostly leaves the file valid, so that the damage reaches the rules.
            numbers = [token for token in tokens if token[0][:1].isdigit()] or tokens
            places, values = rng.choice([(numbers, ODD_NUMBERS), (tokens, ODD_VALUES)])
            at, end = rng.choice(places).span()
            new = rng.choice([rng.choice(values), rng.choice(places)[0]])
        else:
            odd = rng.choice(ODD_BYTES)
            overwritten = [(at + size, rng.randbytes(size)), (at + len(odd), odd)]
            end, new = rng.choice([*overwritten, (at, odd), (at + size, b""), (len(data), b""), (at, data[:size])])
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
    commentary, annotator = Commentary(game, 1 / 30, None), Annotator(record, (1280, 720))
    webvtt(commentary, [cut for segment in commentary.segments for cut in highlight_cuts(segment, heard=False)])
    for event in record.events:
        annotator.positions.at(event.at)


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


@pytest.mark.parametrize("name", TARGETS)
def test_damaged_input_is_read_or_raises_an_input_error(tmp_path, name):
    """The input that fails is left in `tmp_path`."""
    target, path, rejected = TARGETS[name], tmp_path / "input", 0
    for seed in range(CASES):
        rng = random.Random(seed)
        path.write_bytes(damaged(rng.choice(target.originals()), rng))
        try:
            target.use(path)
        except InputError:
            rejected += 1
    assert 0 < rejected < CASES
