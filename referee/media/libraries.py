"""Loads OpenCV and PyAV, without the warning that macOS prints when it meets both.

Each brings its own FFmpeg, and so its own Objective-C classes for cameras under the same names. Each library uses only
its own, so the warning is idle, but the runtime has no switch for it and writes straight to standard error.
"""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile

DUPLICATE_CLASS = re.compile(rb"objc\[\d+\]: Class AVF\w+Receiver is implemented in both .*\n")


@contextmanager
def without_duplicate_classes() -> Iterator[None]:
    """Whatever else is written to standard error meanwhile is passed on."""
    with TemporaryFile() as held, os.fdopen(os.dup(2), "wb") as original:
        os.dup2(held.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(original.fileno(), 2)
            held.seek(0)
            original.write(DUPLICATE_CLASS.sub(b"", held.read()))


if sys.platform == "darwin":
    with without_duplicate_classes():
        import av  # noqa: F401
        import cv2  # noqa: F401
