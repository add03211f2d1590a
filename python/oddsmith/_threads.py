"""The number of threads, which is shared by the whole process."""

from numbers import Integral

from . import _core
from ._errors import InputError


def set_threads(count: int | None = None) -> None:
    """Sets the number of threads, by default one per core. It never changes a result.

    >>> set_threads(1)
    >>> threads()
    1
    >>> set_threads()
    """
    if count is not None and not (isinstance(count, Integral) and 1 <= int(count) <= 1024):
        raise InputError(f"Threads need a whole number from 1 to 1024, or None, not {count!r}.")
    _core.set_threads(0 if count is None else int(count))


def threads() -> int:
    """The number of threads that the next computation will use."""
    return _core.threads()
