"""The table profile: who sits where, and what this box's figures look like."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from .errors import InputError
from .outputs import write_output
from .players import Players, check_players
from .record import fields
from .rules import Figure
from .vision.paint import SIZES_MM, Paint

FORMAT = 1
#: A profile is under a kilobyte.
MAX_BYTES = 1 << 20
REMEDY = "Correct it, or save a new one with `referee calibrate PICTURE --save FILE`."


@dataclass(frozen=True)
class Profile:
    players: Players = field(default_factory=dict)
    paints: dict[Figure, Paint] = field(default_factory=dict)


def write_profile(path: Path, profile: Profile) -> None:
    players = [{"name": name, "seat": seat} for name, seat in profile.players.items()]
    figures = {figure: asdict(paint) for figure, paint in profile.paints.items()}
    content = {"type": "table", "format": FORMAT, "players": players, "figures": figures}
    write_output(path, (json.dumps(content, indent=2, ensure_ascii=False) + "\n").encode())


def read_profile(path: Path) -> Profile:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES)
        try:
            content = json.loads(data)
        except UnicodeDecodeError:  # As older Windows editors save it.
            content = json.loads(data.decode("cp1252"))
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}). Check the path of the table profile.") from None
    except (ValueError, RecursionError) as error:
        where = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(f"{path} is not a table profile: it is not valid JSON{where}. {REMEDY}") from None
    if not isinstance(content, dict) or content.get("type") != "table":
        raise InputError(f'{path} is not a table profile: it lacks "type": "table". {REMEDY}')
    try:
        if (version := fields.read_object(content, {"format": fields.count}, {})["format"]) != FORMAT:
            raise InputError(f"it has format {version}, and this referee reads format {FORMAT}. Upgrade referee.")
        parts = fields.read_object(content, {}, {"players": _players, "figures": _paints})
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return Profile(parts.get("players", {}), parts.get("figures", {}))


def _players(value: Any) -> Players:
    seated = fields.list_of(lambda entry: fields.read_object(entry, {"name": fields.text}, {"seat": _number}))(value)
    players = {player["name"]: player.get("seat") for player in seated}
    if len(players) < len(seated):
        raise InputError("two players have the same name. Give each a different one.")
    return check_players(players) if players else {}


def _paints(value: Any) -> dict[Figure, Paint]:
    paints = {}
    for name, entry in fields.mapping(value).items():
        paint = Paint(
            **fields.read_object(entry, {"lab": fields.list_of(_number), "size_mm": _number}, {"pointed": fields.flag})
        )
        if len(paint.lab) != 3 or not SIZES_MM[0] <= paint.size_mm <= SIZES_MM[1]:
            raise InputError(
                f"the {name} needs three Lab values and a size of {SIZES_MM[0]:g} to {SIZES_MM[1]:g} mm. {REMEDY}"
            )
        paints[fields.figure(name)] = paint
    return paints


def _number(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1000:
        raise InputError(f"{fields.shown(value)} is not a number below 1000. Write it in digits, without quotes.")
    return float(value)
