"""Searching the text of cases.

The matching is done here and not in SQL, so that SQLite and PostgreSQL agree whatever their locale.
`text_index` only spares it the cases that cannot match.
"""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from guardapp.archive.models import Case
from guardapp.archive.segments import Positions

_CASES_AT_A_TIME = 2_000
# Accents once they are split from their letters, Hebrew and Arabic vowel marks, and characters that
# do not show.
_IGNORED = re.compile("[\u0300-\u036f\u05b0-\u05bd\u064b-\u0652\u00ad\u200b-\u200f\u2060\ufeff]")
# What Unicode does not split, with what people type for it.
_PLAIN_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "\u0131": "i", "æ": "ae", "œ": "oe"}
_PLAIN_MARKS = {
    "\u2019": "'",
    "\u2018": "'",
    "“": '"',
    "”": '"',
    "\u2014": "-",
    "\u2013": "-",
    "\u2010": "-",
    "\u2011": "-",
}
_HYPHEN_AT_LINE_END = re.compile(r"-[ \t]*\r?\n\s*")
_PHRASE_OR_WORD = re.compile(r'"([^"]*)"|([^\s"]+)')
_BETWEEN_TEXTS = "\0"  # No search can hold it, so no phrase runs from one text into the next.


def _replaced(text: str, plain: dict[str, str]) -> str:
    """`str.translate` takes many times as long."""
    for character, typed in plain.items():
        text = text.replace(character, typed)
    return text


def folded(text: str) -> str:
    """Without capitals or accents.

    Most English text is ASCII once its quotes and dashes are, and that is quick.
    """
    if not text.isascii():
        text = _replaced(text, _PLAIN_MARKS)
    if text.isascii():
        return text.lower()
    text = _IGNORED.sub("", unicodedata.normalize("NFKD", text).casefold())
    return _replaced(text, _PLAIN_LETTERS)


def with_readings(texts: Sequence[str]) -> str:
    """A case's texts as they are searched: folded, and with each way to read a broken line."""
    text = folded(_BETWEEN_TEXTS.join(texts))
    if "-" in text and _HYPHEN_AT_LINE_END.search(text):
        # The hyphen may split a word, as in "para-cetamol", or belong to it, as in "follow-up".
        readings = [text, _HYPHEN_AT_LINE_END.sub("", text), _HYPHEN_AT_LINE_END.sub("-", text)]
        return _BETWEEN_TEXTS.join(readings)
    return text


def on_one_line(text: str) -> str:
    return " ".join(text.split())


class Search:
    """Words that must all be present, in any order. Those in quotation marks must be together."""

    def __init__(self, text: str) -> None:
        self.id = text.strip().casefold()
        self.words: list[str] = []
        self.phrases: list[str] = []
        for phrase, word in _PHRASE_OR_WORD.findall(folded(text)):
            if word:
                # "fever, rash" should find "rash and fever".
                self.words.append(word.rstrip(",;.?!") or word)
            else:
                self.words += phrase.split()
                self.phrases.append(on_one_line(phrase))

    def is_id(self, external_id: str) -> bool:
        return external_id.casefold() == self.id

    def is_in(self, *texts: str) -> bool:
        text = with_readings(texts)
        for word in self.words:
            if word not in text:
                return False
        if not self.phrases:
            return True
        line = on_one_line(text)
        return all(phrase in line for phrase in self.phrases)


def scan(rulebook: int, search: Search, positions: Positions) -> Iterator[Positions]:
    """The cases that match, in the order given.

    They come a batch at a time, so that the caller can stop early.
    """
    for start in range(0, len(positions), _CASES_AT_A_TIME):
        batch = positions[start : start + _CASES_AT_A_TIME]
        yield batch[np.isin(batch, list(_matches(rulebook, search, batch)))]


def _matches(rulebook: int, search: Search, batch: Positions) -> Iterator[int]:
    """It may also give positions that lie between those of the batch.

    A range is quicker to ask for than a list.
    """
    first = int(batch.min())
    last = int(batch.max())
    cases = Case.objects.filter(rulebook=rulebook, position__range=(first, last))
    if last - first > 2 * len(batch):
        cases = Case.objects.filter(rulebook=rulebook, position__in=batch.tolist())
    for position, external_id, texts in texts_of(cases):
        if search.is_in(*texts) or search.is_id(external_id):
            yield position


def texts_of(cases: QuerySet[Case]) -> Iterator[tuple[int, str, list[str]]]:
    """Each case's position, its id, and the texts that are searched."""
    # As text, because Django's decoding of a JSON column costs more than the search, even where it
    # is null.
    rows = cases.values_list(
        "position", "external_id", "message", "reply", Cast("turns", TextField())
    )
    for position, external_id, message, reply, turns in rows:
        texts = [message, reply]
        if turns:
            texts += [text for _, text in json.loads(turns) or ()]
        yield position, external_id, texts
