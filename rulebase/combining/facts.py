"""Placing their facts.

A fact's name is also the column that supplies it, so two facts are one only if they agree in name
and in everything else, or if someone says so.
"""

import re
from typing import Any

from rulebase import spellings
from rulebase.combining.ledger import Ledger, Place, Settlement
from rulebase.combining.translating import fingerprint
from rulebase.edits import VOCABULARY
from rulebase.facts import Fact
from rulebase.formats.rulebooks import to_data
from rulebase.methods import has_method, with_method_pinned
from rulebase.naming import fresh_name
from rulebase.rulebook import Rulebook


def place_facts(ledger: Ledger) -> None:
    """Their word lists must have been placed."""
    unshared = []
    for name in ledger.theirs.facts:
        if twin := _twin(ledger, name):
            ledger.share(("facts", name), twin)
        else:
            unshared.append(name)
    rivals = _Rivals(ledger)
    taken = ledger.ours.names | ledger.theirs.names | set(rivals.by_column)
    for name in unshared:
        place, fact = ("facts", name), ledger.theirs.facts[name]
        rival = rivals.of(name, fact)
        if rival is None:
            ledger.add(place, name, _with_our_lists(ledger, fact, to_data(fact)))
            continue
        can_use_ours = rivals.can_stand_for(rival, name, fact)
        rivals.claimed.add(rival[1])
        if ledger.settle(place, rival, can_use_ours) is Settlement.USE_OURS:
            continue
        data = _kept_apart(ledger, fact, to_data(fact))
        if not rivals.by_column.keys().isdisjoint(spellings.names_for(fact.column)):
            data.pop("column", None)  # One column must not supply two different facts.
        is_taken = name in ledger.ours.names or name in rivals.by_column
        new_name = fresh_name(name, taken) if is_taken else name
        taken.add(new_name)
        ledger.add(place, new_name, data)


def section_of(rulebook: Rulebook, name: str) -> str:
    return next(section for section in VOCABULARY if name in getattr(rulebook, section))


def columns_of(name: str, fact: Fact) -> set[str]:
    """The spellings under which a case can supply the fact."""
    return {name, *spellings.names_for(fact.column or name)} - {""}


def _twin(ledger: Ledger, name: str) -> str | None:
    """Our fact that is the same, or that an earlier adding made of this one to keep both."""
    ours, fact = ledger.ours.facts, ledger.theirs.facts[name]
    if fact.memory is not None:
        ours = {key: each for key, each in ours.items() if (name, key) not in ledger.unlike}
    # Nothing is decided by the question that is put to a patient.
    same = fingerprint(_with_our_lists(ledger, fact, _as_read(fact)), "question")
    if name in ours and fingerprint(_as_read(ours[name]), "question") == same:
        return name
    kept = fingerprint(_kept_apart(ledger, fact, _as_read(fact)), "question", "column")
    numbered = re.compile(rf"{name}_\d+")
    for other, candidate in ours.items():
        is_copy = numbered.fullmatch(other) and other not in ledger.theirs.names
        if (
            (other == name or is_copy)
            and candidate.column in ("", fact.column)
            and fingerprint(_as_read(candidate), "question", "column") == kept
        ):
            return other
    return None


def _as_read(fact: Fact) -> Any:
    """A signed revision names its readers' methods, and a draft need not.

    Updates are left out, for `memory.py` to compare once every name is known.
    """
    if fact.memory is not None:
        return to_data(fact) | {"read": {"start": fact.memory.start}}
    return to_data(with_method_pinned(fact) if has_method(fact) else fact)


def _with_our_lists(ledger: Ledger, fact: Fact, data: Any) -> Any:
    if fact.list_names:
        lists = (ledger.keys["lists", each] for each in fact.list_names)
        data["read"]["lists"] = list(dict.fromkeys(lists))
    return data


def _kept_apart(ledger: Ledger, fact: Fact, data: Any) -> Any:
    if not fact.needs_model:  # A model is asked the meaning, which must therefore stay as it is.
        data["means"] = ledger.marked(fact.means)
    return _with_our_lists(ledger, fact, data)


class _Rivals:
    """Our items that could be mistaken for one of their facts: by name, column or meaning."""

    def __init__(self, ledger: Ledger) -> None:
        self.ours, self.theirs = ledger.ours, ledger.theirs
        self.claimed = set(ledger.names.values())
        unshared = {
            name: fact for name, fact in self.ours.facts.items() if name not in self.claimed
        }
        self.by_column = {
            column: name for name, fact in unshared.items() for column in columns_of(name, fact)
        }
        self.by_meaning = {
            _meaning(fact): name for name, fact in unshared.items() if name not in self.theirs.names
        }

    def of(self, name: str, fact: Fact) -> Place | None:
        if name in self.ours.names:
            return section_of(self.ours, name), name
        for column in sorted(columns_of(name, fact)):
            if column in self.by_column:
                return "facts", self.by_column[column]
        if alike := self.by_meaning.get(_meaning(fact)):
            return "facts", alike
        return None

    def can_stand_for(self, rival: Place, name: str, fact: Fact) -> bool:
        """Whether our fact suits their conditions, and stands for no other fact of theirs."""
        section, key = rival
        is_spoken_for = key in self.claimed or (key != name and key in self.theirs.names)
        if section != "facts" or is_spoken_for:
            return False
        ours = self.ours.facts[key]
        choices_in_our_order = tuple(each for each in ours.choices if each in fact.choices)
        return (
            ours.type == fact.type
            and (ours.memory is not None or fact.memory is None)
            and ours.unit == fact.unit
            and choices_in_our_order == fact.choices
        )


def _meaning(fact: Fact) -> str:
    return spellings.fold(fact.means).rstrip(".")
