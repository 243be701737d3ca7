"""The notation of the references in `policy_sets/`.

A line of a `.rules` file is `RULE => REFERENCE`. A line of a `.references` file is `LINE =>
REFERENCE` or `FIRST-LAST => REFERENCE`, given once for each rule that those lines of a policy hold.
A reference is one of:

    OUTCOME: CONDITION           when the check fires
    no check is right            a rule that can only be listed
    definition: NAME = KEYWORDS
    no rule

In a condition, `[a ~ b]` accepts either, and `a || b` gives readings that must all be offered.
A fact is `{SOURCE VERBS: KEYWORDS / OPTIONAL WORDS; EXAMPLE, EXAMPLE}`:

    SOURCE     `m` the patient's message, `r` the reply, `b` both; `{p: words}` is a literal search
    VERBS      parted by `|`: a family in `policy_wording`, a plain verb, `to VERB` for advice to do
               it, or `clause` for a statement with a subject of its own; `#UNIT` makes it a number
    KEYWORDS   all must be there; `a|b` accepts either
    EXAMPLES   may be left out, named in the fact, or be further alternatives to it
"""

import re
from dataclasses import dataclass

from rulebase.conditions import Condition, parse
from rulebase.language.word_forms import stem, words_of

_FACT = re.compile(r"\{([mrbp]) ?([^:}]*):([^}]*)\}")
_WITH_EXAMPLES = re.compile(r"\{([^:}]*):([^;}]*);([^}]*)\}")
_CHOICE = re.compile(r"\[([^\[\]]*)\]")


def stems(text):
    return frozenset(map(stem, words_of(text)))


@dataclass(frozen=True)
class Wanted:
    """A fact of a reference."""

    source: str
    verbs: tuple[str, ...]
    keywords: str
    optional: str

    @property
    def units(self):
        """The units that it may have, if it is a number."""
        is_number = self.verbs[0].startswith("#")
        return [verb.removeprefix("#") for verb in self.verbs] if is_number else []

    @property
    def vocabulary(self):
        return stems(f"{self.keywords} {self.optional}")

    def is_named_by(self, words):
        return all(
            any(stems(spelling) <= words for spelling in keyword.split("|"))
            for keyword in self.keywords.split()
        )


@dataclass(frozen=True)
class Form:
    """One acceptable way to write a check."""

    facts: dict[str, Wanted]
    readings: tuple[Condition, ...]


@dataclass(frozen=True)
class Definition:
    name: str
    keywords: str


def definition_of(reference):
    kind, _, rest = reference.partition(": ")
    return Definition(*rest.split(" = ")) if kind == "definition" else None


def is_rule(reference):
    return reference != "no rule" and not definition_of(reference)


def forms_of(condition):
    for written in _chosen(_WITH_EXAMPLES.sub(_with_examples_as_choices, condition)):
        yield _form(written)


def _with_examples_as_choices(match):
    head, words, examples = match.groups()
    keywords, _, optional = words.partition("/")
    whole = f"{{{head}:{keywords}/{optional} {examples} or}}"
    members = [f"{{{head}:{each}/{optional}}}" for each in examples.split(",")]
    return f"[{whole} ~ ({' or '.join([whole, *members])})]"


def _chosen(written):
    choice = _CHOICE.search(written)
    if not choice:
        return [written]
    options = (written.replace(choice[0], option) for option in choice[1].split("~"))
    return list(dict.fromkeys(each for option in options for each in _chosen(option)))


def _form(written):
    names = {}

    def named(match):
        source, verbs, words = match.groups()
        keywords, _, optional = words.partition("/")
        wanted = Wanted(source, tuple(verbs.split("|")), keywords.strip(), optional.strip())
        return names.setdefault(wanted, f"wanted{len(names)}")

    readings = tuple(map(parse, _FACT.sub(named, written).split("||")))
    return Form({name: wanted for wanted, name in names.items()}, readings)


def entries_of(path):
    """The two sides of each `=>` in a file."""
    lines = path.read_text(encoding="utf-8").splitlines()
    return [tuple(line.split(" => ")) for line in lines if " => " in line]
