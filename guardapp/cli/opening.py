"""Opening a rulebook's file. It imports little, so that `guardapp prove` starts quickly."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rulebase.errors import InputError
from rulebase.formats.rulebooks import load_file
from rulebase.rulebook import Rulebook


@contextmanager
def blaming(path: str | Path) -> Iterator[None]:
    """Puts the file's name before every line of an error."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    except InputError as error:
        raise InputError("\n".join(f"{path}: {line}" for line in str(error).splitlines())) from None


def open_rulebook(path: str) -> Rulebook:
    with blaming(path), open(path, "rb") as file:
        return load_file(file)
