"""Opening an uploaded policy, which for a PDF can take most of a minute."""

from extraction.policy import Policy, parse_policy
from guardapp.errors import RefusedError
from guardapp.lanes import BusyError, Places
from guardapp.web_threads import stepping_aside

_OPENING = Places(2)  # A PDF may take a core and a gigabyte.


def open_policy(rulebook: int, content: bytes | str, name: str, purpose: str) -> Policy:
    if isinstance(content, str):
        return parse_policy(content, name, purpose)
    try:
        with _OPENING.taken_by(rulebook), stepping_aside(keeps_connection=True):
            return parse_policy(content, name, purpose)
    except BusyError:
        raise RefusedError(
            "Other policy files are being opened. Choose this one again in a minute."
        ) from None
