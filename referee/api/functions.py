"""The API's functions: judge a video, read a card, settle a dispute, and compute statistics."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from referee.app.judging import video as judging
from referee.app.judging.video import Judgement
from referee.app.library.games import read_games
from referee.app.sharing.filmed_game import FilmedGame
from referee.app.tasks import Progress
from referee.errors import InputError
from referee.media import read_picture
from referee.media.files.video import Paths
from referee.media.slow_motion import SlowMotionSpec
from referee.record.csv_export import attempt_rows
from referee.record.statistics import league_report
from referee.replay.dispute.evidence import Dispute
from referee.rules import Card, Figure, Game, Variant
from referee.vision.detect.card_search import prominent_card

from .arguments import checked, to_frame

judge = checked(judging.judge)


@dataclass(frozen=True)
class CardReading:
    """The likeliest card, and the probability that it is right. A reading that is not `sure` is a guess."""

    card: Card
    confidence: float
    sure: bool

    @property
    def answer(self) -> Figure:
        return self.card.answer


@checked
def read_card(picture: np.ndarray | str | Path) -> CardReading | None:
    """Read the most prominent card in a file or an (h, w, 3) uint8 BGR array. Return None if there is no known card."""
    reading = prominent_card(to_frame(picture) if isinstance(picture, np.ndarray) else read_picture(picture))
    return CardReading(reading.card, float(reading.confidence), bool(reading.sure)) if reading else None


@checked
def dispute(
    video: Paths,
    folder: str | Path,
    *,
    round: int | None = None,
    at: float | str | None = None,
    players: str | Mapping[str, float | None] | None = None,
    record: str | Path | None = None,
    profile: str | Path | None = None,
    variant: Variant | str | int | None = None,
    voices: Mapping[str, str | Path] | None = None,
    slow_motion: SlowMotionSpec | None = None,
    language: str = "en",
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Dispute:
    """Settle the `round` of that number, or the one `at` that time, and write its sheet and its clip into `folder`.

    A `record` is read in place of judging again. The other arguments are those of `judge`.
    """
    game = FilmedGame(
        [Path(file) for file in ([video] if isinstance(video, str | PathLike) else video)],
        Path(record) if record else None,
        players,
        Path(profile) if profile else None,
        None if variant is None else judging.parse_variant(variant),
        {name: Path(file) for name, file in (voices or {}).items()},
        slow_motion,
        judging.check_language(language),
    )
    return game.dispute(Path(folder), round, at, overwrite, progress)


@checked
def statistics(*games: Game | Judgement | str | Path) -> dict[str, Any]:
    """Return the JSON of `referee stats` for games or record files. A game with no file is dated today."""
    return league_report([(date, game) for _, date, game in _named_and_dated(games)])


@checked
def attempts(*games: Game | Judgement | str | Path) -> list[dict[str, Any]]:
    """Return the rows of `referee stats --attempts`. A game with no file is named by its position in `games`."""
    return list(attempt_rows(_named_and_dated(games)))


def _named_and_dated(games: Sequence[Game | Judgement | str | Path]) -> list[tuple[str, datetime, Game]]:
    if not games:
        raise InputError("No game is given. Give one or more games, or the paths of their records.")
    saved = read_games([Path(game) for game in games if isinstance(game, str | Path)])
    ruled = enumerate((game.game if isinstance(game, Judgement) else game for game in games), 1)
    unsaved = [(str(place), datetime.now(), game) for place, game in ruled if isinstance(game, Game)]
    return saved + unsaved
