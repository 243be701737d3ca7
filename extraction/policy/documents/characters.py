"""Making a file's characters the ones that its reader sees."""

import re
import unicodedata

RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
UNKNOWN = "\ufffd"
# Word's Symbol font keeps its signs among the private characters.
_SYMBOL_FONT = str.maketrans(
    "\uf020\uf03c\uf03d\uf03e\uf061\uf062\uf06d\uf0a3\uf0ae\uf0b0\uf0b1\uf0b3\uf0b4\uf0b9",
    " <=>αβµ≤→°±≥×≠",
)
_UNSEEN = re.compile(
    "[\0-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff\ud800-\udfff]"
)


def cleaned(text: str) -> str:
    """Characters that a reviewer cannot see must not reach the model either."""
    text = _UNSEEN.sub("", text)
    text = unicodedata.normalize("NFC", text).translate(_SYMBOL_FONT)
    text = re.sub(r"\r\n?", "\n", text)
    return text.replace("\xa0", " ")


def one_line(text: str) -> str:
    return " ".join(cleaned(text).split())


def has_unknown(text: str) -> bool:
    return bool(re.search(f"[{UNKNOWN}\ue000-\uf8ff]", text))
