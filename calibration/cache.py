"""Keeps what is slow to make, so that a recipe or a measurement can resume."""

import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

Item = TypeVar("Item")


def cached(path: Path, make: Callable[..., Item], *arguments: Any) -> Item:
    """Return what is pickled at `path`. If nothing is, `make(*arguments)` is pickled there first."""
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(pickle.dumps(make(*arguments)))
    return pickle.loads(path.read_bytes())
