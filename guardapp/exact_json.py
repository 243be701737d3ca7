import json
from decimal import Decimal
from typing import Any


def read_json(text: str) -> Any:
    """JSON whose numbers are facts' values, which must not pass through binary floats."""
    return json.loads(text, parse_float=Decimal, parse_int=Decimal)
