"""The one error that users are meant to see, and the words for the system's own."""

import errno
import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

NO_MEMORY = "The computer ran out of memory. Close other programs, or use a smaller picture or a shorter video."
_NO_MEMORY_WORDS = ("Insufficient memory", "std::bad_alloc", "failed to map segment", "can't start new thread")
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
    """A warning with a `cause` and `details`, as an InputError has them. In every other way it is its sentence."""

    cause: str
    details: dict[str, Any]

    def __new__(cls, sentence: str, cause: str = "", **details: Any) -> "Notice":
        notice = super().__new__(cls, sentence)
        notice.cause, notice.details = cause, details
        return notice


class InputError(Exception):
    """Input that cannot be used. The message names the cause and the remedy.

    One that a page may show has a `cause` and `details`, as JSON values, from which the page says it in its language.
    """

    def __init__(self, *message: object, cause: str | None = None, **details: Any) -> None:
        super().__init__(*message)
        self.cause, self.details = cause, details

    def explained(self) -> dict[str, Any]:
        """As the JSON that a page gets."""
        return {"error": str(self)} | ({"cause": self.cause, "details": self.details} if self.cause else {})


def is_out_of_memory(error: Exception) -> bool:
    """OpenCV, the loader of libraries and Python's threads have their own ways of saying so."""
    return isinstance(error, MemoryError) or any(words in str(error) for words in _NO_MEMORY_WORDS)


def as_input_error(error: Exception) -> InputError | None:
    """With the words for a refusal of the system's. None for any other error, which is a fault of referee's own."""
    if isinstance(error, InputError):
        return error
    if isinstance(error, OSError):
        return InputError(f"{error.filename or 'The system refused'}: {error.strerror or error}. {remedy(error)}")
    return InputError(NO_MEMORY) if is_out_of_memory(error) else None


def told_to_page(error: Exception, work: str) -> dict[str, Any]:
    """The JSON that a page gets for any error in that work. Only a fault of referee's own is logged."""
    if refusal := as_input_error(error):
        return refusal.explained()
    logging.getLogger(__name__).error("%s failed", work, exc_info=error)
    return InputError("referee has a fault here. Its terminal has the details.", cause="fault").explained()


def remedy(error: Exception) -> str:
    """What to do about a refusal of the system's, by its error number."""
    return _REMEDIES.get(getattr(error, "errno", 0), "Check the path and its disk, and try again.")


@contextmanager
def explaining(failure: str) -> Iterator[None]:
    """Turn a refusal of the system's into an `InputError` that starts with `failure`, as in "a.mp4 cannot be read"."""
    try:
        yield
    except OSError as error:
        cause = "no_room" if error.errno in (errno.ENOSPC, errno.EDQUOT) else None
        raise InputError(f"{failure} ({error.strerror or error}). {remedy(error)}", cause=cause) from None


def writing(path: object) -> AbstractContextManager[None]:
    return explaining(f"{path} cannot be written")
