"""Find the saved record of a video, and judge the video only if there is none."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from referee.app.library.games import record_path_for, records_of_video, video_key
from referee.app.tasks import Progress
from referee.errors import InputError, Notice, writing
from referee.media.slow_motion import read_slow_motion
from referee.parsing.players import parse_players
from referee.pipeline.profile import read_profile
from referee.record import check_writable, read_record, write_record
from referee.record.video import find_videos
from referee.rules import Settings, Variant
from referee.voice import read_voice

from . import video as judging


@dataclass(frozen=True)
class JudgingOptions:
    """The arguments of `judge` that a person chose. `more` holds any that have no field here."""

    players: str | None = None
    profile: Path | None = None
    variant: Variant | None = None
    voices: Mapping[str, Path] = field(default_factory=dict)
    start: str | None = None
    end: str | None = None
    more: Mapping[str, Any] = field(default_factory=dict)

    @property
    def cache_key(self) -> tuple[object, ...]:
        """What distinguishes the records of one video. Its hash is in their file names, so its form must not change."""
        players, profile = self.players and parse_players(self.players), self.profile and read_profile(self.profile)
        key = players, profile, (self.variant or Variant.ONE).value, *self.voices, *sorted(self.more.items())
        voices = [*(profile.voices.values() if profile else ()), *map(read_voice, self.voices.values())]
        sound = b"".join(word.pcm for voice in voices for word in voice.values())
        return (*key, zlib.crc32(sound)) if sound and self.variant not in (None, Variant.ONE) else key

    @property
    def part(self) -> tuple[float, float | None]:
        return judging.parse_part(self.start or None, self.end or None)

    def check(self) -> None:
        """Raise `InputError` for any mistake that can be found without opening the video."""
        players = tuple(parse_players(self.players)) if self.players else ()
        Settings(players, deck_size=self.more.get("deck_size", 1), waits=self.more.get("waits", {}))
        _ = self.part  # Raises for a malformed time or an empty part.
        try:
            read_slow_motion(self.more.get("slow_motion") or 1)
        except InputError as error:
            raise InputError(str(error), cause="bad_slow_motion") from None


def find_or_judge(
    videos: Sequence[Path], options: JudgingOptions, path: Path | None, progress: Progress, warn: Callable[[str], None]
) -> tuple[Path, list[str]]:
    """Return the record's path, which is `path` or else in the library, and the warnings if the video was judged."""
    if path is None:
        path = _library_path(videos, options, warn)
    elif options != JudgingOptions() and path.exists():
        warn(f"{path} exists, so its players and variant stand. To judge anew, give --record another name.")
    if path.exists() and not any(video.exists() and path.samefile(video) for video in videos):
        find_videos(path, read_record(path), videos)  # Refuses the record of another video.
        return path, []
    for video in videos:
        check_writable(path, video=video)
    arguments: dict[str, Any] = vars(options) | {"variant": options.variant or Variant.ONE}
    more = arguments.pop("more")
    judged = judging.judge(videos, **arguments, **more, progress=progress)
    write_record(path, judged.record)
    return path, list(judged.warnings)


def _library_path(videos: Sequence[Path], options: JudgingOptions, warn: Callable[[str], None]) -> Path:
    """Choose the record for these options. With none given, any earlier record of the video will do."""
    key = video_key(videos, *options.part)
    earlier = records_of_video(key)
    if earlier and replace(options, start=None, end=None) == JudgingOptions():
        return earlier[0]
    path = record_path_for(key, options.cache_key)
    if path in earlier[1:]:
        with writing(path):
            path.touch()  # The library lists and counts the record that was changed last.
    elif earlier and not path.exists():
        message = f"This video was reviewed with other options, and is judged anew. That record stays in {earlier[0]}"
        warn(Notice(message, cause="judged_before"))
    return path
