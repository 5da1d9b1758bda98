"""Negative examples for the card classifier: real rooms, real hands, and rendered figures."""

from collections.abc import Sequence
from pathlib import Path

import av
import cv2
import numpy as np
from numpy.random import Generator

from referee.rules import Figure
from sample_videos.simulator import pieces
from sample_videos.simulator.meshes import Instance
from sample_videos.simulator.renderer import Light, PinholeCamera, Renderer
from sample_videos.simulator.surfaces import surface

#: Frames further apart than this differ enough to be worth keeping.
FRAME_STEP = 25
#: A long clip must not outweigh the other rooms.
MAX_FRAMES = 12
#: Figures are rendered on squares of this side, from which windows are cut at any angle.
RENDER_PX = 224


def _frames(room: Path) -> list[np.ndarray]:
    """A few BGR pictures from a clip, or those in a folder."""
    if room.is_dir():
        return [np.asarray(cv2.imread(str(path))) for path in sorted(room.glob("*.jpg"))]
    with av.open(str(room)) as clip:
        chosen = zip(range(FRAME_STEP * MAX_FRAMES), clip.decode(video=0), strict=False)
        return [frame.to_ndarray(format="bgr24") for index, frame in chosen if index % FRAME_STEP == 0]


def _rendered_figures(rng: Generator, count: int) -> list[np.ndarray]:
    """Render close-ups of single figures. Most are ghosts, whose white and whose face look most like a card."""
    renderer, pictures = Renderer((RENDER_PX, RENDER_PX)), []
    tables = [pieces.table(surface(rng), rng) for _ in range(count // 8)]
    for index in range(count):
        figure = Figure.GHOST if index % 2 else list(Figure)[rng.integers(len(Figure))]
        mesh = pieces.figure_mesh(figure, rng)
        placed = Instance(
            mesh, pieces.resting_pose(mesh, np.zeros(2), pieces.orientation(figure, rng, rng.random() < 0.25))
        )
        tilt = rng.uniform(0, 1.25)
        camera = PinholeCamera((RENDER_PX, RENDER_PX), rng.uniform(1.4, 3), 500, tilt, target=(0, 22 * np.tan(tilt)))
        picture = renderer.picture(tables[index % len(tables)], [placed], [], camera, Light.random(rng))
        pictures.append(picture[..., :3].copy())
    return pictures


class Negatives:
    """Cuts BGR pictures of `size_wh` from clips or folders of `rooms`, a folder of cut-out `arms`, and renders."""

    def __init__(self, rooms: Sequence[Path], arms: Path, size_wh: tuple[int, int], rng: Generator) -> None:
        self.rng, self.size_wh = rng, size_wh
        self.rooms = [frame for room in rooms for frame in _frames(room)]
        self.arms = [np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED)) for path in sorted(arms.glob("*.webp"))]
        self.figures = _rendered_figures(rng, 240)

    def _crop(self, pictures: list[np.ndarray], shares: tuple[float, float], jitter: float, border: int) -> np.ndarray:
        """Crop a rotated window. Its height, and its centre's `jitter`, are fractions of the picture's size."""
        rng = self.rng
        picture = pictures[rng.integers(len(pictures))]
        size = np.array(picture.shape[1::-1])
        centre = size * (0.5 + rng.uniform(-jitter, jitter, 2))
        zoom = self.size_wh[1] / size.max() / np.exp(rng.uniform(*np.log(shares)))
        angle = rng.uniform(0, 360) if rng.random() < 0.6 else 90 * rng.integers(4)
        move = cv2.getRotationMatrix2D(centre.tolist(), float(angle), zoom)
        move[:, 2] += np.array(self.size_wh) / 2 - centre
        return cv2.warpAffine(picture, move, self.size_wh, borderMode=border)[:, :: rng.choice([-1, 1])].copy()

    def room(self) -> np.ndarray:
        return self._crop(self.rooms, (0.06, 0.7), 0.35, cv2.BORDER_REFLECT)

    def figure(self) -> np.ndarray:
        return self._crop(self.figures, (0.4, 1), 0.1, cv2.BORDER_REFLECT)

    def paste_hand(self, canvas: np.ndarray) -> None:
        hand = self._crop(self.arms, (0.3, 1.3), 0.2, cv2.BORDER_CONSTANT)
        cv2.copyTo(cv2.cvtColor(hand, cv2.COLOR_BGRA2BGR), (hand[..., 3] > 127).view(np.uint8), canvas)
