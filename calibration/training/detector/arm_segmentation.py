"""Segment the hand, forearm and sleeve for each set of hand landmarks, with SAM 2.1."""

import importlib
from typing import Any

import cv2
import numpy as np

from .photos import UNKNOWN

MODEL = "facebook/sam2.1-hiera-tiny"
#: The model was trained at 1024 px, but this is enough for a crop around the hands.
INPUT_PX = 320
#: The side of the grid on which outlines are compared.
GRID_PX = 192
MEAN_RGB = np.array([0.485, 0.456, 0.406], np.float32)
STD_RGB = np.array([0.229, 0.224, 0.225], np.float32)
#: The crop reaches this far from the wrists, which is most of the way to a shoulder.
REACH_MM = 520
#: Landmarks that a held object seldom covers.
PROMPT_LANDMARKS = [0, 2, 5, 9, 6]
#: Prompts along the forearm, from the wrist. The further ones fall on a sleeve.
FOREARM_PROMPTS_MM = (35, 100, 170)
#: Prompts for a sleeve, from the end of the skin.
SLEEVE_PROMPTS_MM = (25, 70)
#: Below this predicted IoU, a sleeve is labelled UNKNOWN.
MIN_SLEEVE_IOU = 0.5
#: The part of the forearm that gives its direction.
FOREARM_MM = (35, 140)
#: Half the thickness of a sleeve that is nearer the lens than its hand. A thicker outline holds a table or a torso.
MAX_HALF_WIDTH_MM = 105
#: No part of a hand is further than this from a landmark.
HAND_MARGIN_MM = 38
#: Share of an outline beyond the wrist that may stray from the hand.
MAX_STRAY = 0.15
#: Share of the landmarks that an outline must cover. Fingers hide behind what they hold.
MIN_COVERED = 0.66
#: An outline that ends in the picture, nearer the wrist than this, has stopped at a cuff or a watch.
MIN_ARM_MM = 260
#: If a hand may have been missed, only this margin around the segmented arms is labelled background.
BACKGROUND_MARGIN_MM = 45


def forearm_direction(mask: np.ndarray, hand: dict[str, Any]) -> np.ndarray:
    """(2,) unit vector from the wrist along the (h, w) bool outline, or the hand's own if that shows no forearm."""
    points, guess, scale = np.array(hand["points"]), np.array(hand["to_elbow"]), hand["px_per_mm"]
    offsets = (np.argwhere(mask)[:, ::-1] - points[0]) / scale
    lengths = np.linalg.norm(offsets, axis=1)
    forearm = offsets[(lengths > FOREARM_MM[0]) & (lengths < FOREARM_MM[1]) & (offsets @ guess > 0.2 * lengths)]
    if len(forearm) < (35 * scale) ** 2:
        return guess
    mean = forearm.mean(axis=0)
    return mean / np.linalg.norm(mean)


def distance_from(mask: np.ndarray) -> np.ndarray:
    return cv2.distanceTransform((~mask).astype(np.uint8), cv2.DIST_L2, 3)


class ArmSegmenter:
    def __init__(self) -> None:
        self._torch = torch = importlib.import_module("torch")
        transformers = importlib.import_module("transformers")
        config = transformers.Sam2Config.from_pretrained(MODEL)
        config.vision_config.backbone_feature_sizes = [[INPUT_PX // stride] * 2 for stride in (4, 8, 16)]
        config.prompt_encoder_config.image_size = INPUT_PX
        self._model = transformers.Sam2Model.from_pretrained(MODEL, config=config).eval()
        torch.ao.quantization.quantize_dynamic(self._model.vision_encoder, {torch.nn.Linear}, inplace=True)

    def segment(self, bgr: np.ndarray, label: dict[str, Any]) -> np.ndarray | None:
        """(h, w) uint8: 0 for no arm, i for that of hand i - 1, or UNKNOWN. None if any outline is implausible.

        Each hand's `to_elbow` is turned along its outline.
        """
        hands, size = label["hands"], np.array(bgr.shape[1::-1])
        wrists = np.array([hand["points"][0] for hand in hands])
        scale = max(hand["px_per_mm"] for hand in hands)
        corner = (wrists.min(axis=0) - REACH_MM * scale).clip(0, size - 2).astype(int)
        end = (wrists.max(axis=0) + REACH_MM * scale).clip(corner + 2, size).astype(int)
        window = np.s_[corner[1] : end[1], corner[0] : end[0]]
        rgb = cv2.resize(bgr[window], (INPUT_PX, INPUT_PX), interpolation=cv2.INTER_AREA)[..., ::-1]
        pixels = ((rgb.astype(np.float32) / 255 - MEAN_RGB) / STD_RGB).transpose(2, 0, 1)[None].copy()
        with self._torch.inference_mode():
            features = self._model.get_image_embeddings(self._torch.from_numpy(pixels))

        zoom = GRID_PX / (end - corner).max()
        grid = np.maximum((end - corner) * zoom, 2).round().astype(int)
        arms, unsure = [], np.zeros(grid[::-1], bool)
        for hand in hands:
            small = hand | {"points": (hand["points"] - corner) * zoom, "px_per_mm": hand["px_per_mm"] * zoom}
            logits = self._arm(features, small, grid)
            if logits is None:
                return None
            hand["to_elbow"] = forearm_direction(logits > 0, small).round(3).tolist()
            unsure |= _past_the_cuff(logits > 0, small | {"to_elbow": hand["to_elbow"]})
            arms.append(logits)
        if not label["complete"]:
            unsure |= distance_from(np.max(arms, axis=0) > 0) > BACKGROUND_MARGIN_MM * scale * zoom

        crop_wh = (end - corner).tolist()
        full = np.array([cv2.resize(logits, crop_wh) for logits in arms])
        rest = cv2.resize(unsure.astype(np.uint8), crop_wh, interpolation=cv2.INTER_NEAREST) * UNKNOWN
        mask = np.full(bgr.shape[:2], UNKNOWN, np.uint8)
        mask[window] = np.where(full.max(axis=0) > 0, full.argmax(axis=0) + 1, rest)
        return mask

    def _arm(self, features: Any, hand: dict[str, Any], grid_wh: np.ndarray) -> np.ndarray | None:
        """Logits of the best outline, as prompts go further and further up the arm that was found so far."""
        prompts, direction = list(hand["points"][PROMPT_LANDMARKS]), np.array(hand["to_elbow"])
        best, best_score = None, 0.0
        for mm in FOREARM_PROMPTS_MM:
            prompts.append(hand["points"][0] + direction * mm * hand["px_per_mm"])
            for raw, confidence in self._proposals(features, prompts, grid_wh):
                logits = _without_islands(raw, hand)
                # Prefer the larger of two plausible masks, unless its edge is much less sharp.
                crispness = (logits > 1).sum() / max(1, (logits > -1).sum())
                score = confidence * crispness**2 * float((logits > 0).sum()) ** 0.5
                if score > best_score and _plausible(logits > 0, hand):
                    best, best_score = logits, score
            if best is not None:
                direction = forearm_direction(best > 0, hand)
        return None if best is None else self._with_sleeve(features, best, hand, direction)

    def _with_sleeve(self, features: Any, arm: np.ndarray, hand: dict[str, Any], direction: np.ndarray) -> np.ndarray:
        """The model often separates skin from sleeve, so prompt it again beyond the end of the mask."""
        reach = (_offsets_mm(arm.shape, hand) @ direction)[arm > 0].max()
        if reach > MIN_ARM_MM:
            return arm
        prompts = [hand["points"][0] + direction * (reach + mm) * hand["px_per_mm"] for mm in SLEEVE_PROMPTS_MM]
        for raw, confidence in self._proposals(features, prompts, np.array(arm.shape[::-1])):
            both = _without_islands(np.maximum(arm, raw), hand)
            if confidence > MIN_SLEEVE_IOU and _plausible(both > 0, hand):
                return both
        return arm

    def _proposals(
        self, features: Any, prompts: list[np.ndarray], grid_wh: np.ndarray
    ) -> list[tuple[np.ndarray, float]]:
        """Return the model's masks for the prompts, as logits and predicted IoU, the best first."""
        inside = [point / grid_wh * INPUT_PX for point in prompts if ((point >= 0) & (point < grid_wh)).all()]
        if not inside:
            return []
        points = self._torch.tensor(np.array(inside, np.float32))[None, None]
        labels = self._torch.ones(points.shape[:-1], dtype=self._torch.long)
        with self._torch.inference_mode():
            result = self._model(image_embeddings=features, input_points=points, input_labels=labels)
        outlines = [cv2.resize(raw, grid_wh.tolist()) for raw in result.pred_masks[0, 0].numpy()]
        return sorted(zip(outlines, result.iou_scores[0, 0].tolist(), strict=True), key=lambda pair: -pair[1])


def _offsets_mm(shape: tuple[int, ...], hand: dict[str, Any]) -> np.ndarray:
    """(h, w, 2) from the wrist to each pixel."""
    return (np.indices(shape)[::-1].transpose(1, 2, 0) - hand["points"][0]) / hand["px_per_mm"]


def _without_islands(logits: np.ndarray, hand: dict[str, Any]) -> np.ndarray:
    """Drop the parts that neither touch a landmark nor lie along the forearm."""
    parts = cv2.connectedComponents((logits > 0).astype(np.uint8))[1]
    forearm = hand["points"][0] + np.outer(FOREARM_PROMPTS_MM, hand["to_elbow"]) * hand["px_per_mm"]
    x, y = np.vstack([hand["points"], forearm]).clip(0, np.array(logits.shape[::-1]) - 1).astype(int).T
    return np.where((parts == 0) | np.isin(parts, parts[y, x]), logits, -logits)


def _plausible(mask: np.ndarray, hand: dict[str, Any]) -> bool:
    scale = hand["px_per_mm"]
    x, y = hand["points"].clip(0, np.array(mask.shape[::-1]) - 1).astype(int).T
    if (distance_from(mask)[y, x] < 6 * scale).mean() < MIN_COVERED:
        return False
    if distance_from(~mask).max() > MAX_HALF_WIDTH_MM * scale:
        return False
    landmarks = np.zeros_like(mask)
    landmarks[y, x] = True
    ahead = mask & (_offsets_mm(mask.shape, hand) @ hand["to_elbow"] < -20)
    return bool((ahead & (distance_from(landmarks) > HAND_MARGIN_MM * scale)).sum() <= MAX_STRAY * ahead.sum())


def _past_the_cuff(mask: np.ndarray, hand: dict[str, Any]) -> np.ndarray:
    """Where the rest of the arm may be, if the outline stops short of both the elbow and the picture's edge."""
    offsets = _offsets_mm(mask.shape, hand)
    along, lengths = offsets @ hand["to_elbow"], np.linalg.norm(offsets, axis=2)
    arm = mask & (along > 0)
    if arm[[0, -1]].any() or arm[:, [0, -1]].any():
        return np.zeros_like(mask)
    reach = along[mask].max()
    spread = 0.5 if reach < MIN_ARM_MM else 0.7
    return (along > reach - 60) & (along + 40 > spread * lengths)
