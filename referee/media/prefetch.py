"""Run a generator on another thread, a few items ahead of its reader."""

import atexit
import threading
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import Generic, TypeVar

T = TypeVar("T")


class Prefetch(Generic[T]):
    """Yields what `source` yields and raises what it raises.

    While it has nothing to give, the source should yield None now and then: that is when it can be stopped.
    """

    def __init__(self, source: Generator[T | None, None, None], depth: int) -> None:
        self._depth = depth
        self._items: deque[T] = deque()
        self._changed = threading.Condition()
        self._finished = False
        self._error: Exception | None = None
        self._thread = threading.Thread(target=self._produce, args=(source,), name="decode", daemon=True)
        self._thread.start()
        atexit.register(self.close)  # Any later, and Python freezes the thread wherever it is.

    def __iter__(self) -> Iterator[T]:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._items or self._finished)
                if not self._items:
                    break
                item = self._items.popleft()
                self._changed.notify_all()
            yield item
        if self._error:
            raise self._error

    def close(self) -> None:
        """Stop the thread and wait until it has closed the source."""
        atexit.unregister(self.close)
        with self._changed:
            self._finished = True
            self._items.clear()
            self._changed.notify_all()
        if threading.current_thread() is not self._thread:  # The garbage collector may call this on any thread.
            self._thread.join()

    def _produce(self, source: Generator[T | None, None, None]) -> None:
        try:
            with closing(source):
                for item in source:
                    with self._changed:
                        self._changed.wait_for(lambda: len(self._items) < self._depth or self._finished)
                        if self._finished:
                            return
                        if item is not None:
                            self._items.append(item)
                            self._changed.notify_all()
        except Exception as error:
            self._error = error
        finally:
            with self._changed:
                self._finished = True
                self._changed.notify_all()
