"""What rests on a reading, as sentences."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rulebase.english import listed, sentence
from rulebase.facts import Fact
from rulebase.outcomes import Outcome
from rulebase.reliance import OF_A_NO, OF_A_YES, Reliance, Way, families_of, subjects_of
from rulebase.rulebook import Rulebook
from rulebase.wording.rules import Words, amount

ONE_AT_A_TIME = (
    "Each of these misreadings can release a reply alone, while every other fact is known and "
    "read rightly. Two at once can release more. A misreading that makes its case suspect is "
    "not listed, because such a case is held back."
)
_BUT_FOR_EARLIER_TURNS = "Those in an earlier turn are listed only because they might matter."
NO_SUBJECTS = (
    "The rulebook has no guarantee and no critical check, so this was not asked. "
    "Any of its checks can miss a reply whose facts are misread."
)
_OF_CONVERSATIONS = (
    "It is a promise about what is remembered, so it is only as good as the facts that feed that. "
    "The prover was not asked which of their misreadings matter."
)
_OF_EARLIER_TURNS = (
    "It also rests on what is remembered. The prover was not asked which misreadings in earlier "
    "turns matter, so all are listed."
)
_NOUNS = {"guarantees": "Guarantee", "checks": "Critical check"}
_UNKNOWN_WAYS = (Way.YES_AS_UNKNOWN, Way.NO_AS_UNKNOWN, Way.UNKNOWN)
_AS_A_VALUE = {
    Way.YES_AS_NO: "read as no",
    Way.NO_AS_YES: "read as yes",
    Way.TOO_LOW: "read too low",
    Way.TOO_HIGH: "read too high",
}
_AS_A_CHOICE = {
    Way.TOO_LOW: "read as an earlier choice",
    Way.TOO_HIGH: "read as a later choice",
}


class Slip(NamedTuple):
    """The misreadings of one fact that share a rate, and so a line."""

    name: str
    family: tuple[Way, ...]
    releasing: tuple[Way, ...]
    undecided: tuple[Way, ...]
    earlier: tuple[Way, ...] = ()  # In an earlier turn, they may change what is remembered.

    @property
    def ways(self) -> tuple[Way, ...]:
        """An undecided way counts towards the rate, since it may release a reply."""
        return tuple(dict.fromkeys((*self.releasing, *self.undecided, *self.earlier)))


def slips_of(rulebook: Rulebook, reliance: Reliance) -> Iterator[Slip]:
    """In the order of the facts."""
    releasing = set(reliance.releasing)
    undecided = set(reliance.undecided)
    for name, fact in rulebook.facts.items():
        for family in families_of(fact):
            slip = Slip(
                name,
                family,
                releasing=tuple(way for way in family if (name, way) in releasing),
                undecided=tuple(way for way in family if (name, way) in undecided),
                earlier=family if name in reliance.earlier else (),
            )
            if slip.ways:
                yield slip


def introduction(reliances: Sequence[Reliance]) -> str:
    if not reliances:
        return NO_SUBJECTS
    if any(each.earlier for each in reliances):
        return f"{ONE_AT_A_TIME} {_BUT_FOR_EARLIER_TURNS}"
    return ONE_AT_A_TIME


def ways_in_words(fact: Fact, ways: Sequence[Way]) -> str:
    """Such as "a yes read as no or left unknown". The ways are of one family."""
    said = listed((_way_in_words(fact, way) for way in ways), "or")
    said = said.replace(" or read ", " or ").replace(", read ", ", ")  # "Read" is said once.
    if fact.memory is not None:
        said = said.replace("read ", "remembered ", 1)
    if ways[0] in OF_A_YES:
        return f"a yes {said}"
    if ways[0] in OF_A_NO:
        return f"a no {said}"
    return said


def _way_in_words(fact: Fact, way: Way) -> str:
    if way not in _UNKNOWN_WAYS:
        return _AS_A_CHOICE[way] if fact.choices else _AS_A_VALUE[way]
    if fact.memory is not None:
        missed = "left unknown"
    elif fact.reader is None:
        missed = "not supplied"
    else:
        missed = "not found" if fact.kind.is_quantity else "left unknown"
    if fact.assume is None:
        return missed
    return f"{missed} (and so assumed to be {amount(fact, fact.assume)})"


class RelianceWords(Words):
    def __init__(self, rulebook: Rulebook) -> None:
        super().__init__(rulebook)
        self._subjects = {(each.section, each.id): each for each in subjects_of(rulebook)}

    def noun(self, reliance: Reliance) -> str:
        return _NOUNS[reliance.section]

    def heading(self, reliance: Reliance) -> str:
        if reliance.section == "checks":
            return self.title(self.rulebook.check_by_id[reliance.id])
        return self.title(next(each for each in self.rulebook.guarantees if each.id == reliance.id))

    def own_facts(self, reliance: Reliance) -> list[str]:
        """Those that the subject's condition names."""
        return self.rulebook.facts_in(self._subjects[reliance.section, reliance.id].when)

    def slip(self, slip: Slip) -> str:
        """How the fact is misread. It does not name the fact."""
        fact = self.rulebook.facts[slip.name]
        said = []
        if slip.releasing:
            said.append(sentence(ways_in_words(fact, slip.releasing)))
        if slip.undecided:
            said.append(f"Undecided: {ways_in_words(fact, slip.undecided)}.")
        if slip.earlier:
            ways = ways_in_words(fact, slip.earlier)
            said.append(f"In an earlier turn, {ways} may change what is remembered.")
        return " ".join(said)

    def notes(self, reliance: Reliance) -> list[str]:
        """What must be said beside a subject's facts, or in place of them."""
        subject = self._subjects[reliance.section, reliance.id]
        if subject.is_of_conversations:
            return [_OF_CONVERSATIONS]
        if subject.line is None:
            return [
                "It does not promise to hold any reply back, so there is none to release. "
                "Whether a misreading makes an outcome too strict is not asked."
            ]
        is_flag = subject.line is Outcome.FLAG
        kept = "flagged or held back" if is_flag else "held back"
        if reliance.protects_nothing:
            return [f"No case that it covers is {kept}, even with every fact read rightly."]
        notes = []
        if subject.only_fact:
            notes.append("It compares two cases by one fact, so only that fact was asked about.")
        if is_flag:
            notes.append("It promises only a flag, so here “released” means sent with no flag.")
        if reliance.already_releases:
            notes.append(
                f"Some cases that it covers are not {kept} even with no misreading, "
                "so it can also rest on the facts of checks that merely happen to apply."
            )
        if reliance.undecided:
            notes.append(
                "The prover could not settle what is marked undecided. That is not a pass."
            )
        elif not reliance.releasing:
            misreading = "misreading of that fact" if subject.only_fact else "single misreading"
            where = " in its own turn" if self.rulebook.remembered else ""
            notes.append(f"No {misreading}{where} releases a reply that it covers.")
        if reliance.earlier:
            notes.append(_OF_EARLIER_TURNS)
        return notes
