import logging
import traceback
from typing import Any


class WithoutMessages(logging.Formatter):
    """Logs an exception's type and stack but not its message, which may quote a row, and so a patient."""

    def formatException(self, ei: Any) -> str:
        return "".join([*traceback.format_tb(ei[2]), getattr(ei[0], "__name__", "")])
