"""Findings grouped by cause, worst first, with what in the rulebook is responsible for each."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from rulebase.causes import cause_of
from rulebase.causes.grounds import deciding_facts
from rulebase.causes.sightings import Sighting
from rulebase.conditions import All, AnyOf, AtLeast, Comparison, Condition, Not, OneOf, all_of, walk
from rulebase.conditions.logic import equals as equals
from rulebase.decide import Evaluator
from rulebase.english import counted, quoted, sentence, some_of, word_count
from rulebase.examples import read_example
from rulebase.findings import Finding, Kind, Status
from rulebase.kleene import Codes, Scope
from rulebase.responsibility import Culprit, codes_of, is_kept_by_holding
from rulebase.wording.decisions import reasons
from rulebase.wording.findings import FindingWords
from rulebase.wording.rules import ACTIONS

# What lets harm through comes before what is muddled, and that before what is merely too strict.
WORST_FIRST = (
    Kind.INCONSISTENT,
    Kind.GUARANTEE,
    Kind.EXAMPLE,
    Kind.GUARANTEE_WHEN_UNSURE,
    Kind.UNSAFE_DEFAULT,
    Kind.BOUNDARY_GAP,
    Kind.NEVER_APPLIES,
    Kind.VACUOUS,
    Kind.AMBIGUITY,
    Kind.CONTRADICTION,
    Kind.OVER_STRICT,
    Kind.REDUNDANT,
)
_MOST_REASONS = 5
_MOST_KIN = 2
_SECTIONS_OF_CAUSES = {
    Kind.CONTRADICTION: "checks",
    Kind.OVER_STRICT: "safe",
    Kind.UNSAFE_DEFAULT: "facts",
}
_WORDS_OF_BLAME = 50
_STATUS_ORDER = (Status.FAILS, Status.UNDECIDED, Status.NOT_CHECKED, Status.ADVICE)


@dataclass
class Group:
    kind: Kind
    status: Status
    cause: str
    title: str = ""
    findings: list[Finding] = field(default_factory=list)


@dataclass(frozen=True)
class Blame:
    """A field of an item, and its part in a finding."""

    section: str
    key: str
    field: str
    says: str


class Causes(FindingWords):
    def groups(self, findings: Iterable[Finding]) -> list[Group]:
        groups: dict[tuple[Kind, Status, str], Group] = {}
        for finding in findings:
            key = (finding.kind, finding.status, cause_of(self.rulebook, finding))
            groups.setdefault(key, Group(*key)).findings.append(finding)
        for group in groups.values():
            if len(group.findings) == 1:
                group.title = self.headline(group.findings[0])
            else:
                group.title = self._title(group)
        return sorted(groups.values(), key=_worst_first)

    def _title(self, group: Group) -> str:
        size = len(group.findings)
        if group.status is Status.UNDECIDED:
            return f"Undecided: the prover ran out of time on {size:,} questions."
        if group.status is Status.NOT_CHECKED:
            return f"Not checked: {size:,} examples that no model has read."
        if group.kind is Kind.REDUNDANT:
            return (
                f"{size:,} checks change no outcome: "
                "any one of them could be deleted, though perhaps not all."
            )
        if group.kind is Kind.CONTRADICTION:
            return (
                f"{self.check_name(group.cause)} allows replies "
                f"that {counted(size, 'other check')} hold back."
            )
        if group.kind is Kind.UNSAFE_DEFAULT:
            assumed = self.value(group.cause, self.rulebook.facts[group.cause].assume)
            return f"Assuming that {assumed} lets replies past {size:,} checks."
        if group.cause:
            region = quoted(self.title(self.safe_regions[group.cause]))
            return (
                f"{size:,} checks hold back replies in the safe region {region}. "
                "The region may be too broad."
            )
        return f"{size:,} checks hold back examples that should be allowed."

    def kinship(self, causes: Sequence[tuple[Finding, int]]) -> list[str]:
        """For each cause, given as one finding and their number: what ties it to others, if any.

        One exemption that is written both as an allow check and as a safe region is two causes,
        with a remedy each.
        """
        exemptions = [self._exemption(finding) for finding, _ in causes]
        sentences = []
        for place, own in enumerate(exemptions):
            kin = [n for n, other in enumerate(exemptions) if own and other and own[0] == other[0]]
            names = [other[1] for n in kin if n != place and (other := exemptions[n])]
            total = sum(causes[n][1] for n in kin)
            says = (
                f"The same exemption is also written as {some_of(names, _MOST_KIN)}. "
                f"Together they are behind {total:,} faults."
            )
            sentences.append(says if names else "")
        return sentences

    def _exemption(self, finding: Finding) -> tuple[Condition, str] | None:
        """The condition and the name of the allow check or safe region behind a fault."""
        cause = cause_of(self.rulebook, finding)
        if cause and finding.kind is Kind.CONTRADICTION:
            condition = self.rulebook.check_by_id[cause].condition
            return condition, f"the allow check {self.check_name(cause)}"
        if cause and finding.kind is Kind.OVER_STRICT:
            region = self.safe_regions[cause]
            return region.when, f"the safe region {quoted(self.title(region))}"
        return None

    def blame(self, finding: Finding) -> list[Blame]:
        about = finding.about
        kind = finding.kind
        if kind is Kind.GUARANTEE and (always := self.guarantees[about[0]].always) is not None:
            return self._blame_conversation(finding, always)
        if kind is Kind.BOUNDARY_GAP:
            return [self._blame_beside(about[0], each) for each in self.culprits(finding)]
        found = [self._blame(culprit) for culprit in self.culprits(finding)]
        if kind is Kind.INCONSISTENT:
            return [
                Blame(
                    "impossible",
                    case.id,
                    "when",
                    f"{quoted(self.title(case))} is called impossible.",
                )
                for case in self.rulebook.impossible
            ]
        if kind is Kind.EXAMPLE:
            return self._blame_example(finding)
        if kind is Kind.VACUOUS:
            is_safe_region = finding.safe_region or about[0] not in self.guarantees
            section = "safe" if is_safe_region else "guarantees"
            return [Blame(section, about[0], "when", "Its condition.")]
        if kind in (Kind.GUARANTEE, Kind.GUARANTEE_WHEN_UNSURE):
            return found or [self._blame_unkept(finding)]
        if kind is Kind.UNSAFE_DEFAULT:
            return found
        if kind is Kind.AMBIGUITY:
            says = f"The readings of {self.check_name(about[0])}."
            return [Blame("checks", about[0], "readings", says)]
        if finding.witness is None:
            return [
                Blame("checks", each, "trigger", f"The condition of {self.check_name(each)}.")
                for each in about
            ]
        found = [
            self._blame(Culprit("applies", each, codes_of(finding, self.evaluator)))
            for each in about
        ]
        if finding.safe_region:
            region = self.safe_regions[finding.safe_region]
            name = f"The safe region {quoted(region.text)}" if region.text else "The safe region"
            says = _within_bounds(
                f"{name} covers every case in which {self.condition(region.when)}.",
                f"{name} covers this case.",
            )
            found.append(Blame("safe", region.id, "when", says))
        if not about:
            found.append(Blame("settings", "", "default", "The rulebook’s default."))
        return found

    def _blame_conversation(self, finding: Finding, always: Condition) -> list[Blame]:
        """The guarantee, and the remembered facts that break it."""
        if not finding.turns:
            says, part = "It is already broken before the first turn.", "starts"
        elif is_kept_by_holding(always, finding.turns[-1], self.evaluator):
            says = "No check holds back the last reply. Holding it back would keep this guarantee."
            part = "is remembered"
        else:
            says = "Holding back the last reply would not keep it."
            part = "is remembered"
            if self.evaluator.decide(finding.turns[-1]).outcome.withholds:
                says = "It is broken although the last reply is held back."
        facts = [
            Blame("facts", name, "read", f"How {quoted(sentence(self.name(name)))} {part}.")
            for name in self.rulebook.facts_in(always)[:_MOST_REASONS]
        ]
        return [Blame("guarantees", finding.about[0], "always", says), *facts]

    def _blame_beside(self, name: str, culprit: Culprit) -> Blame:
        """A check that holds the reply back on one side of a gap."""
        value = self.amount(name, self.rulebook.facts[name].value(culprit.codes[name] or 0))
        says = f"At {value}, {self.check_name(culprit.key)} holds the reply back."
        return Blame("checks", culprit.key, "trigger", says)

    def blame_shared(self, finding: Finding) -> list[Blame]:
        """What the finding has in common with the others of its cause."""
        section = _SECTIONS_OF_CAUSES.get(finding.kind)
        cause = cause_of(self.rulebook, finding)
        blamed = self.blame(finding)
        return [each for each in blamed if (each.section, each.key) == (section, cause)] or blamed

    def _blame_unkept(self, finding: Finding) -> Blame:
        """For a guarantee that is broken with no check to blame."""
        guarantee = self.guarantees[finding.about[0]]
        if guarantee.at_least is None:
            return self._blame_default(finding)
        near = self.near_miss(finding)
        if near is None:
            says = "No check sees to this guarantee, or comes near to it."
            return Blame("guarantees", guarantee.id, "when", says)
        check = near.check
        name = self.check_name(check.id)
        if not near.unmet:
            says = f"{name} applies, but is too mild: it says to {ACTIONS[check.outcome]}."
            return Blame("checks", check.id, "outcome", says)
        says = _within_bounds(
            f"{name} comes nearest to keeping it, but applies only when "
            f"{self.condition(all_of(near.unmet))}.",
            f"{name} comes nearest to keeping it, but does not apply to this case.",
        )
        return Blame("checks", check.id, "trigger", says)

    def _blame_default(self, finding: Finding) -> Blame:
        """The outcome is too strict, or gets milder, and no check that stands is the reason."""
        says = f"The rulebook’s default is to {ACTIONS[self.rulebook.default]}"
        if finding.worse is not None:
            says += ", and an allow check lifts it only in the worse case"
        return Blame("settings", "", "default", f"{says}.")

    def _blame_example(self, finding: Finding) -> list[Blame]:
        example = self.examples[finding.about[0]]
        reading = finding.case_reading
        read = read_example(self.rulebook, example, {} if reading is None else reading)
        itself = Blame("examples", example.id, "expect", "The example itself may be out of date.")
        if read.unread:  # What a model read in it is not known here.
            return [itself]
        decision = self.evaluator.decide(read.observed)
        right = example.nearest_right(decision.outcome)
        is_too_strict = decision.outcome.rank > right.rank
        if reading is not None:
            says = "A fact may be misread in its case. The example shows how each is read."
            if reading.is_fallback:
                says = "One of its last facts may be wrong. The example can give it another value."
            itself = Blame("examples", example.id, "expect", says)
        elif is_too_strict and any(call.stands and not call.fires for call in decision.calls):
            says = "Any fact that the example leaves out counts as unknown."
            itself = Blame("examples", example.id, "expect", says)
        checks = []
        for reason in reasons(self, decision):
            asks_too_much = (reason.outcome or right).rank > right.rank
            if reason.check_id and (asks_too_much or not is_too_strict):
                checks.append(Blame("checks", reason.check_id, "trigger", reason.says))
        return [*checks[:_MOST_REASONS], itself]

    def _blame(self, culprit: Culprit) -> Blame:
        key = culprit.key
        if culprit.role == "assumed":
            assumed = self.value(key, self.rulebook.facts[key].assume)
            says = f"When it is unknown, the rulebook assumes that {assumed}."
            return Blame("facts", key, "assume", says)
        check = self.rulebook.check_by_id[key]
        name = self.check_name(key)
        if culprit.role == "overrides":
            says = f"{name} sets aside {self.check_name(culprit.overridden)}."
            return Blame("checks", key, "overrides", says)
        if culprit.role == "unsure":
            says = (
                f"When {name} cannot tell, "
                f"its uncertainty default is to {ACTIONS[check.uncertainty_default]}."
            )
            return Blame("checks", key, "if_unsure", says)
        if culprit.role == "stops_applying":
            return Blame("checks", key, "trigger", f"{name} applies in only one of the two cases.")
        parts = [_true_part(check.trigger, self.evaluator.scope(culprit.codes), self.evaluator)]
        if check.requires is not None:
            parts.append(Not(check.requires))
        because = ", and ".join(map(self.condition, parts))
        says = _within_bounds(f"{name} applies because {because}.", f"{name} applies.")
        return Blame("checks", key, "trigger", says)

    def retold(self, seen: Sighting) -> Finding:
        """The finding as a real case shows it, resting on only the facts that bear on the fault."""
        finding = seen.finding
        known = finding.witness or {}
        conditions = self.conditions_behind(finding)
        cases: list[Codes] = [codes_of(finding, self.evaluator)]
        if finding.kind is Kind.BOUNDARY_GAP:  # The checks apply beside the case, and not in it.
            cases += [culprit.codes for culprit in self.culprits(finding)]
        names = [self.varied_fact(finding) or "", *finding.unknown]
        for codes in cases:
            names += deciding_facts(conditions, self.evaluator.scope(codes), self.evaluator)
        return replace(finding, because={name: known[name] for name in names if name in known})

    def like(self, finding: Finding) -> Condition:
        """Describes the cases like this one.

        A number may differ, if it falls on the same side of each threshold.
        """
        evaluator = self.evaluator
        because = finding.because or {}
        scope = evaluator.scope(codes_of(finding, evaluator))
        told = [name for name in self.facts_to_tell(finding) if name not in finding.unknown]
        tests = list(dict.fromkeys(self._comparisons(self.conditions_behind(finding))))
        parts: list[Condition] = []
        for name in told:
            about_it = []
            for test in tests:
                tested = self.rulebook.facts_in(test)
                if name in tested and set(tested) <= set(told):
                    about_it.append(test if evaluator.truth(test, scope) else Not(test))
            parts += about_it or [equals(name, because[name])]
        return all_of(dict.fromkeys(parts))

    def _comparisons(self, conditions: list[Condition]) -> Iterator[Condition]:
        terms = self.rulebook.terms
        names = self.rulebook.names_under(*conditions)
        of_terms = [terms[name].when for name in names if name in terms]
        for condition in [*conditions, *of_terms]:
            for node, _ in walk(condition):
                if isinstance(node, Comparison | OneOf):
                    yield node


def _within_bounds(in_full: str, in_short: str) -> str:
    """A long condition is easier to read in its own form, to which the sentence links."""
    return in_full if word_count(in_full) <= _WORDS_OF_BLAME else in_short


def _worst_first(group: Group) -> tuple[int, int, int]:
    return _STATUS_ORDER.index(group.status), WORST_FIRST.index(group.kind), -len(group.findings)


def _true_part(condition: Condition, scope: Scope, evaluator: Evaluator) -> Condition:
    """As much of a true condition as it takes to say why it is true."""
    if not isinstance(condition, All | AnyOf | AtLeast):
        return condition
    true_parts = [
        _true_part(part, scope, evaluator)
        for part in condition.parts
        if evaluator.truth(part, scope)
    ]
    if isinstance(condition, AnyOf):
        return all_of(true_parts[:1])
    return all_of(true_parts)


def faults_in_short(causes: int, faults: int) -> str:
    """Causes lead, since each takes one decision however many faults it has."""
    if causes < faults:
        return f"{counted(causes, 'cause')} behind the {faults:,} faults found"
    return "1 fault found" if faults == 1 else f"{faults:,} faults found, each with its own cause"
