"""Sheets, slow motion, highlights and replays that are made for a page, and kept with their game while referee runs."""

import secrets
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from referee.app.library.games import kept_game
from referee.app.tasks import Task
from referee.errors import InputError, writing
from referee.languages import catalogue
from referee.live.recording.round_clips import KeptVideo, open_footage
from referee.media import Video
from referee.parsing.players import is_seat
from referee.record import Record, read_record
from referee.record.renaming import renamed_event, renamed_settings
from referee.replay.dispute.evidence import settle
from referee.replay.video.captions import Story, webvtt, whole_cut
from referee.replay.video.selection import closest
from referee.replay.video.writer import Progress, write_replay
from referee.rules import Game, play
from referee.rules.lookup import round_flipped
from referee.storage.locks import claim
from referee.storage.outputs import exports_folder, make_folder, write_output

from .filmed_game import show_highlights, tell

#: About a minute, which a chat app takes and a grandparent watches.
HIGHLIGHTS = 5
#: More at once would only be slower.
MOST_WORKING = 3
#: Beyond this many, the oldest finished one makes room for a new one.
MOST_KEPT = 8


class Kind(StrEnum):
    ROUND = auto()
    HIGHLIGHTS = auto()
    REPLAY = auto()


@dataclass(frozen=True)
class Order:
    """What is wanted. `at` is a round's flip time."""

    kind: Kind
    language: str = "en"
    at: float | None = None


class Export:
    """It is made from the record at `path`, whose rulings are `edition`. Close it after use."""

    def __init__(self, order: Order, edition: Game, path: Path, videos: Sequence[Path]) -> None:
        self.order, self.edition, self.id = order, edition, secrets.token_hex(8)
        make_folder(exports_folder())
        with writing(exports_folder()):
            self._folder = TemporaryDirectory(dir=exports_folder(), ignore_cleanup_errors=True)
        self.folder = Path(self._folder.name)
        self._claim = claim(self.folder)

        def make(progress: Progress) -> None:
            record = read_record(path)
            _make(order, open_footage(path, record, videos), record, self.folder, progress)

        self.task = Task(make)

    @property
    def files(self) -> list[Path]:
        return sorted(self.folder.iterdir()) if self.task.stage == "done" else []

    def state(self) -> dict[str, Any]:
        files = [{"name": file.name, "bytes": file.stat().st_size} for file in self.files]
        # A task that finished meanwhile is reported as done only together with its files.
        state = self.task.state() | ({"stage": "working"} if not files and self.task.stage == "done" else {})
        return {"id": self.id, **vars(self.order), **state, "files": files}

    def close(self) -> None:
        self.task.cancel()
        self._folder.cleanup()
        self._claim.close()


class Exports:
    """Those of the game at `path`. What a correction has outdated is made again, and is never handed out."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        self._made: list[Export] = []
        self._videos: Sequence[Path] = ()
        self._ruled: tuple[str, Game] | None = None

    def state(self) -> list[dict[str, Any]]:
        with self._lock:
            self._renew()
            return [export.state() for export in self._made]

    def start(self, order: Order, videos: Sequence[Path] = ()) -> None:
        """What is under way or ready is not made again. Without `videos`, they are sought."""
        catalogue(order.language)
        with self._lock:
            self._videos = videos
            self._drop(lambda made: made.order == order and made.task.stage == "failed")
            self._renew()
            if any(export.order == order for export in self._made):
                return
            finished = [export for export in self._made if export.task.stage != "working"]
            if len(self._made) - len(finished) >= MOST_WORKING:
                raise InputError("Several files are being made already. Wait for one of them.", cause="busy_sharing")
            self._drop(lambda export: len(self._made) >= MOST_KEPT and export is finished[0])
            self._made.append(Export(order, self._edition(), self._path, videos))

    def clear(self) -> None:
        with self._lock:
            self._drop(lambda _: True)

    def cancel(self, id: str) -> None:
        with self._lock:
            self._drop(lambda export: export.id == id)

    def file(self, id: str, name: str) -> Path:
        with self._lock:
            self._renew()
            for file in (file for export in self._made if export.id == id for file in export.files):
                if file.name == name:
                    return file
        raise InputError("This file is no longer kept. Make it again.", cause="no_such_export")

    def _edition(self) -> Game:
        with writing(self._path):
            stamp = kept_game(self._path).stamp
        if not self._ruled or self._ruled[0] != stamp:
            record = read_record(self._path, views=False)
            self._ruled = stamp, play(record.settings, record.events)
        return self._ruled[1]

    def _renew(self) -> None:
        for index, export in enumerate(self._made):
            if export.edition != (edition := self._edition()):
                self._made[index] = Export(export.order, edition, self._path, self._videos)
                export.close()

    def _drop(self, unwanted: Callable[[Export], bool]) -> None:
        for export in list(filter(unwanted, self._made)):
            self._made.remove(export)
            export.close()


_by_record: dict[Path, Exports] = {}


def exports_of(path: Path) -> Exports:
    """Every page of a game gets the same, so leaving one page drops nothing."""
    return _by_record.setdefault(path.resolve(), Exports(path))


def _make(order: Order, video: Video, record: Record, folder: Path, progress: Progress) -> None:
    with video:
        record = _seats_translated(record, order.language)
        story = tell(video, record, order.language)
        (_round if order.kind is Kind.ROUND else _replay)(order, video, record, story, folder, progress)


def _seats_translated(record: Record, language: str) -> Record:
    """Players who are called after their seats are called so in that language."""
    players = record.settings.players
    names = {name: catalogue(language)("seat", hour=name.split()[0]) for name in players if is_seat(name)}
    names = {old: new for old, new in names.items() if new.casefold() not in map(str.casefold, players)}
    events = filter(None, (renamed_event(event, names) for event in record.events)) if names else record.events
    seats = {names.get(name, name): hour for name, hour in record.seats.items()}
    return replace(record, settings=renamed_settings(record.settings, names), events=tuple(events), seats=seats)


def _round(order: Order, video: Video, record: Record, story: Story, folder: Path, progress: Progress) -> None:
    if not (played := round_flipped(story.game, order.at or 0)):
        raise InputError("No card was flipped at that time. Reload the page.", cause="round_not_filmed")
    name = story.title(played).lower().replace(" ", "-")
    settle(video, record, story, story.chapter(played), folder / f"{name}.png", folder / f"{name}.mp4", progress)


def _replay(order: Order, video: Video, record: Record, story: Story, folder: Path, progress: Progress) -> None:
    kept = video if isinstance(video, KeptVideo) else None
    chapters = [c for c in story.chapters if (kept.narrowed([c.cut]) if kept else _filmed(c.cut.start, video))]
    path = folder / f"{order.kind}.mp4"
    if order.kind is Kind.HIGHLIGHTS:
        cuts = show_highlights(path, video, record, story, closest(chapters, HIGHLIGHTS), progress)
    else:
        cuts = kept.narrowed(chapter.cut for chapter in chapters) if kept else [whole_cut(record)]
        write_replay(path, video, record, story, cuts, progress)
    write_output(folder / f"{order.kind}.vtt", webvtt(story, cuts).encode())


def _filmed(time: float, video: Video) -> bool:
    return video.duration is None or time < video.duration
