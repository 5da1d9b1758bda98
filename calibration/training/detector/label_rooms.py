"""Label real clips and photos of hands with larger models, for training the detector.

    python -m calibration.training.detector.label_rooms {cutouts,hands,arms,empty} SOURCES OUT

Each step skips what it has already written, so it can be stopped and run again.
"""

import argparse
import json
import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from referee.replay.fingers.landmarks import HandPose, Landmarker, distinct

from .arm_segmentation import ArmSegmenter, forearm_direction

CLIP_SUFFIXES = {".avi", ".mov", ".mp4", ".webm"}
ROOM_PX = 960
EMPTY_PX = 640
CUTOUT_PX = 320
#: An adult's palm, between pairs of landmarks. A tilted palm keeps at least one of these near its full length.
PALM_MM = {(0, 9): 95.0, (0, 5): 93.0, (0, 17): 83.0, (5, 17): 62.0}
#: Frames nearer than this are too alike to be worth labelling.
STEP_FRAMES = 3
MAX_CLIP_FRAMES = 16
#: A hand that is detected within this many labelled frames either side is assumed to be present.
NEARBY_FRAMES = 3
#: The side of the square in which a hand of the frame before is looked for again.
ZOOM_MM = 420
#: A hand this many times larger or smaller than the median of its clip is a mistake.
SIZE_RATIO = 1.7
#: Share of the landmarks of a cut-out that must lie on it.
ON_CUTOUT = 0.85


def shrunk(picture: np.ndarray, long_side_px: int) -> np.ndarray:
    scale = long_side_px / max(picture.shape[:2])
    return picture if scale >= 1 else cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def px_per_mm(pose: HandPose) -> float:
    return max(float(np.linalg.norm(pose.points[a] - pose.points[b])) / mm for (a, b), mm in PALM_MM.items())


def hand_label(pose: HandPose) -> dict[str, Any]:
    return {
        "points": pose.points.round(1).tolist(),
        "to_elbow": pose.towards_arm.round(3).tolist(),
        "px_per_mm": round(px_per_mm(pose), 3),
    }


def find_in_square(
    landmarker: Landmarker, bgr: np.ndarray, centre: np.ndarray, side_px: float, degrees: float
) -> list[HandPose]:
    """Detect hands in a rotated square crop, and return them in the picture's pixels."""
    size = 384
    matrix = cv2.getRotationMatrix2D((float(centre[0]), float(centre[1])), degrees, size / side_px)
    matrix[:, 2] += size / 2 - centre
    back = cv2.invertAffineTransform(matrix)
    poses = landmarker.find(cv2.warpAffine(bgr, matrix, (size, size)))
    return [HandPose(pose.points @ back[:, :2].T + back[:, 2], pose.score) for pose in poses]


def find_with_retries(landmarker: Landmarker, bgr: np.ndarray, before: list[HandPose]) -> list[HandPose]:
    """Search the whole picture, then around each hand of `before`, and if none is found two rotated crops."""
    poses = landmarker.find(bgr)
    for old in before:
        centre, scale = old.points.mean(axis=0), px_per_mm(old)
        if all(np.linalg.norm(pose.points.mean(axis=0) - centre) > PALM_MM[0, 9] * scale for pose in poses):
            upright = 90 + float(np.degrees(np.arctan2(*-old.towards_arm[::-1])))
            poses += find_in_square(landmarker, bgr, centre, ZOOM_MM * scale, upright)
    if not poses:
        size = np.array(bgr.shape[1::-1], float)
        side = float(size.min())
        poses += find_in_square(landmarker, bgr, np.full(2, side / 2), side, 90)
        poses += find_in_square(landmarker, bgr, size - side / 2, side, 180)
    return distinct(poses)


def views(path: Path) -> Iterator[tuple[str, list[np.ndarray]]]:
    """The name and frames of a photo or clip. `NAME.2x2.mp4` is a grid, columns by rows, of clips."""
    if path.suffix.lower() not in CLIP_SUFFIXES:
        if (photo := cv2.imread(str(path))) is not None:
            yield path.stem, [shrunk(photo, ROOM_PX)]
        return
    capture = cv2.VideoCapture(str(path))
    count = int(capture.get(cv2.CAP_PROP_FRAME_COUNT))
    step = max(STEP_FRAMES, -(-count // MAX_CLIP_FRAMES))
    grid = re.search(r"\.(\d)x(\d)$", path.stem)
    columns, rows = (int(grid[1]), int(grid[2])) if grid else (1, 1)
    clips: list[list[np.ndarray]] = [[] for _ in range(columns * rows)]
    for index in range(count):
        if capture.grab() and index % step == 0:
            frame = capture.retrieve()[1]
            tiles = [tile for row in np.array_split(frame, rows) for tile in np.array_split(row, columns, axis=1)]
            for clip, tile in zip(clips, tiles, strict=True):
                clip.append(shrunk(tile.copy(), ROOM_PX))
    capture.release()
    for index, clip in enumerate(clips):
        yield path.stem.split(".")[0] + ("_" + str(index) if grid else ""), clip


def label_clip(landmarker: Landmarker, frames: list[np.ndarray], room: Path, name: str) -> None:
    found: list[list[HandPose]] = []
    for frame in frames:
        found.append(find_with_retries(landmarker, frame, next((poses for poses in found[:-3:-1] if poses), [])))
    usual = np.median([px_per_mm(pose) for poses in found for pose in poses] or [1.0])
    found = [[pose for pose in poses if 1 / SIZE_RATIO < px_per_mm(pose) / usual < SIZE_RATIO] for poses in found]
    for index, (frame, poses) in enumerate(zip(frames, found, strict=True)):
        if poses:
            nearby = found[max(0, index - NEARBY_FRAMES) : index + NEARBY_FRAMES + 1]
            complete = len(frames) > 1 and len(poses) == max(map(len, nearby))
            picture = room / f"{name}-{index:03}.jpg"
            cv2.imwrite(str(picture), frame, [cv2.IMWRITE_JPEG_QUALITY, 92])
            write_label(picture, {"hands": [hand_label(pose) for pose in poses], "complete": complete})


def write_label(picture: Path, label: dict[str, Any]) -> None:
    draft = picture.with_suffix(".part")
    draft.write_text(json.dumps(label))
    draft.replace(picture.with_suffix(".json"))


def label_hands(sources: Path, out: Path) -> None:
    with Landmarker() as landmarker:
        for path in sorted(sources.glob("*/*/*")):
            room = out / path.parent.relative_to(sources)
            done = room / f".{path.name}.done"
            if room.name.startswith("empty-") or done.exists():
                continue
            room.mkdir(parents=True, exist_ok=True)
            for name, frames in views(path):
                label_clip(landmarker, frames, room, name)
            done.touch()


def label_arms(sources: Path, out: Path, most_a_room: int) -> None:
    """Outline the arms in up to `most_a_room` frames of each room, a room at a time in turn."""
    segmenter = ArmSegmenter()
    queues = []
    for room in sorted(sources.glob("*/*/")):
        labels = sorted((out / room.relative_to(sources)).glob("*.json"))
        # Golden-ratio steps spread any prefix of the queue evenly over the room's frames.
        queues.append([labels[i] for i in np.argsort(np.arange(1, len(labels) + 1) * 0.618034 % 1)][:most_a_room])
    for path in (path for turn in zip_longest(*queues) for path in turn if path):
        tried = path.with_name(f".{path.stem}.tried")
        if tried.exists() or not path.exists():
            continue
        label = json.loads(path.read_text())
        mask = segmenter.segment(np.asarray(cv2.imread(str(path.with_suffix(".jpg")))), label)
        if mask is not None:
            cv2.imwrite(str(path.with_suffix(".png")), mask)
            write_label(path, label)
        tried.touch()


def label_cutouts(sources: Path, out: Path) -> None:
    (out / "cutouts").mkdir(parents=True, exist_ok=True)
    with Landmarker(max_hands=1) as landmarker:
        for path in sorted((sources / "cutouts").iterdir()):
            target = out / "cutouts" / f"{path.stem}.png"
            if target.with_suffix(".json").exists():
                continue
            bgra = shrunk(np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED)), CUTOUT_PX)
            solid = bgra[..., 3] > 127
            size = np.array(solid.shape[::-1])
            on_grey = np.where(solid[..., None], bgra[..., :3], np.uint8(70))
            for pose in find_in_square(landmarker, on_grey, size / 2, 1.4 * size.max(), 0):
                x, y = pose.points.clip(0, size - 1).astype(int).T
                if solid[y, x].mean() >= ON_CUTOUT:
                    hand = hand_label(pose)
                    hand["to_elbow"] = forearm_direction(solid, hand).round(3).tolist()
                    cv2.imwrite(str(target), bgra)
                    write_label(target, {"hands": [hand], "complete": True})


def copy_empty(sources: Path, out: Path) -> None:
    """Copy the photos that were chosen for having nobody in them."""
    for path in sorted(sources.glob("*/empty-*/*")):
        target = (out / path.relative_to(sources)).with_suffix(".jpg")
        if not target.exists() and (photo := cv2.imread(str(path))) is not None:
            target.parent.mkdir(parents=True, exist_ok=True)
            cv2.imwrite(str(target), shrunk(photo, EMPTY_PX), [cv2.IMWRITE_JPEG_QUALITY, 92])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=["cutouts", "hands", "arms", "empty"])
    parser.add_argument("sources", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--most-a-room", type=int, default=30, help="frames of a room in which to outline arms")
    args = parser.parse_args()
    if not args.sources.is_dir():
        parser.error(f"{args.sources} is not a folder")
    cv2.setNumThreads(1)
    if args.step == "arms":
        label_arms(args.sources, args.out, args.most_a_room)
    else:
        {"cutouts": label_cutouts, "hands": label_hands, "empty": copy_empty}[args.step](args.sources, args.out)


if __name__ == "__main__":
    main()
