"""The part of a fact's form that says where it comes from.

A new reader adds a class here, and lists it in SOURCES.
"""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, get_args

from django import forms

from extraction.facts.pinning import read_of
from extraction.facts.teaching import is_taught
from guardapp.pages.drafts.values import NumberField, lines_of
from guardapp.pages.drafts.word_entry import problems_with, words_box, words_typed
from guardapp.pages.forms import Paragraphs, tick_boxes
from guardapp.rating.questions import wording_of
from rulebase import limits
from rulebase.facts import Fact
from rulebase.formats.rulebooks import to_data
from rulebase.model_read import ModelRead
from rulebase.patterns import Flag, PatternRead
from rulebase.phrases import pattern_of
from rulebase.remembered_read import RememberedRead
from rulebase.words_read import WordsRead

Given = Mapping[str, Any]
Controls = Mapping[str, forms.Field]

_LOOK_IN = forms.ChoiceField(
    label="Look in",
    choices=[("message", "The patient’s message"), ("reply", "The reply"), ("both", "Both")],
)
_SEARCH_OPTIONS = {
    "match_case": forms.BooleanField(label="Capital letters must match", required=False),
    "timeout_seconds": NumberField(
        label="Time limit in seconds",
        help_text=f"At most {limits.PATTERN_SECONDS}. A search that takes longer makes the case "
        "suspect. A live reply waits for the search, so keep it short.",
    ),
}
_ONLY_YES_OR_NO = "Exact words and patterns can only answer yes or no."
_FLAG_LABELS = (
    "A dot matches line breaks",
    "^ and $ match at every line",
    "Ignore spaces in the pattern",
    "Letters are A to Z only",
)


class Source:
    """One answer to "Where it comes from".

    Two sources may share a control by giving it one name.
    """

    value: ClassVar[str]
    label: ClassVar[str]
    controls: ClassVar[Controls] = {}
    technical_controls: ClassVar[Controls] = {}
    required: ClassVar[tuple[str, ...]] = ()
    types: ClassVar[tuple[str, ...]] = ("yes_no", "number", "choice")
    wrong_type: ClassVar[str] = ""
    is_offered: ClassVar[bool] = True  # Otherwise it is shown only for a fact that already has it.

    def shown_for(self, fact: Fact) -> Given | None:
        """What its controls show for this fact, or None if the fact comes from elsewhere."""
        raise NotImplementedError

    def read(self, given: Given, was: Fact | None) -> Given | RememberedRead | None:
        """The fact's `read`, from the cleaned form."""
        raise NotImplementedError

    def problems(self, given: Given, was: Fact | None) -> Iterator[tuple[str, str]]:
        """What is wrong in the cleaned form, each with the name of its control."""
        yield from ()


class Supplied(Source):
    value = "supplied"
    label = "Supplied with the case"

    def shown_for(self, fact: Fact) -> Given | None:
        return {} if fact.read is None else None

    def read(self, given: Given, was: Fact | None) -> None:
        return None


def _taught_read(given: Given, was: Fact) -> Given:
    """A taught reader never sees the fact's sentence, so it would go on reading the old one."""
    read = read_of(was)
    still_fits = (
        wording_of(given["means"]) == wording_of(was.means)
        and given["look_in"] == read.model
        and given["type"] == was.type
        and (not was.choices or set(lines_of(given["choices"])) == set(was.choices))
    )
    if given["remove_teaching"] or not still_fits:
        return {"model": given["look_in"]}
    # An empty threshold keeps the one that was learned.
    typed = {name: given[name] for name in ("no_up_to", "yes_from") if given[name] is not None}
    return {**to_data(read), **typed}


class ByModel(Source):
    value = "model"
    label = "A model reads it"
    controls = {"look_in": _LOOK_IN}
    technical_controls = {
        "no_up_to": NumberField(
            label="Score up to which it is no", help_text="From 0 to 1. Empty uses the model’s own."
        ),
        "yes_from": NumberField(
            label="Score from which it is yes", help_text="Between the two, the fact is unknown."
        ),
    }

    def shown_for(self, fact: Fact) -> Given | None:
        if not isinstance(fact.read, ModelRead):
            return None
        return {
            "look_in": fact.read.model,
            "no_up_to": fact.read.no_up_to,
            "yes_from": fact.read.yes_from,
        }

    def read(self, given: Given, was: Fact | None) -> Given:
        if given["unpin"]:
            return {"model": given["look_in"]}
        if was is not None and is_taught(was):
            return _taught_read(given, was)
        typed = {
            "model": given["look_in"],
            "no_up_to": given["no_up_to"],
            "yes_from": given["yes_from"],
        }
        if was is None or not isinstance(was.read, ModelRead):
            return typed
        is_reworded = (given["means"], given["look_in"]) != (was.means, was.read.model)
        # What was learned from labels was learned about the old wording.
        if was.read.classifier and is_reworded:
            typed |= {"classifier": None, "no_up_to": None, "yes_from": None}
        return {**to_data(was.read), **typed}


class ByWords(Source):
    value = "words"
    label = "Certain words appear"
    controls = {
        "words": words_box(rows=5, required=False),
        "lists": tick_boxes("And the words in these lists", required=False),
        "skip": tick_boxes(
            "Skip a mention that is",
            [
                ("denied", "Denied, as in “no chest pain” or “do not take ibuprofen”"),
                ("conditional", "Conditional, as in “call 911 if you get chest pain”"),
            ],
            required=False,
            help_text="Where the wording leaves doubt, the fact is unknown.",
        ),
        "look_in": _LOOK_IN,
    }
    types = ("yes_no", "number")
    wrong_type = "Words can answer yes or no, or find a number. They cannot choose from a list."

    def shown_for(self, fact: Fact) -> Given | None:
        if not isinstance(fact.read, WordsRead):
            return None
        return {
            "words": "\n".join(fact.read.words),
            "lists": fact.read.lists,
            "skip": fact.read.skip,
            "look_in": fact.read.source,
        }

    def read(self, given: Given, was: Fact | None) -> Given:
        before = was.read if was and isinstance(was.read, WordsRead) else WordsRead()
        kept_lists = [name for name in before.lists if name in given["lists"]]
        return {
            "words": words_typed(given.get("words", ""), before.words),
            "lists": list(dict.fromkeys([*kept_lists, *given["lists"]])),
            "in": given["look_in"],
            "skip": given["skip"],
            "method": before.method,
        }

    def problems(self, given: Given, was: Fact | None) -> Iterator[tuple[str, str]]:
        before = was.read.words if was and isinstance(was.read, WordsRead) else ()
        words = words_typed(given.get("words", ""), before)
        if given.get("type") == "yes_no" and not words and not given.get("lists"):
            yield "words", "Type at least one word or phrase, or tick a list."
        for problem in problems_with(words):
            yield "words", problem


class ByPhrases(Source):
    """Words that are saved as a pattern, as the first release saved them."""

    value = "phrases"
    label = "Certain words appear, spelled exactly"
    is_offered = False
    controls = {
        "phrases": Paragraphs(
            "Exact words or phrases",
            4,
            required=False,
            help_text="One a line; any of them counts. Write # for any number, as in “# mg”.",
        ),
        "look_in": _LOOK_IN,
    }
    technical_controls = _SEARCH_OPTIONS
    required = ("phrases",)
    types = ("yes_no",)
    wrong_type = _ONLY_YES_OR_NO

    def shown_for(self, fact: Fact) -> Given | None:
        if not isinstance(fact.read, PatternRead) or not fact.read.phrases:
            return None
        return {**_shown_for_a_search(fact.read), "phrases": "\n".join(fact.read.phrases)}

    def read(self, given: Given, was: Fact | None) -> Given:
        return _search(given, pattern_of(lines_of(given["phrases"])), flags=[])


class ByPattern(Source):
    value = "pattern"
    label = "A pattern matches (technical)"
    controls = {
        "pattern": Paragraphs("Regular expression", required=False, strip=False),
        "flags": tick_boxes(
            "Pattern options", list(zip(get_args(Flag), _FLAG_LABELS, strict=True)), required=False
        ),
        "look_in": _LOOK_IN,
    }
    technical_controls = _SEARCH_OPTIONS
    required = ("pattern",)
    types = ("yes_no",)
    wrong_type = _ONLY_YES_OR_NO

    def shown_for(self, fact: Fact) -> Given | None:
        return _shown_for_a_search(fact.read) if isinstance(fact.read, PatternRead) else None

    def read(self, given: Given, was: Fact | None) -> Given:
        return _search(given, given["pattern"], given["flags"])


class Remembered(Source):
    """Its controls have conditions in them, so they are in `memory_controls`."""

    value = "remembered"
    label = "Remembered from earlier turns"
    types = ("yes_no", "number")
    wrong_type = "Only a yes/no fact or a number can be remembered."

    def shown_for(self, fact: Fact) -> Given | None:
        return None if fact.memory is None else {}

    def read(self, given: Given, was: Fact | None) -> RememberedRead | None:
        memory: RememberedRead | None = given["remembered"]
        return memory


def _shown_for_a_search(read: PatternRead) -> Given:
    return {**to_data(read), "look_in": read.source}


def _search(given: Given, pattern: str, flags: list[str]) -> Given:
    options = {name: given[name] for name in _SEARCH_OPTIONS}
    return {"pattern": pattern, "in": given["look_in"], "flags": flags, **options}


# In the order in which they are offered. A fact is shown under the first that fits it.
SOURCES = {
    source.value: source
    for source in (Supplied(), ByWords(), ByModel(), ByPhrases(), ByPattern(), Remembered())
}
SOURCE_CONTROLS = {
    name: control
    for source in SOURCES.values()
    for name, control in {**source.controls, **source.technical_controls}.items()
}
