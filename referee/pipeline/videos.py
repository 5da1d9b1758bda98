"""Identifies a video in its record, and opens it again with the same clock."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from referee.media import Video
from referee.record import Record, VideoIdentity, identify_video
from referee.record.video import find_videos


def identify(video: Video, start: float = 0.0, end: float | None = None) -> VideoIdentity:
    """All that a record needs to show the same frames at the same times. `start` and `end` are the part judged."""
    first, *later = (replace(identify_video(path), at=at) for path, at in zip(video.paths, video.starts, strict=True))
    return replace(first, chapters=tuple(later), slow_motion=video.slow_motion, start=start, end=end)


def open_video(record_path: Path, record: Record, given: Sequence[Path] = ()) -> Video:
    """Open the record's video. Files that are `given` must belong to it, and the others are searched for."""
    paths, known = find_videos(record_path, record, given), record.video
    if known is None:
        return Video(paths)
    timed = all(chapter.at for chapter in known.chapters)
    # A typed record is in real seconds, so the file's slow-motion tag applies. A judged one states any that was used.
    slow_motion = known.slow_motion if known.slow_motion or known.fingerprint else None
    return Video(paths, slow_motion, [file.at for file in known.files] if timed else None)
