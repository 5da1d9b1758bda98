"""Write a dispute's sheet and clip, or a replay, from a video and optionally its record."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from referee.app.judging.parts import PartJudge
from referee.app.judging.video import load_profile, seats_of, to_seconds
from referee.app.tasks import Progress
from referee.errors import InputError
from referee.media import Video, format_time
from referee.media.slow_motion import SlowMotionSpec
from referee.parsing.players import read_players
from referee.pipeline.videos import open_video
from referee.record import Record, read_record
from referee.record.reporting import log_rounds
from referee.replay.captions import webvtt
from referee.replay.dispute.evidence import Dispute, write_dispute
from referee.replay.video import Replay, closest, parse_rounds, whole_cut
from referee.rules import Settings, Variant
from referee.rules.game import choose_round
from referee.storage import check_folder, check_output, write_output

MP4_SUFFIXES = (".mp4", ".m4v", ".mov")
#: A video longer than this holds several rounds, so a dispute must choose one.
ONE_ROUND_S = 30
WHICH_ROUND = "Say which round, as in --round 3 or --at 1:23."


@dataclass(frozen=True)
class FilmedGame:
    """A game's video files, its `record` or else the options for judging them, and the captions' `language`."""

    videos: Sequence[Path]
    record: Path | None = None
    players: str | Mapping[str, float | None] | None = None
    profile: Path | None = None
    variant: Variant | None = None
    voices: Mapping[str, Path] = field(default_factory=dict)
    slow_motion: SlowMotionSpec | None = None
    language: str = "en"

    def dispute(
        self,
        folder: Path,
        number: int | None = None,
        at: float | str | None = None,
        overwrite: bool = False,
        progress: Progress | None = None,
    ) -> Dispute:
        """Write the sheet and the clip of the round with this number, or at this time."""
        if number is not None and number < 1:
            raise InputError(f"There is no round {number}. Rounds are counted from 1.")
        if number and at is not None:
            raise InputError("--round and --at both choose the round. Give only one of them.")
        time = to_seconds(at)
        name = (
            f"round-{number or 1}" if time is None else f"at-{format_time(time).removesuffix('.0').replace(':', 'm')}s"
        )
        sheet, clip = folder / f"{name}.png", folder / f"{name}.mp4"
        check_folder(folder)
        if folder.is_dir():
            self._check_outputs([sheet, clip], overwrite)
        with self._open() as (video, record):
            if time is not None and video.duration and time > video.duration:
                raise InputError(
                    f"{video} ends at {format_time(video.duration)}, before {at}. Give a time in the video."
                )
            unchosen, numbered = number is None and time is None, True
            if record is None:
                if unchosen and (video.duration or 0) > ONE_ROUND_S:
                    raise InputError(f"{video} is longer than one round. {WHICH_ROUND}")
                # A dispute must not assume that the players went for the right figure.
                judge = replace(self._part_judge(video, progress), use_answer_prior=False)
                record, numbered = (judge.through(number or 1), True) if time is None else judge.around(time)
            replay = Replay(video, record, self.language, numbered)
            if unchosen and len(replay.segments) > 1:
                raise InputError(f"{video} shows {len(replay.segments)} rounds. {WHICH_ROUND}")
            played = choose_round(replay.game, 1 if unchosen else number, time)
            log_rounds(replay.game, record.events, [played])
            dispute = write_dispute(replay, replay.segment(played), sheet, clip)
            return replace(dispute, warnings=_warnings(record, video))

    def replay(
        self,
        output: Path,
        rounds: str | None = None,
        highlights: int | None = None,
        subtitles: Path | None = None,
        overwrite: bool = False,
        progress: Callable[[str], Progress | None] = lambda _: None,
    ) -> list[str]:
        """Write the whole game, some `rounds` such as "2,5-7", or the closest finishes. Return the warnings.

        `progress` is called with "Judging" or "Drawing" as that stage begins, and returns the stage's callback.
        """
        numbers = None if rounds is None else parse_rounds(rounds)
        self._check_outputs([output, subtitles] if subtitles else [output], overwrite)
        if output.suffix.lower() not in MP4_SUFFIXES:
            raise InputError(f"A replay is an MP4 file, but {output} is not named as one. End the name with .mp4.")
        with self._open() as (video, record):
            record = record or self._part_judge(video, progress("Judging")).between()
            replay, problems = Replay(video, record, self.language), []
            segments = [replay.segment(choose_round(replay.game, n)) for n in numbers] if numbers else replay.segments
            segments = closest(segments, highlights) if highlights else segments
            if late := [c.played for c in segments if video.duration and c.played.revealed_at >= video.duration]:
                problems = [f"{video} ends before the round at {format_time(late[0].revealed_at)} of the record."]
                if numbers or highlights:
                    raise InputError(f"{problems[0]} Check that the record belongs to this video, or choose others.")
            log_rounds(replay.game, record.events, [segment.played for segment in segments])
            if highlights:
                cuts = replay.write_highlights(output, segments, progress("Drawing"))
            else:
                cuts = [segment.cut for segment in segments] if numbers else [whole_cut(record)]
                replay.write(output, cuts, progress("Drawing"))
            if subtitles:
                write_output(subtitles, webvtt(replay, cuts).encode())
            return [*problems, *_warnings(record, video)]

    def _check_outputs(self, outputs: list[Path], overwrite: bool) -> None:
        if len({path.resolve() for path in outputs}) < len(outputs):
            raise InputError(f"{outputs[0]} is asked for twice. Give each file a name of its own.")
        for path in outputs:
            for source in (*self.videos, self.record, self.profile):
                check_output(path, True, source)
            check_output(path, overwrite)

    @contextmanager
    def _open(self) -> Iterator[tuple[Video, Record | None]]:
        record = self._read(self.record) if self.record else None
        if self.record and record:
            video = open_video(self.record, record, self.videos)
        else:
            video = Video(self.videos, self.slow_motion)
        with video:
            yield video, record

    def _read(self, path: Path) -> Record:
        """Read the record, add any seats that it lacks, and warn of each option that it overrides."""
        record = read_record(path)
        settings, unused = record.settings, []
        given = {} if self.players is None else read_players(self.players)
        seats = {name: hour for name, hour in seats_of(given).items() if name in settings.players}
        if given and set(given) != set(settings.players):
            players = ", ".join(settings.players)
            unused.append(f"--players renames nobody: the record's players are {players}. See `referee rename`.")
        if self.variant not in (None, settings.variant):
            unused.append(f"--variant is not used: the record is of variant {settings.variant}.")
        if self.voices:
            unused.append("--voice is not used: the record holds the shouts already.")
        if self.slow_motion:
            unused.append("--slow-motion is not used: the record says how fast its video plays.")
        return replace(record, seats={**seats, **record.seats}, warnings=(*record.warnings, *unused))

    def _part_judge(self, video: Video, progress: Progress | None) -> PartJudge:
        table = load_profile(self.players, self.profile)
        settings = Settings(tuple(table.players), self.variant or Variant.ONE)
        return PartJudge(video, table.with_voices(self.voices), settings, progress, self.language)


def _warnings(record: Record, video: Video) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*record.warnings, *video.warnings]))
