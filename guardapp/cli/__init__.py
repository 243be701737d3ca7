"""The `guardapp` command.

Each command imports what it needs when run, so the file commands never load Django.
"""

import gc
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

from guardapp.cli.arguments import parser
from rulebase.errors import InputError

_OBJECTS_BETWEEN_COLLECTIONS = 500_000


@contextmanager
def _collecting_seldom(is_wanted: bool) -> Iterator[None]:
    """Imports and findings are many objects and little garbage, and searching them is slow."""
    usual = gc.get_threshold()
    if is_wanted:
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(argv)
    module, function = arguments.run.split(":")
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding="utf-8", errors="replace")
    try:
        with _collecting_seldom(module == "prove"):
            return int(getattr(import_module(f"guardapp.cli.{module}"), function)(arguments) or 0)
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # Piped into `head`, say. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
