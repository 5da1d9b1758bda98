"""Load OpenCV and PyAV without the duplicate-class warning that macOS prints when both are loaded.

Each bundles an FFmpeg, with Objective-C camera classes of the same names. Each uses only its own, so the warning is
harmless. The runtime has no switch for it, so it is filtered out of standard error.
"""

import os
import re
import sys
from tempfile import TemporaryFile

DUPLICATE_CLASS = re.compile(rb"objc\[\d+\]: Class AVF\w+Receiver is implemented in both .*\n")

if sys.platform == "darwin":
    with TemporaryFile() as captured, os.fdopen(os.dup(2), "wb") as stderr:
        os.dup2(captured.fileno(), 2)
        try:
            import av  # noqa: F401
            import cv2  # noqa: F401
        finally:
            os.dup2(stderr.fileno(), 2)
            captured.seek(0)
            stderr.write(DUPLICATE_CLASS.sub(b"", captured.read()))
