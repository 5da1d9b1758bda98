"""How a game is to be played, and where its record goes."""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

from referee.errors import InputError
from referee.media.files.recorder import SUFFIX
from referee.parsing.players import Players, check_players, check_seats, typed_name
from referee.pipeline.profile import Profile
from referee.record import Record
from referee.record.serialisation import decode_header, encode_header
from referee.rules import Figure, Settings, Variant
from referee.storage import games_folder
from referee.vision.detect.figure_colours import ColourModel


@dataclass(frozen=True)
class Plan:
    settings: Settings
    seats: Mapping[str, float] = field(default_factory=dict)
    paints: Mapping[Figure, ColourModel] = field(default_factory=dict)
    save_video: bool = False
    keep_voices: bool = False

    @property
    def seated(self) -> bool:
        return bool(self.seats) and set(self.seats) == set(self.settings.players)

    @property
    def has_shouts(self) -> bool:
        return self.settings.variant is not Variant.ONE

    def for_next_game(self) -> "Plan":
        """For the next game, which nobody begins with cards."""
        return replace(self, settings=replace(self.settings, starting_scores={}))

    def joined_by(self, name: str, seat: float, wait: float = 0) -> "Plan":
        players = *self.settings.players, typed_name(name)
        settings = replace(self.settings, players=players, waits={**self.settings.waits, players[-1]: wait})
        check_seats(self.seats, {players[-1]: seat})
        return replace(self, settings=settings, seats={**self.seats, players[-1]: seat})

    def remembered_in(self, table: Profile) -> Profile:
        players: Players = {name: self.seats[name] for name in self.settings.players}
        return replace(table, players=players, paints=table.paints | dict(self.paints))

    def form(self) -> dict[str, Any]:
        """The set-up page's form: a record's header, `save_video` and `keep_voices`."""
        header = encode_header(Record(self.settings, seats=self.seats), Path())
        return {"waits": {}} | header | {"save_video": self.save_video, "keep_voices": self.keep_voices}

    @classmethod
    def from_form(cls, form: Any, paints: Mapping[Figure, ColourModel]) -> "Plan":
        header = decode_header(form, Path())
        players = check_players({name: header.seats.get(name) for name in header.settings.players})
        for name in players:
            typed_name(name)
        if None in players.values():
            raise InputError(
                "Nobody has a seat yet. Put a hand among the figures, or click on the picture.", cause="no_seat"
            )
        asked = {key: form.get(key) is True for key in ("save_video", "keep_voices")}
        return cls(header.settings, header.seats, paints, **asked)


def video_beside(record: Path) -> Path:
    return record.with_name(record.name.removesuffix(".jsonl") + SUFFIX)


def rounds_beside(record: Path) -> Path:
    """Where a game that is not filmed whole keeps the seconds around each round."""
    return video_beside(record).with_suffix(f".rounds{SUFFIX}")


def holds_a_game(record: Path) -> bool:
    try:
        return record.is_file() and record.stat().st_size > 0
    except OSError:
        return False  # Writing it will say what is wrong.


def new_record(named: Path | None) -> Path:
    """An unused path: `named` with a number, or else the date and time in the user's data folder."""
    if named is None:
        named = games_folder() / time.strftime("live-%Y-%m-%d-%H%M.jsonl")
        with suppress(OSError):
            named.parent.mkdir(parents=True, exist_ok=True)
    paths = (named.with_stem(f"{named.stem}-{number}") if number > 1 else named for number in count(1))
    return next(path for path in paths if not any(map(Path.exists, (path, video_beside(path), rounds_beside(path)))))
