"""The ground-truth positions in each frame, in pixels of the output picture."""

from typing import Any

import numpy as np

from referee.rules import Figure

from .decks import CARD_MM
from .hand_motion import HandMotion
from .meshes import transform_points
from .renderer import PinholeCamera
from .script import Script
from .stage import PILE_MM

#: A card's corners, clockwise from a short side when it is seen from its face.
CORNERS = np.array([(-1, 1, 0), (1, 1, 0), (1, -1, 0), (-1, -1, 0)]) * (*CARD_MM, 0) / 2
ABSENT = np.full((4, 4), np.nan)


class Tracks:
    """Collects a row for each frame that `camera` renders."""

    def __init__(self, script: Script, camera: PinholeCamera) -> None:
        self._script, self._camera, self._hands = script, camera, script.stage.people.all_hands
        self._props = [*(script.stage.figures[figure] for figure in Figure), *script.dealing.cards]
        self._numbers: dict[HandMotion | None, int] = {None: -1} | {
            hand: index for index, hand in enumerate(self._hands)
        }
        self._rows: list[tuple[Any, ...]] = []

    def add(self, time: float, view: np.ndarray) -> None:
        """Record the frame at `time` on the video's clock. `view` is its (2, 3) affine shake."""
        now = self._script.start + time
        matrices = [ABSENT if (matrix := prop.at(now)) is None else matrix for prop in self._props]
        holders = [self._numbers[prop.holder(now)] for prop in self._props]
        self._rows.append((time, view, [hand.joints(now) for hand in self._hands], matrices, holders))

    def arrays(self) -> dict[str, Any]:
        """With T frames, H hands and C cards. A holder is a hand's index or -1, and an absent card is NaN.

        times, px_per_mm (T); middle (T, 2); pile (T, 4, 2); figures (T, 5, 2); figure_holder (T, 5);
        grips, wrists, elbows, shoulders (T, H, 2); hand_player, hand_side (H); cards (T, C, 4, 2);
        card_height in mm, card_up (its face is towards the camera), card_holder (T, C); card_names (C).
        """
        times, views, joints, matrices, holders = (np.array(column) for column in zip(*self._rows, strict=True))
        camera, count = self._camera, len(Figure)

        def pixels(points: np.ndarray) -> np.ndarray:
            seen = camera.project(points)
            shaken = seen.reshape(len(times), -1, 2) @ views[:, :, :2].transpose(0, 2, 1) + views[:, None, :, 2]
            return shaken.reshape(seen.shape).astype(np.float32)

        centres, cards = matrices[..., :3, 3], matrices[:, count:]
        up = (cards[..., :3, 2] * (camera.pose[:3, 3] - centres[:, count:])).sum(-1) >= 0
        corners = CORNERS @ cards[..., :3, :3].swapaxes(-1, -2) + centres[:, count:, None]
        pile = transform_points(self._script.stage.pile, np.add(CORNERS, (0, 0, PILE_MM)))
        return {
            "times": times,
            "px_per_mm": np.full(len(times), camera.scale_at(np.zeros(3)), np.float32),
            "middle": pixels(np.zeros((len(times), 3))),
            "pile": pixels(np.tile(pile, (len(times), 1, 1))),
            "figures": pixels(centres[:, :count]),
            "figure_holder": holders[:, :count].astype(np.int8),
            **{name: pixels(joints[:, :, i]) for i, name in enumerate(("grips", "wrists", "elbows", "shoulders"))},
            "hand_player": np.array([hand.player for hand in self._hands]),
            "hand_side": np.array([hand.arm.side for hand in self._hands], np.int8),
            "cards": pixels(np.where(up[..., None, None], corners, corners[:, :, [1, 0, 3, 2]])),
            "card_height": centres[:, count:, 2].astype(np.float32),
            "card_up": up,
            "card_holder": holders[:, count:].astype(np.int8),
            "card_names": np.array([str(card) for card in self._script.dealing.faces], str),
        }
