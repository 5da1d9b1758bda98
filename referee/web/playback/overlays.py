"""What a record knows of where things were, for drawing over the video. Points are pixels of the upright picture."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from referee.rules import Event, Figure, Flip, Grab, View


def overlays(events: Iterable[Event]) -> dict[str, list[dict[str, Any]]]:
    """The views, the cards as they were read, and the places of grabs, each in time order."""
    marks: dict[str, list[dict[str, Any]]] = {"views": [], "cards": [], "grabs": []}
    for event in sorted(events, key=lambda event: event.at):
        # Evidence is any JSON. What is absent or has another form is not drawn.
        with suppress(AttributeError, KeyError, OverflowError, TypeError, ValueError):
            for kind, mark in _marks(event):
                marks[kind].append({"at": event.at, **mark})
    return marks


def _marks(event: Event) -> Iterator[tuple[str, dict[str, Any]]]:
    match event:
        case View(evidence=seen):
            view = {
                "px_per_mm": _number(seen["px_per_mm"]),
                "figures": {Figure(name): _point(at) for name, at in seen.get("figures", {}).items()},
                "hands": [{"player": str(name), "place": _point(at)} for name, *at in seen.get("hands", [])],
                "card": [_point(corner) for corner in seen.get("card") or []],
            }
            yield "views", view
        case Flip(evidence=seen):
            yield "cards", {"corners": [_point(corner) for corner in seen["corners"]]}
        case Grab(evidence=seen):
            yield "grabs", {"player": event.player, "figure": event.figure, "place": _point(seen["place"])}


def _point(value: Any) -> list[float]:
    x, y = value
    return [_number(x), _number(y)]


def _number(value: Any) -> float:
    if not math.isfinite(value):
        raise ValueError(value)
    return value
