"""Run MediaPipe in a process of its own, which keeps its native log, its crashes and its memory from the referee.

python -P worker.py MODEL MAX_HANDS RELEASE [LIBRARY_FOLDER]

Standard input carries pickled RGB images. For each, standard output gets a list of hands: their 21 landmarks as
fractions of the image, and a score.
"""

import os
import pickle
import sys
from pathlib import Path
from unittest.mock import Mock

#: MediaPipe imports these to draw, plot and record sound. They take most of a second, and one opens PortAudio.
UNUSED_MODULES = ("cv2", "matplotlib", "matplotlib.pyplot", "mediapipe.tasks.python.audio")


def main(model: str, max_hands: str, release: str, *library_folder: str) -> None:
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever MediaPipe prints must stay out of the results.
    sys.path[:0] = library_folder
    sys.modules.update(dict.fromkeys(UNUSED_MODULES, Mock()))
    import mediapipe as mp

    if mp.__version__ != release:
        sys.exit(f"release {mp.__version__} may report usage to Google, and only {release} is used")
    base = mp.tasks.BaseOptions(model_asset_buffer=Path(model).read_bytes())  # It cannot open every path on Windows.
    options = mp.tasks.vision.HandLandmarkerOptions(base, num_hands=int(max_hands))
    with mp.tasks.vision.HandLandmarker.create_from_options(options) as landmarker:
        while sys.stdin.buffer.peek():  # type: ignore[union-attr]
            found = landmarker.detect(mp.Image(mp.ImageFormat.SRGB, pickle.load(sys.stdin.buffer)))
            hands = zip(found.hand_landmarks, found.handedness, strict=True)
            pickle.dump([([(p.x, p.y) for p in points], sides[0].score) for points, sides in hands], results)
            results.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])
