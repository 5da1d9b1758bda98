"""Make dispute sheets, highlights and replays for a page, in the background. They are kept until referee stops."""

import secrets
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from referee.app.library.games import read_game, saved_game
from referee.app.tasks import Progress, Task
from referee.errors import InputError, writing
from referee.languages import catalogue
from referee.live.recording.round_clips import RoundClipsVideo, open_footage
from referee.media import Video
from referee.parsing.players import is_seat
from referee.record import Record, read_record
from referee.record.renaming import renamed_event, renamed_settings
from referee.replay.captions import webvtt
from referee.replay.dispute.evidence import write_dispute
from referee.replay.video import Replay, closest, whole_cut
from referee.rules import Game
from referee.rules.game import round_flipped
from referee.storage import claim, exports_folder, make_folder, write_output

#: Rounds in a highlights video. They last about a minute, which is short enough to send in a chat.
HIGHLIGHTS = 5
#: More exports at once would only be slower.
MAX_RUNNING = 3
#: Beyond this many exports of a game, the oldest finished one is deleted.
MAX_EXPORTS = 8

_by_record: dict[Path, "Exports"] = {}


class ExportKind(StrEnum):
    ROUND = auto()
    HIGHLIGHTS = auto()
    REPLAY = auto()


@dataclass(frozen=True)
class ExportRequest:
    """What to export. For a round, `at` is its flip time."""

    kind: ExportKind
    language: str = "en"
    at: float | None = None


class Export:
    """One export, in a temporary folder. `game` holds the rulings that it shows. Close it after use."""

    def __init__(self, request: ExportRequest, path: Path, videos: Sequence[Path]) -> None:
        self.request, self.game, self.id = request, _current_game(path), secrets.token_hex(8)
        make_folder(exports_folder())
        with writing(exports_folder()):
            self._folder = TemporaryDirectory(dir=exports_folder(), ignore_cleanup_errors=True)
        self.folder = Path(self._folder.name)
        self._claim = claim(self.folder)

        def make(progress: Progress) -> None:
            record = read_record(path)
            with open_footage(path, record, videos) as video:
                _make(request, video, _translate_seat_names(record, request.language), self.folder, progress)

        self.task = Task(make)

    @property
    def files(self) -> list[Path]:
        return sorted(self.folder.iterdir()) if self.task.stage == "done" else []

    def state(self) -> dict[str, Any]:
        state = self.task.state()  # Read first, so that "done" never comes without the files.
        files = [{"name": file.name, "bytes": file.stat().st_size} for file in self.files if state["stage"] == "done"]
        return {"id": self.id, **vars(self.request), **state, "files": files}

    def close(self) -> None:
        self.task.cancel()
        self._folder.cleanup()
        self._claim.close()


class Exports:
    """The exports of the record at `path`. One that a correction has outdated is made again, and never served."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        self._exports: list[Export] = []
        self._videos: Sequence[Path] = ()

    def state(self) -> list[dict[str, Any]]:
        with self._lock:
            self._remake_outdated()
            return [export.state() for export in self._exports]

    def start(self, request: ExportRequest, videos: Sequence[Path] = ()) -> None:
        """Start an export, unless it is running or done. Without `videos`, they are found from the record."""
        catalogue(request.language)  # Refuses an unknown language.
        with self._lock:
            self._videos = videos
            self._remove(lambda export: export.request == request and export.task.stage == "failed")
            self._remake_outdated()
            if any(export.request == request for export in self._exports):
                return
            finished = [export for export in self._exports if export.task.stage != "working"]
            if len(self._exports) - len(finished) >= MAX_RUNNING:
                raise InputError("Several files are being made already. Wait for one of them.", cause="busy_sharing")
            self._remove(lambda export: len(self._exports) >= MAX_EXPORTS and export is finished[0])
            self._exports.append(Export(request, self._path, videos))

    def clear(self) -> None:
        with self._lock:
            self._remove(lambda _: True)

    def cancel(self, id: str) -> None:
        with self._lock:
            self._remove(lambda export: export.id == id)

    def file(self, id: str, name: str) -> Path:
        with self._lock:
            self._remake_outdated()
            for file in (file for export in self._exports if export.id == id for file in export.files):
                if file.name == name:
                    return file
        raise InputError("This file is no longer kept. Make it again.", cause="no_such_export")

    def _remake_outdated(self) -> None:
        for index, export in enumerate(self._exports):
            if export.game != _current_game(self._path):
                self._exports[index] = Export(export.request, self._path, self._videos)
                export.close()

    def _remove(self, unwanted: Callable[[Export], bool]) -> None:
        for export in list(filter(unwanted, self._exports)):
            self._exports.remove(export)
            export.close()


def exports_of(path: Path) -> Exports:
    """Return a record's exports. All pages share them, so they outlive the page that started them."""
    return _by_record.setdefault(path.resolve(), Exports(path))


def _current_game(path: Path) -> Game:
    with writing(path):
        return _cached_game(path, saved_game(path).stamp)


@lru_cache(MAX_EXPORTS)
def _cached_game(path: Path, stamp: str) -> Game:
    return read_game(path)


def _make(request: ExportRequest, video: Video, record: Record, folder: Path, progress: Progress) -> None:
    replay = Replay(video, record, request.language)
    if request.kind is ExportKind.ROUND:
        if not (played := round_flipped(replay.game, request.at or 0)):
            raise InputError("No card was flipped at that time. Reload the page.", cause="round_not_filmed")
        name = replay.title(played).lower().replace(" ", "-")
        write_dispute(replay, replay.segment(played), folder / f"{name}.png", folder / f"{name}.mp4", progress)
        return
    if isinstance(video, RoundClipsVideo):  # A live game of which only the seconds around each round were saved.
        segments = [segment for segment in replay.segments if video.narrowed([segment.cut])]
        cuts = video.narrowed(segment.cut for segment in segments)
    else:
        segments = [c for c in replay.segments if video.duration is None or c.cut.start < video.duration]
        cuts = [whole_cut(record)]
    path = folder / f"{request.kind}.mp4"
    if request.kind is ExportKind.HIGHLIGHTS:
        cuts = replay.write_highlights(path, closest(segments, HIGHLIGHTS), progress)
    else:
        replay.write(path, cuts, progress)
    write_output(path.with_suffix(".vtt"), webvtt(replay, cuts).encode())


def _translate_seat_names(record: Record, language: str) -> Record:
    """Translate names such as "6 o'clock", unless the translation is another player's name."""
    players = record.settings.players
    names = {name: catalogue(language)("seat", hour=name.split()[0]) for name in players if is_seat(name)}
    names = {old: new for old, new in names.items() if new.casefold() not in map(str.casefold, players)}
    events = filter(None, (renamed_event(event, names) for event in record.events)) if names else record.events
    seats = {names.get(name, name): hour for name, hour in record.seats.items()}
    return replace(record, settings=renamed_settings(record.settings, names), events=tuple(events), seats=seats)
