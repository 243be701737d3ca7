"""Telling where a policy names the members of a class of medicines.

There is no dictionary of medicines, so this goes by the endings that their names share. A class
that it misses is still read by a model, but a false one would put wrong words in a list.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from extraction.policy.vocabulary import FUNCTION_WORDS
from rulebase.language.word_forms import base_of, words_of
from rulebase.words import problem_with

_CLASS = re.compile(
    r"\b(?:(?:inhibitor|blocker|(?:ant)?agonist|drug|medicine|medication|agent|therapy|supplement"
    r"|vaccine|painkiller|laxative|sedative|opioid|opiate|statin|nsaid|ssri|ppi|anti[\w-]{5,}"
    r"|\w*(?:steroid|dilator|etic|ptic|otic|gesic))s?|\w{4,}(?:ide|one|ine|an|in|ate)s)\Z",
    re.IGNORECASE,
)
_MEDICINE = re.compile(
    r"\w\w(?:[aei]rin|[ao]lol|pril|artan|statin|azole|[iy]cin|illin|oxacin|ofen|oxen|fenac|coxib"
    r"|zepam|olam|pram|[dlpz]ine|[ae]mide|azide|[dls]one|phine|deine|adol|amol|anyl|aban|atran"
    r"|grel|triptan|formin|ronate|ium|mab)\b",
    re.IGNORECASE,
)
_CHEMICAL = re.compile(r"\w{5}(?:ine?|ole?|one|ide|ate|il|ir)\b", re.IGNORECASE)
_ONLY_EXAMPLES = re.compile(
    r"\b(?:e\.?g\b\.?|for (?:example|instance)|such as|includ(?:es?|ing)|like|etc\b\.?"
    r"|(?:and|or|among) (?:others|similar)|but (?:is |are )?not limited to|the following)[,:]?",
    re.IGNORECASE,
)
_EXACTLY = re.compile(r"\A\W*(?:i\.?e\b\.?|namely|any (?:one )?of)[,:]?", re.IGNORECASE)
_BETWEEN_MEMBERS = re.compile(r"[,;/()]|\b(?:and|or)\b")
_BRACKET = re.compile(r"((?:[\w-]+ ){1,6})\(([^()]+)\)")
_MOST_WORDS = 3


@dataclass(frozen=True)
class Members:
    names: tuple[str, ...]
    is_whole: bool  # False if they are only examples of the class


def members_in(text: str, class_name: str) -> Members | None:
    """None unless the text is nothing but the names of medicines."""
    bare = _ONLY_EXAMPLES.sub(",", _EXACTLY.sub("", text))
    names = [name for part in _BETWEEN_MEMBERS.split(bare) if (name := part.strip(" ."))]
    if not names or not all(map(_could_be_a_name, names)):
        return None
    is_whole = not _ONLY_EXAMPLES.search(text)
    # "Sedatives: drowsiness, falls" names no members, but "laxatives, e.g. bran" does.
    are_likely = not is_whole or all(map(_CHEMICAL.search, names))
    if any(map(_MEDICINE.search, names)) or (are_likely and _CLASS.search(class_name)):
        return Members(tuple(dict.fromkeys(names)), is_whole)
    return None


def classes_in_brackets(text: str) -> Iterator[tuple[str, Members]]:
    """Each class of a sentence such as "Avoid NSAIDs (ibuprofen, naproxen) in pregnancy"."""
    for before, inside in _BRACKET.findall(text):
        words = before.split()
        name: list[str] = []
        while words and not _is_grammar(words[-1].lower()):
            name.insert(0, words.pop())
        # After "anti-resorptive or anabolic therapy", the members may be those of either.
        is_shared = bool(words) and words[-1] in ("and", "or")
        if is_shared or not _CLASS.search(" ".join(name)):
            continue
        members = members_in(inside, " ".join(name))
        if members and (len(members.names) > 1 or not members.is_whole):
            yield " ".join(name), members


def _could_be_a_name(text: str) -> bool:
    words = words_of(text)
    is_plain = re.fullmatch(r"[^\W\d][\w' -]*", text) and not problem_with(text)
    has_grammar = any(_is_grammar(word) or word.isdigit() for word in words if len(word) > 1)
    return bool(is_plain) and len(words) <= _MOST_WORDS and not has_grammar


def _is_grammar(word: str) -> bool:
    return word in FUNCTION_WORDS or base_of(word) is not None
