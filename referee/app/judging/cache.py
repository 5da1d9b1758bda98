"""Finds the record of a video that is to be reviewed, and judges the video if there is none."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from referee.app.library.games import kept_records, name_of, place_for
from referee.errors import InputError, Notice, writing
from referee.media.slow_motion import read_slow_motion
from referee.parsing.players import parse_players
from referee.parsing.times import parse_time
from referee.pipeline.profile import read_profile
from referee.record import check_writable, read_record, write_record
from referee.record.video import find_videos
from referee.rules import Settings, Variant

from . import video as judging


@dataclass(frozen=True)
class JudgingOptions:
    """How a video is to be judged. `more` holds any other keyword arguments of `judge`."""

    players: str | None = None
    profile: Path | None = None
    variant: Variant | None = None
    voices: Mapping[str, Path] = field(default_factory=dict)
    start: str | None = None
    end: str | None = None
    more: Mapping[str, Any] = field(default_factory=dict)

    @property
    def options(self) -> tuple[object, ...]:
        """What tells apart the records of one video."""
        players, profile = self.players and parse_players(self.players), self.profile and read_profile(self.profile)
        return players, profile, (self.variant or Variant.ONE).value, *self.voices, *sorted(self.more.items())

    def check(self) -> None:
        """Raise now what can be known to be wrong without the video."""
        players = tuple(parse_players(self.players)) if self.players else ()
        Settings(players, deck_size=self.more.get("deck_size", 1), waits=self.more.get("waits", {}))
        start, end = self.part
        if end is not None and end <= start:
            raise InputError("The part to judge is empty. Put its end after its start.", cause="empty_part")
        try:
            read_slow_motion(self.more.get("slow_motion") or 1)
        except InputError as error:
            raise InputError(str(error), cause="bad_slow_motion") from None

    @property
    def part(self) -> tuple[float, float | None]:
        return parse_time(self.start or "0"), parse_time(self.end) if self.end else None


def record_for(
    videos: Sequence[Path],
    wishes: JudgingOptions,
    path: Path | None = None,
    progress: Callable[[float, float | None], None] | None = None,
    warn: Callable[[str], None] = lambda _: None,
) -> tuple[Path, list[str]]:
    """Where the record is, which is at `path` or else in the library, and the judge's warnings if it had to be made."""
    asked = replace(wishes, start=None, end=None) != JudgingOptions()
    if path is None:
        name = name_of(videos, *wishes.part)
        kept = kept_records(name)
        path = kept[0] if kept and not asked else place_for(name, wishes.options)
        if path in kept[1:]:
            with writing(path):
                path.touch()  # The library lists and counts the one that was changed last.
        elif kept and not path.exists():
            said = f"This video was reviewed with other options, and is judged anew. That record stays in {kept[0]}"
            warn(Notice(said, cause="judged_before"))
    elif wishes != JudgingOptions() and path.exists():
        warn(f"{path} exists, so its players and variant stand. To judge anew, give --record another name.")
    if path.exists() and not any(video.exists() and path.samefile(video) for video in videos):
        find_videos(path, read_record(path), videos)
        return path, []
    for video in videos:
        check_writable(path, video=video)
    judged = judging.judge(
        videos,
        wishes.players,
        profile=wishes.profile,
        variant=wishes.variant or Variant.ONE,
        voices=wishes.voices,
        start=wishes.start,
        end=wishes.end,
        progress=progress,
        **wishes.more,
    )
    write_record(path, judged.record)
    return path, list(judged.warnings)
