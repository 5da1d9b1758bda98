"""Pack and open the report on a wrong call: a ZIP file that a user may share, and that the tests judge again."""

import hashlib
import io
import json
import math
import platform
import zlib
from dataclasses import replace
from importlib.metadata import distributions
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

import cv2

from referee.errors import InputError
from referee.media import Video, VideoWriter
from referee.media.files.container import read_head
from referee.media.files.writer import Sound
from referee.media.timing import Cut
from referee.pipeline.profile import Profile, write_profile
from referee.record import Record, encode_card, identify_video, write_record
from referee.rules import Correction, Event, Round, Variant, play
from referee.rules.events import shifted
from referee.storage import data_folder, make_folder, write_output

FORMAT = 1
SUMMARY, RECORD, CLIP, PROFILE = "report.json", "record.jsonl", "clip.mp4", "profile.json"
#: The judge needs this long before a flip to find the table.
BEFORE_S = 3.0
#: The figures are put back within this long after a round.
AFTER_S = 3.0
#: Slow players take 10 s. A round that is open for longer than this is only waiting for the next flip.
LONGEST_ROUND_S = 20.0
#: Nearly lossless, so that the clip reproduces the wrong call.
CRF = 16
#: The limit on a report's unpacked size. Half a minute of 4K at that quality is smaller.
MAX_BYTES = 1 << 30
PACKAGE = Path(__file__).parents[2]
VERSIONED_PACKAGES = ("referee", "av", "mediapipe", "numpy")


def pack_report(
    record: Record,
    played: Round,
    video: Video,
    note: str = "",
    profile: Profile | None = None,
    sound: bool | None = None,
) -> bytes:
    """Return the ZIP file for a corrected round. It holds no path, and none of the video's metadata.

    The profile's voices of this game's players are packed only when `sound` is asked for.
    """
    if not played.corrections:
        raise InputError(
            f"Round {played.number} has no correction, so a report could not say what was right. "
            "Correct it with `referee review` first.",
            cause="uncorrected",
        )
    end = min(played.closed_at or math.inf, played.revealed_at + LONGEST_ROUND_S) + AFTER_S
    with TemporaryDirectory() as name:
        folder = Path(name).resolve()
        start = _write_clip(video, folder / CLIP, played.revealed_at, end, includes_audio(record, sound))
        events = tuple(shifted(event, -start) for event in _events_between(record, start, end))
        clip = identify_video(folder / CLIP)
        write_record(folder / RECORD, replace(record, events=events, video=clip, warnings=(), date=None))
        if profile:
            playing = replace(profile, players=dict.fromkeys(record.settings.players))
            profile = replace(profile, voices=playing.players_voices, learnt=playing.players_learnt)
            write_profile(folder / PROFILE, profile, voices=bool(sound))
        summary = {
            "type": "report",
            "format": FORMAT,
            "note": note,
            "flipped_at": round(played.revealed_at - start, 3),
            "camera_call": ruling_of(played.camera_call),
            "right_call": ruling_of(played if played.number else None),
            "versions": _versions(),
        }
        (folder / SUMMARY).write_text(json.dumps(summary, indent=2) + "\n")
        packed = io.BytesIO()
        with ZipFile(packed, "w") as archive:
            for file in sorted(folder.iterdir()):
                archive.writestr(ZipInfo(file.name), file.read_bytes(), ZIP_DEFLATED)
    return packed.getvalue()


def last_corrected(record: Record) -> Round:
    """Return the round that was corrected most recently."""
    rounds = play(record.settings, record.events).every_round
    for correction in (event for event in reversed(record.events) if isinstance(event, Correction)):
        for played in rounds:
            if correction in played.corrections:
                return played
    raise InputError("No round is corrected, so there is no wrong call to report. Correct it with `referee review`.")


def includes_audio(record: Record, asked: bool | None) -> bool:
    """Whether a report includes the audio. By default it does for a game with shouts, where audio is evidence."""
    return record.settings.variant is not Variant.ONE if asked is None else asked


def is_report(path: Path) -> bool:
    return path.suffix.lower() != ".jsonl" and read_head(path).startswith(b"PK\x03\x04")


def open_report(path: Path) -> Path:
    """Unpack a report into the data folder, unless it is there already, and return the path of its record."""
    folder = data_folder() / "reports" / str(identify_video(path).fingerprint)[:12]
    if not (folder / RECORD).exists():
        _unpack(path, folder)
    return folder / RECORD


def _unpack(path: Path, folder: Path) -> None:
    """Extract only the known files. The record is written last, since it marks the folder as complete."""
    try:
        with ZipFile(path) as archive:
            if sum(file.file_size for file in archive.infolist()) > MAX_BYTES:
                raise BadZipFile
            if (found := json.loads(archive.read(SUMMARY))["format"]) != FORMAT:
                raise InputError(f"{path} has format {found!a}, not {FORMAT}. Upgrade referee to read it.")
            files = {name: archive.read(name) for name in (*{PROFILE}.intersection(archive.namelist()), CLIP, RECORD)}
    except (BadZipFile, EOFError, KeyError, OSError, RuntimeError, TypeError, ValueError, zlib.error):
        raise InputError(f"{path} is not a whole report. Give the ZIP file as `referee report` wrote it.") from None
    make_folder(folder)
    for name, content in files.items():
        write_output(folder / name, content)


def _write_clip(video: Video, target: Path, flipped_at: float, end: float, sound: bool) -> float:
    """Write the clip, and return the time in the video at which it starts."""
    frames = video.frames(max(flipped_at - BEFORE_S, 0), end)
    if (first := next(frames, None)) is None:
        raise InputError(f"{video} ends before this round, at {flipped_at:.1f} s. Report a round that it shows.")
    track = Sound(video, [Cut(first.time, end)]) if sound else None
    with VideoWriter(target, video.size_wh, video.frame_rate, CRF, sound=track) as writer:
        for frame in chain([first], frames):
            writer.write(frame.picture(), frame.time)
    return first.time


def _events_between(record: Record, start: float, end: float) -> list[Event]:
    """Return the events in a span of time, and the corrections to its rounds that have not been undone."""
    events: list[Event] = [e for e in record.events if start <= e.at < end and not isinstance(e, Correction)]
    for played in play(record.settings, record.events).every_round:
        if start <= played.revealed_at < end:
            events += (replace(correction, at=played.revealed_at) for correction in played.corrections)
    return events


def ruling_of(played: Round | None) -> dict[str, Any] | None:
    if played is None:
        return None
    return {"card": encode_card(played.card), "winner": played.winner, "faults": sorted(played.faults)}


def _versions() -> dict[str, str | None]:
    """Return the versions of the software and the hashes of the models. A package that is not installed has None."""
    models = [*PACKAGE.rglob("*.onnx"), *PACKAGE.rglob("*.npz")]
    return {
        **{name: next((found.version for found in distributions(name=name)), None) for name in VERSIONED_PACKAGES},
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.machine()}",
        "opencv": cv2.__version__,
        **{model.name: hashlib.sha256(model.read_bytes()).hexdigest()[:12] for model in sorted(models)},
    }
