"""The header's "video" as a JSON object, and back."""

import math
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from referee.errors import InputError
from referee.record import fields
from referee.record.fields import Reader, shown
from referee.record.model import VideoIdentity

FILE: dict[str, Reader] = {"size": fields.count, "fingerprint": fields.text, "mark": fields.text, "at": fields.seconds}
SPAN: dict[str, Reader] = {"from": fields.seconds, "to": fields.seconds}


def encode_video(video: VideoIdentity, folder: Path) -> dict[str, Any]:
    """It leaves out the fields that say nothing."""
    value = {
        "path": _relative(video.path, folder),
        **{name: getattr(video, name) for name in FILE},
        "chapters": [encode_video(chapter, folder) for chapter in video.chapters],
        "slow_motion": [{"factor": factor, **_span(start, end)} for factor, start, end in video.slow_motion],
        **_span(video.start, video.end),
    }
    return {name: item for name, item in value.items() if item or (name == "size" and item == 0)}


def decode_video(value: Any, folder: Path) -> VideoIdentity:
    def file(value: Any) -> VideoIdentity:
        value = fields.read_object({"path": value} if isinstance(value, str) else value, {"path": fields.text}, FILE)
        return VideoIdentity(Path(os.path.normpath(folder / value.pop("path"))), **value)

    if isinstance(value, str):
        return file(value)
    readers = {"chapters": fields.list_of(file), "slow_motion": fields.list_of(_slow_part), **SPAN}
    whole = fields.read_object(value, {}, readers)
    start, end = _read_span(whole)
    video = replace(file(value), at=0.0, start=start, end=end if end < math.inf else None, **whole)
    if (starts := [chapter.at for chapter in video.chapters]) != sorted(starts) and all(starts):
        raise InputError(f"the chapters begin at {shown(starts)}. List them in order.")
    return video


def _span(start: float, end: float | None) -> dict[str, float]:
    return {name: time for name, time in zip(SPAN, (start, end), strict=True) if time and time < math.inf}


def _read_span(value: dict[str, Any]) -> tuple[float, float]:
    """It takes the two fields out."""
    start, end = value.pop("from", 0.0), value.pop("to", math.inf)
    if end <= start:
        raise InputError(f'"to" ({end}) is not after "from" ({start}). Count both from the start of the video.')
    return start, end


def _slow_part(value: Any) -> tuple[float, float, float]:
    part = fields.read_object(value, {"factor": fields.seconds}, SPAN)
    if not part["factor"]:
        raise InputError('"factor" is 0. Write how many times slower than life the video plays, such as 4.')
    return part["factor"], *_read_span(part)


def _relative(path: Path, folder: Path) -> str:
    try:
        route = Path(os.path.relpath(path, folder))
    except ValueError:  # On Windows, no relative path leads to another drive.
        route = path.absolute()
    # A name that is not valid Unicode cannot be kept. The video is then found by its fingerprint.
    return route.as_posix().encode(errors="replace").decode()
