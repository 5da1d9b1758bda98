"""The textures that clips are painted with: cloths, rooms, cards and real arms, each 256 px square."""

import cmath
import pickle
from dataclasses import dataclass
from multiprocessing import Pool
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from referee.replay.fingers.landmarks import Landmarker
from sample_videos.simulator import decks, pieces, surfaces
from sample_videos.simulator.drawn_deck import drawn_deck

PX = 256
#: A real arm's texture spans this much from its grip: x towards the fingertips, y across.
ARM_X_MM, ARM_Y_MM = (-380, 100), (-120, 120)
SYNTHETIC_COUNTS = {"cloth": 700, "print": 150, "face": 480, "back": 40, "ghost": 20}


@dataclass
class TextureIndex:
    """The indices of the textures. A pick-up is its frames and its grip frame. `hand_poses` run from open to closed."""

    kinds: dict[str, range]
    pickups: list[tuple[range, int]]
    hand_poses: range
    skins: np.ndarray


def _square(picture: np.ndarray, detail_wh: tuple[int, int] = (PX, PX)) -> np.ndarray:
    """There are no mipmaps, so a texture keeps only the detail that a picture can show of it."""
    small = cv2.resize(picture[..., :3], detail_wh, interpolation=cv2.INTER_AREA)
    return cv2.cvtColor(cv2.resize(small, (PX, PX)), cv2.COLOR_BGR2BGRA)


def _synthetic(job: tuple[str, int, np.ndarray]) -> np.ndarray:
    kind, seed, face = job
    rng = np.random.default_rng(seed)
    if kind in ("face", "back"):
        face = decks.reprinted(face, rng) if kind == "face" else decks.back(rng)
        return _square(decks.bordered(face, int(rng.integers(4, 14))), (44, 66))
    if kind == "ghost":
        return _square(pieces.ghost_face(rng), (64, 48))
    return _square(surfaces.surface(rng), (PX, PX) if kind == "cloth" else (96, 96))


def _decoded(data: np.ndarray) -> np.ndarray:
    picture = np.asarray(cv2.imdecode(data, cv2.IMREAD_UNCHANGED))
    if picture.shape[2] == 3:
        return _square(picture)
    solid = (picture[..., 3:] > 200).astype(np.float32)  # The rim takes its colour from inside.
    spread = cv2.blur(picture[..., :3] * solid, (7, 7)) / (cv2.blur(solid, (7, 7))[..., None] + 1e-4)
    picture[..., :3] = np.where(solid > 0, picture[..., :3], spread)
    return picture


def load(pack: Path, jobs: int) -> tuple[np.ndarray, TextureIndex]:
    """A pack is a pickle: load only your own."""
    stored, kinds = pickle.loads(pack.read_bytes()), dict[Any, range]()
    textures: list[np.ndarray] = []
    faces = [np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR)) for data in stored["faces"]]
    with Pool(jobs) as pool:
        for kind, count in SYNTHETIC_COUNTS.items():
            kinds[kind] = range(len(textures), len(textures) + count)
            textures += pool.map(_synthetic, [(kind, seed, faces[seed % len(faces)]) for seed in kinds[kind]])
        for name, files in [("photo", stored["photos"]), ("sign", stored["signs"]), *enumerate(stored["pickups"])]:
            kinds[name] = range(len(textures), len(textures) + len(files))
            textures += pool.map(_decoded, files)
    skins = np.array([cv2.mean(one[:, 150:], (one[:, 150:, 3] > 200).astype(np.uint8))[:3] for one in textures]) / 255
    pickups = [(kinds.pop(number), gripped) for number, gripped in enumerate(stored["gripped"])]
    return np.stack(textures), TextureIndex(kinds, pickups, kinds["sign"], skins)


def _rectify_arm(picture: np.ndarray, grip: complex, to_elbow: complex, mm_per_px: float) -> np.ndarray | None:
    """Warp a cut-out arm onto the texture's axes, and extend it to the elbow if it is cut off."""
    x, y = np.meshgrid(np.linspace(*ARM_X_MM, PX), np.linspace(*ARM_Y_MM, PX))
    at = (grip - (x + 1j * y) * to_elbow / abs(to_elbow) / mm_per_px).astype(np.complex64)
    flat = cv2.remap(picture, at.real.copy(), at.imag.copy(), cv2.INTER_LINEAR)
    widths = (flat[..., 3] > 128).sum(0)
    if widths[:160].max() <= 30 or flat[[0, -1], 140:, 3].max() > 128:
        return None
    wide = np.flatnonzero(widths[:160] > 0.8 * np.median(widths[:160][widths[:160] > 30]))
    cut = min(wide[0] + 6, 160) if wide[0] > 2 else 0
    middle = np.flatnonzero(flat[:, cut, 3] > 128).mean() if widths[cut] else PX / 2
    for column in range(cut):
        share = 1 - column / cut
        swell = 1 + share * max(85 / max(widths[cut], 30) - 1, 0) * min(cut / 120, 1)
        rows = (np.arange(PX) - middle - (PX / 2 - middle) * share) / swell + middle
        flat[:, column] = flat[rows.round().astype(int).clip(0, PX - 1), cut]
    return flat


def _hand_poses(folder: Path) -> list[np.ndarray]:
    found = []
    with Landmarker(max_hands=1) as landmarker:
        for path in sorted(folder.glob("*.webp")):
            picture = np.pad(np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED)), ((30, 30), (30, 30), (0, 0)))
            for hand in landmarker.find(np.where(picture[..., 3:] > 128, picture[..., :3], 90).astype(np.uint8)):
                points = hand.points @ (1, 1j)
                palm = points[9] - points[0]
                arm = np.argwhere(picture[..., 3] > 128) @ (1j, 1)
                behind = arm[((arm - points[0]) / palm).real < -0.2]
                grip = points[0] + 1.1 * palm
                flat = _rectify_arm(
                    picture, grip, (behind.mean() if len(behind) > 200 else points[0]) - grip, 90 / abs(palm)
                )
                if flat is not None:
                    found.append((-abs(points[[8, 12, 16, 20]] - points[0]).mean() / abs(palm), flat))
    return [flat for _, flat in sorted(found, key=lambda pair: pair[0])]


def _pickup(path: Path) -> tuple[list[np.ndarray], int]:
    with np.load(path) as stored:
        pictures, thing, elbow = stored["pictures"], stored["path"] @ (1, 1j), stored["elbow"] @ (1, 1j)
    way, gripped, frames = cmath.rect(1, cmath.phase(elbow - thing[0])), int(np.argmax(abs(thing - thing[0]) > 1)), {}

    def tip(index: int) -> tuple[np.ndarray, complex]:
        arm = np.argwhere(pictures[index, ..., 3] > 128) @ (1j, 1)
        return arm, arm[(arm / way).real < (arm / way).real.min() + 45].mean()

    offset = thing[gripped] - tip(gripped)[1]
    for index, picture in enumerate(pictures):
        if (picture[..., 3] > 128).sum() > 7000:
            arm, at = tip(index)
            grip = at + offset if index < gripped else thing[index]
            far = arm[abs(arm - grip) > 0.75 * min(abs(arm - grip).max(), 380)]
            if (flat := _rectify_arm(picture, grip, far[abs(far - grip) < 380].mean() - grip, 1)) is not None:
                frames[index] = flat
    return list(frames.values()), sum(index < gripped for index in frames)


def pack(out: Path, cards: Path, rooms: list[Path], arms: Path, pickups: Path) -> None:
    """Write all the real pictures into one small file."""

    def encoded(picture: np.ndarray, quality: int = 80) -> np.ndarray:
        return cv2.imencode(".webp", picture, [cv2.IMWRITE_WEBP_QUALITY, quality])[1]

    photos = (np.asarray(cv2.imread(str(path))) for folder in rooms for path in sorted(folder.glob("*.jpg")))
    moving = [one for one in map(_pickup, sorted(pickups.glob("*.npz"))) if len(one[0]) > 8]
    faces = [*decks.photographed_deck(cards).values()] * 3 + [*drawn_deck().values()][:60]
    stored = {
        "faces": [encoded(face) for face in faces],
        "photos": [encoded(_square(photo)[..., :3], 70) for photo in photos],
        "signs": [encoded(one) for one in _hand_poses(arms)],
        "pickups": [[encoded(one) for one in frames] for frames, _ in moving],
        "gripped": [gripped for _, gripped in moving],
    }
    out.write_bytes(pickle.dumps(stored))
