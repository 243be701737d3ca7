"""The `guardapp` command.

Each command imports what it needs when run, so the file commands never load Django.
"""

import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from importlib import import_module

from guardapp.cli.arguments import parser
from guardapp.garbage import collecting_seldom
from rulebase.errors import InputError


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(argv)
    module, function = arguments.run.split(":")
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding="utf-8", errors="replace")
    try:
        with collecting_seldom() if module == "prove" else nullcontext():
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
