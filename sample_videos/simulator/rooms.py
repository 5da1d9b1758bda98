"""Real photos as the room around a table, and as its top."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from referee.errors import InputError
from referee.media import read_picture

from . import pieces
from .meshes import Instance, rectangle, translation
from .renderer import PinholeCamera
from .surfaces import SIDE

#: The backdrop is this much larger than the picture, which leaves room for the camera to shake.
BACKDROP_MARGIN = 1.2


def photos_in(folder: Path) -> list[Path]:
    """Every JPEG below a folder, except those that a JSON file of the same name marks as labelled data."""
    photos = sorted(path for path in folder.rglob("*.jpg") if not path.with_suffix(".json").exists())
    if not photos:
        raise InputError(f"{folder} has no .jpg without a .json of the same name. Give a folder of photos of rooms.")
    return photos


def _crop(photos: Sequence[Path], size_wh: tuple[int, int], rng: Generator) -> np.ndarray:
    photo = read_picture(photos[int(rng.integers(len(photos)))]).picture()
    whole = np.array(photo.shape[1::-1])
    width, height = part = np.ceil(np.array(size_wh) * (whole / size_wh).min() * rng.uniform(0.7, 0.99)).astype(int)
    left, top = ((whole - part) * rng.random(2)).astype(int)
    return cv2.resize(photo[top : top + height, left : left + width], size_wh, interpolation=cv2.INTER_AREA)


def room_and_table(
    table: Instance, photos: Sequence[Path], camera: PinholeCamera, rng: Generator
) -> tuple[Instance, Instance]:
    """A photo that fills the camera's view, and a table with edges to draw over it."""
    backdrop = rectangle(*np.array(camera.size_wh) / camera.px_per_mm * BACKDROP_MARGIN)
    backdrop = backdrop.transformed(camera.pose @ translation((0, 0, -camera.distance)))
    upwards = np.tile([0, 0, 1.0], (len(backdrop.points), 1))  # So that it is lit as the table is.
    backdrop = replace(backdrop, normals=upwards, texture=_crop(photos, camera.size_wh, rng), gloss=0)
    assert table.mesh.texture is not None
    top = _crop(photos, (SIDE, SIDE), rng) if rng.random() < 0.2 else table.mesh.texture[:SIDE, :SIDE]
    size = rng.uniform(660, 1100), rng.uniform(660, 900)
    return Instance(backdrop, np.eye(4), flat=True), pieces.table(top, rng, size)
