"""The number of threads, which is shared by the whole process."""

from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral

from . import _core
from ._errors import InputError

_standing_count = 0


def set_threads(count: int | None = None) -> None:
    """Sets the number of threads, by default one per core. It never changes a result.

    >>> set_threads(1)
    >>> threads()
    1
    >>> set_threads()
    """
    global _standing_count
    _standing_count = 0 if count is None else _checked(count)
    _core.set_threads(_standing_count)


def threads() -> int:
    """The number of threads that the next computation will use."""
    return _core.threads()


@contextmanager
def using(count: int | None) -> Iterator[None]:
    """Another number for the length of one call."""
    if count is None:
        yield
        return
    _core.set_threads(_checked(count))
    try:
        yield
    finally:
        _core.set_threads(_standing_count)


def _checked(count: object) -> int:
    if not (isinstance(count, Integral) and 1 <= int(count) <= 1024):
        raise InputError(f"threads= needs a whole number from 1 to 1024, not {count!r}.")
    return int(count)
