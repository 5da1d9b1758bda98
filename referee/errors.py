"""Errors and warnings for users, and the translation of operating system errors into them."""

import errno
import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

NO_MEMORY = "The computer ran out of memory. Close other programs, or use a smaller picture or a shorter video."
_NO_MEMORY_MESSAGES = ("Insufficient memory", "std::bad_alloc", "failed to map segment", "can't start new thread")
_REMEDIES = {
    errno.ENOSPC: "Free some space, or choose another disk.",
    errno.EDQUOT: "Free some space in your account, or choose another disk.",
    errno.EFBIG: "The disk or your account limits the size of a file. Choose another disk, or raise the limit.",
    errno.EROFS: "That disk is read-only. Choose another.",
    errno.ENOENT: "Check the name and the folder.",
    errno.ENOTDIR: "A part of that path is a file. Check the name and the folder.",
    errno.EISDIR: "Give the name of a file.",
    errno.ENAMETOOLONG: "Use a shorter name.",
    errno.ENOMEM: NO_MEMORY,
    **dict.fromkeys((errno.EACCES, errno.EPERM), "Check its permissions, or choose another place."),
    **dict.fromkeys((errno.EMFILE, errno.ENFILE), "Too many files are open. Close other programs, or raise the limit."),
}


class Notice(str):
    """A warning message that also has a `cause` and `details`, like an InputError."""

    cause: str
    details: dict[str, Any]

    def __new__(cls, message: str, cause: str = "", **details: Any) -> "Notice":
        notice = super().__new__(cls, message)
        notice.cause, notice.details = cause, details
        return notice


class InputError(Exception):
    """Input that cannot be used. The message names the cause and the remedy.

    If it can appear on a page, it has a `cause` and JSON `details`, from which the page translates it.
    """

    def __init__(self, *message: object, cause: str | None = None, **details: Any) -> None:
        super().__init__(*message)
        self.cause, self.details = cause, details

    def explained(self) -> dict[str, Any]:
        """The error as JSON for a page."""
        return {"error": str(self)} | ({"cause": self.cause, "details": self.details} if self.cause else {})


def is_out_of_memory(error: Exception) -> bool:
    """OpenCV, the dynamic loader and `threading` raise other types than MemoryError."""
    return isinstance(error, MemoryError) or any(text in str(error) for text in _NO_MEMORY_MESSAGES)


def as_input_error(error: Exception) -> InputError | None:
    """Translate a system or memory error. None for any other error, which is a bug."""
    if isinstance(error, InputError):
        return error
    if isinstance(error, OSError):
        return InputError(f"{error.filename or 'The system refused'}: {error.strerror or error}. {remedy(error)}")
    return InputError(NO_MEMORY) if is_out_of_memory(error) else None


def error_json(error: Exception, job: str) -> dict[str, Any]:
    """Any error as JSON for a page. A bug is also logged, with the name of the `job`."""
    if known := as_input_error(error):
        return known.explained()
    logging.getLogger(__name__).error("%s failed", job, exc_info=error)
    return InputError("referee has a fault here. Its terminal has the details.", cause="fault").explained()


def remedy(error: Exception) -> str:
    """Advice for an operating system error, by its number."""
    return _REMEDIES.get(getattr(error, "errno", 0), "Check the path and its disk, and try again.")


@contextmanager
def wrap_os_errors(failure: str) -> Iterator[None]:
    """Turn an OSError into an `InputError` that starts with `failure`, as in "a.mp4 cannot be read"."""
    try:
        yield
    except OSError as error:
        cause = "no_room" if error.errno in (errno.ENOSPC, errno.EDQUOT) else None
        raise InputError(f"{failure} ({error.strerror or error}). {remedy(error)}", cause=cause) from None


def writing(path: object) -> AbstractContextManager[None]:
    return wrap_os_errors(f"{path} cannot be written")
