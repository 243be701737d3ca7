import gc
from collections.abc import Iterator
from contextlib import contextmanager

_USUAL = gc.get_threshold()
_OBJECTS_BETWEEN_COLLECTIONS = 500_000


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """A proof or an import makes many objects and few cycles, so searching is mostly waste.

    Where threads overlap, the first to finish ends it for all, which costs only time.
    """
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*_USUAL)
