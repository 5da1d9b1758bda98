"""Colour signals by the standards' own formulas."""

import av
import numpy as np

WEIGHTS = {"smpte170m": (0.299, 0.114), "bt709": (0.2126, 0.0722), "bt2020nc": (0.2627, 0.0593)}
BT709_TO_BT2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])


def signal_frame(rgb, matrix, full_range, depth):
    """(h, w, 3) R'G'B' from 0 to 1 as a 4:2:0 frame."""
    red, blue = WEIGHTS[matrix]
    luma = rgb @ [red, 1 - red - blue, blue]
    cb, cr = (rgb[..., 2] - luma) / (2 - 2 * blue), (rgb[..., 0] - luma) / (2 - 2 * red)
    black, luma_span, chroma_span = (0, 255, 255) if full_range else (16, 219, 224)
    pix_fmt = "yuv420p" if depth == 8 else "yuv420p10le"
    frame = av.VideoFrame(*luma.shape[::-1], pix_fmt)
    codes = [black + luma_span * luma, 128 + chroma_span * cb[::2, ::2], 128 + chroma_span * cr[::2, ::2]]
    for plane, values in zip(frame.planes, codes, strict=True):
        samples = np.frombuffer(plane, np.uint8 if depth == 8 else np.uint16).reshape(plane.height, -1)
        samples[:, : plane.width] = np.rint(values * 2 ** (depth - 8))
    return frame


def pq(nits):
    power = (nits / 10000) ** (2610 / 16384)
    return ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)


def hlg(nits):
    scene = nits / 1000 * ((nits / 1000) @ [0.2627, 0.6780, 0.0593])[..., None] ** (-0.2 / 1.2)
    upper = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), upper)
