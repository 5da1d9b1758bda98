"""Quick, anti-aliased resampling of one plane of pixels."""

import math

import cv2
import numpy as np

Size = tuple[int, int]

# Bilinear sampling alone does not alias visibly while it shrinks by less than this.
UNFILTERED_SHRINK = 1.2
# Beyond that, this blur before sampling is about as strong as averaging over each new pixel.
BLUR_PER_STEP = 0.35


def resample(plane: np.ndarray, box: tuple[float, float, float, float], size_wh: Size) -> np.ndarray:
    """The box (left, top, right, bottom, in fractional pixels) of an (h, w) or (h, w, 3) plane, at a new size.

    Halving and then interpolating is several times quicker than OpenCV's area filter, and exact to a
    fraction of a pixel, which keeps half-size chroma in line with luma.
    """
    left, top, right, bottom = box
    step_x, step_y = (right - left) / size_wh[0], (bottom - top) / size_wh[1]
    x0, y0 = max(math.floor(left - step_x - 1), 0), max(math.floor(top - step_y - 1), 0)
    region = plane[y0 : math.ceil(bottom + step_y + 1), x0 : math.ceil(right + step_x + 1)]
    left, top = left - x0, top - y0
    while True:
        height, width = region.shape[:2]
        by_x, by_y = 2 if min(step_x, width) >= 2 else 1, 2 if min(step_y, height) >= 2 else 1
        if by_x == by_y == 1:
            break
        whole = region[: height - height % by_y, : width - width % by_x]
        region = cv2.resize(whole, (width // by_x, height // by_y), interpolation=cv2.INTER_AREA)
        left, step_x, top, step_y = left / by_x, step_x / by_x, top / by_y, step_y / by_y
    if max(step_x, step_y) > UNFILTERED_SHRINK:
        region = cv2.GaussianBlur(region, (3, 3), BLUR_PER_STEP * step_x, sigmaY=BLUR_PER_STEP * step_y)
    to_source = np.array([[step_x, 0, left + (step_x - 1) / 2], [0, step_y, top + (step_y - 1) / 2]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(region, to_source, size_wh, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def fitted(size_wh: Size, max_pixels: int) -> Size:
    """The size shrunk, if need be, to at most about that many pixels."""
    scale = min(math.sqrt(max_pixels / (size_wh[0] * size_wh[1])), 1)
    return max(round(size_wh[0] * scale), 1), max(round(size_wh[1] * scale), 1)
