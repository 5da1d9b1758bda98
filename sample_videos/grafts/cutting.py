"""Segment the arm in each real pick-up of pickups.json with SAM 2.1, and track its grip.

python -m sample_videos.grafts.cutting CLIPS CUTOUTS

Each entry gives a clip and three frame numbers: the first, one with the fingers closed, and the last. The grip, points
on the arm and the scale refer to the middle frame at a width of 640 px. All entries are model-labelled.
"""

import importlib
import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import typer

from referee.media import Video

MODEL = "facebook/sam2.1-hiera-tiny"
#: The model was trained at 1024 px, but this is enough for one arm.
INPUT_PX = 512
MEAN_RGB = np.array([0.485, 0.456, 0.406], np.float32)
STD_RGB = np.array([0.229, 0.224, 0.225], np.float32)
LABELLED_PX = 640
#: A cut-out reaches this far from the grip, at one pixel a millimetre.
REACH_MM = 450
#: A slow pick-up is subsampled to this many frames.
MAX_FRAMES = 56
#: The skin this near the grip moves with what it holds.
FINGERS_MM = 45


def _model() -> Any:
    transformers = importlib.import_module("transformers")
    config = transformers.Sam2VideoConfig.from_pretrained(MODEL)
    config.image_size = config.prompt_encoder_config.image_size = INPUT_PX
    config.vision_config.backbone_feature_sizes = [[INPUT_PX // stride] * 2 for stride in (4, 8, 16)]
    config.memory_attention_rope_feat_sizes = [INPUT_PX // 16] * 2
    return transformers.Sam2VideoModel.from_pretrained(MODEL, config=config).eval()


def _segment(model: Any, pictures: Sequence[np.ndarray], gripped: int, points: np.ndarray) -> np.ndarray:
    """Return the (frames, h, w) masks of the object at `points` in frame `gripped`."""
    torch, transformers = map(importlib.import_module, ("torch", "transformers"))
    size = pictures[0].shape[1::-1]
    rgb = np.array([cv2.resize(one, (INPUT_PX, INPUT_PX), interpolation=cv2.INTER_AREA)[..., ::-1] for one in pictures])
    video = torch.from_numpy((rgb / np.float32(255) - MEAN_RGB) / STD_RGB).permute(0, 3, 1, 2)
    session = transformers.Sam2VideoInferenceSession(video, INPUT_PX, INPUT_PX, dtype=torch.float32)
    prompt = {
        "point_coords": torch.tensor(points / size * INPUT_PX, dtype=torch.float32)[None, None],
        "point_labels": torch.ones(1, 1, len(points), dtype=torch.int32),
    }
    session.add_point_inputs(session.obj_id_to_idx(1), gripped, prompt)
    session.obj_with_new_inputs = [1]
    masks = np.zeros((len(pictures), *size[::-1]), np.uint8)
    for reverse in (False, True):
        for found in model.propagate_in_video_iterator(session, gripped, reverse=reverse):
            logits = cv2.resize(found.pred_masks.numpy().squeeze(), size, interpolation=cv2.INTER_CUBIC)
            masks[found.frame_idx] = 255 * logits.clip(0, 1)
    return masks


def _track_object(pictures: Sequence[np.ndarray], masks: np.ndarray, gripped: int, grip: np.ndarray) -> np.ndarray:
    """Return the object's (frames, 2) path. It is still until gripped, and then follows the fingers' optical flow."""
    flow, path = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM), [grip] * (gripped + 1)
    greys = [cv2.cvtColor(one, cv2.COLOR_BGR2GRAY) & mask for one, mask in zip(pictures, masks, strict=True)]
    for index in range(gripped, len(pictures) - 1):
        skin, following = (np.argwhere(mask > 200)[:, ::-1] for mask in masks[index : index + 2])
        distances = np.linalg.norm(skin - path[-1], axis=1)
        x, y = skin[distances < distances.min() + FINGERS_MM].T
        at = path[-1] + np.median(flow.calc(greys[index], greys[index + 1], np.empty(0))[y, x], axis=0)
        # The flow falls behind a quick hand.
        nearest = following[np.linalg.norm(following - at, axis=1).argmin()]
        path.append(nearest if math.dist(nearest, at) > FINGERS_MM / 2 else at)
    return np.array(path)


def cut(model: Any, clip: Path, pickup: dict[str, Any]) -> dict[str, Any]:
    """Return (frames, h, w, 4) BGRA `pictures`, the object's `path`, and `elbow`, a point up the arm."""
    first, gripped, last = pickup["frames"]
    step = math.ceil((last - first) / MAX_FRAMES)
    wanted = range(first + (gripped - first) % step, last + 1, step)
    points = np.array([pickup["grip"], *pickup["arm"]]) / pickup["px_per_mm"]
    left, top = corner = (points[0] - REACH_MM).clip(0).astype(int)
    right, bottom = (points[0] + REACH_MM).astype(int)
    pictures = []
    with Video(clip) as video:
        for index, frame in enumerate(video.frames()):
            if index in wanted:
                zoom = LABELLED_PX / pickup["px_per_mm"] / frame.size_wh[0]
                whole = cv2.resize(frame.picture(), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
                pictures.append(whole[top:bottom, left:right])
    grip, *arm = points - corner
    inside = np.array([point for point in arm if abs(point - grip).max() < REACH_MM])
    masks = _segment(model, pictures, wanted.index(gripped), inside)
    return {
        "pictures": np.concatenate([pictures, masks[..., None]], -1),
        "path": _track_object(pictures, masks, wanted.index(gripped), grip),
        "elbow": inside[-1],
    }


def main(clips: Path, cutouts: Path) -> None:
    """Write each pick-up to CUTOUTS/SPLIT/NAME.npz, skipping those that are there."""
    model = _model()
    for name, pickup in json.loads(Path(__file__).with_name("pickups.json").read_text(encoding="utf-8")).items():
        path = cutouts / pickup["split"] / f"{name}.npz"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            np.savez(path, **cut(model, clips / f"{pickup['clip']}.mp4", pickup))
        print(path, flush=True)


if __name__ == "__main__":
    typer.run(main)
