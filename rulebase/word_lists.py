"""The words that an author lists: in one fact, or in a list that several facts share."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, field_validator

from rulebase import limits
from rulebase.fields import Part, Text


def _present(given: object) -> object:
    """YAML gives nothing for `null`, or for `# mg`, which it takes as a comment."""
    if given is None:
        raise ValueError("is empty; put quotes around a word that starts with #, or is null")
    return given


def _usable(word: str) -> str:
    from rulebase.words import problem_with  # Its patterns are slow to compile.

    if problem := problem_with(word):
        raise ValueError(problem)
    return word


Word = Annotated[Text, BeforeValidator(_present), AfterValidator(_usable)]


class WordList(Part):
    means: Text = ""
    words: tuple[Word, ...] = Field(max_length=limits.WORDS)

    @field_validator("words")
    @classmethod
    def _must_have_words(cls, words: tuple[str, ...]) -> tuple[str, ...]:
        if not words:
            raise ValueError("a list needs at least one word")
        return words
