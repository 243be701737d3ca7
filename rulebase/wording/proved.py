"""What a proof showed to hold. Only what holds everywhere that it was asked is called proved."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from rulebase.english import counted, listed, some_of
from rulebase.findings import About, Finding, Kind, Status
from rulebase.wording.rules import Words

Held = Mapping[Kind, Sequence[About]]
_MOST_NAMED = 3
# Earlier releases stored lines such as "1 of 2 checks…" among what was proved.
_IN_PART = re.compile(r"[\d,]+ of [\d,]+ ")
_EVERY_LENGTH = (
    "This holds for conversations of every length. It leaves out those in which a fact is unknown, "
    "a turn is suspect, a remembered fact is supplied with the case, or a clinician releases a "
    "reply that was held back."
)


class _Theorem(NamedTuple):
    subject: str
    subjects: str
    one_holds: str
    all_hold: str


_HOLDING_CHECK = ("check that holds replies back", "checks that hold replies back")
_THEOREMS = {
    Kind.OVER_STRICT: _Theorem(
        *_HOLDING_CHECK,
        "spares all that you marked as safe",
        "spare all that you marked as safe",
    ),
    Kind.CONTRADICTION: _Theorem(
        "pair of an allow check and a check that holds replies back",
        "pairs of an allow check and a check that holds replies back",
        "never disagrees",
        "never disagree",
    ),
    Kind.AMBIGUITY: _Theorem(
        "check with several readings",
        "checks with several readings",
        "means the same in them all",
        "mean the same in them all",
    ),
    Kind.UNSAFE_DEFAULT: _Theorem(
        *_HOLDING_CHECK,
        "lets nothing slip through when facts are unknown",
        "let nothing slip through when facts are unknown",
    ),
    Kind.BOUNDARY_GAP: _Theorem(
        "number",
        "numbers",
        "has no single value that slips between two thresholds",
        "have no single value that slips between two thresholds",
    ),
    Kind.NEVER_APPLIES: _Theorem(
        "check", "checks", "can apply to some case", "can each apply to some case"
    ),
    Kind.REDUNDANT: _Theorem(
        "check",
        "checks",
        "makes a difference to some outcome",
        "each make a difference to some outcome",
    ),
    Kind.VACUOUS: _Theorem(
        "safe region or guarantee",
        "safe regions and guarantees",
        "covers a possible case",
        "each cover a possible case",
    ),
    Kind.EXAMPLE: _Theorem("example", "examples", "comes out as expected", "come out as expected"),
}
# With no safe region, all that is asked is whether an example's words leave a check no choice.
_OF_EXAMPLES_ALONE = _Theorem(
    *_HOLDING_CHECK,
    "is not bound, by the words alone, to hold back an example that should be allowed",
    "are not bound, by the words alone, to hold back an example that should be allowed",
)
_SKIPPING_CRITICAL_CHECKS = (Kind.OVER_STRICT, Kind.CONTRADICTION, Kind.REDUNDANT)
# What became of the questions that did not hold, for one and for several.
_OTHERWISE = {
    Status.FAILS: ("has a fault", "have faults"),
    Status.ADVICE: ("does not", "do not"),
    Status.UNDECIDED: ("is undecided", "are undecided"),
    Status.NOT_CHECKED: ("was not checked", "were not checked"),
}


def is_in_part(line: str) -> bool:
    """Whether a stored line of what was proved covers only some of what was asked."""
    return bool(_IN_PART.match(line))


class Proved:
    def __init__(self, words: Words, held: Held, findings: Iterable[Finding]) -> None:
        self._words = words
        self._held = held
        self._theorems = dict(_THEOREMS)
        if not words.rulebook.safe:
            self._theorems[Kind.OVER_STRICT] = _OF_EXAMPLES_ALONE
        self._unsettled = {kind: Counter[Status]() for kind in Kind}
        self._perhaps_empty = set()
        self._when_unsure = {}
        for finding in findings:
            if finding.about:
                self._unsettled[finding.kind][finding.status] += 1
            if finding.kind is Kind.VACUOUS and finding.safe_region is None:
                self._perhaps_empty.add(finding.about)
            if finding.kind is Kind.GUARANTEE_WHEN_UNSURE:
                self._when_unsure[finding.about] = finding.status

    def wholly(self) -> list[str]:
        """Guarantees come first."""
        lines = [
            self._guarantee(about)
            for about in self._held.get(Kind.GUARANTEE, ())
            if about not in self._perhaps_empty
        ]
        rulebook = self._words.rulebook
        if Kind.INCONSISTENT in self._held and (rulebook.exclusions or rulebook.impossible):
            lines.append(
                "The rulebook is consistent: "
                "its exclusions and impossible cases leave room for real ones."
            )
        elif Kind.INCONSISTENT in self._held:
            lines.append("The rulebook is consistent: it calls no case impossible.")
        for kind, theorem in self._theorems.items():
            if () in self._held.get(kind, ()):
                lines.append(f"The rulebook’s default {theorem.one_holds}.")
            count = self._count(kind)
            if count and not self._unsettled[kind]:
                if count == 1:
                    says = f"The one {theorem.subject} {theorem.one_holds}."
                else:
                    says = f"The {count:,} {theorem.subjects} {theorem.all_hold}."
                lines.append(says + self._left_out(kind))
        return lines

    def in_part(self) -> list[str]:
        """Each theorem that holds for some of its subjects, with what became of the others."""
        lines = []
        for kind, theorem in self._theorems.items():
            count = self._count(kind)
            others = self._unsettled[kind]
            if count and others:
                holds = theorem.one_holds if count == 1 else theorem.all_hold
                rest = listed(counted(n, *_OTHERWISE[status]) for status, n in others.items())
                lines.append(
                    f"Of {count + others.total():,} {theorem.subjects}, {count:,} {holds}, "
                    f"but {rest}.{self._left_out(kind)}"
                )
        return lines

    def not_asked(self) -> list[str]:
        """What the author has declared out of the prover's reach."""
        checks = self._words.rulebook.checks
        yielding = [self._words.check_name(check.id) for check in checks if check.yields]
        if not yielding:
            return []
        gives_way = "It gives way" if len(yielding) == 1 else "They give way"
        return [
            f"Not asked: whether {some_of(yielding, _MOST_NAMED, 'or')} allows a reply that "
            f"another check holds back. {gives_way}, so such a reply is held back."
        ]

    def _count(self, kind: Kind) -> int:
        return sum(1 for about in self._held.get(kind, ()) if about)

    def _guarantee(self, about: About) -> str:
        guarantee = next(each for each in self._words.rulebook.guarantees if (each.id,) == about)
        if guarantee.always is not None:
            extent = _EVERY_LENGTH
        elif about in self._held.get(Kind.GUARANTEE_WHEN_UNSURE, ()):
            extent = "This holds even when some facts are unknown."
        elif self._when_unsure.get(about) is Status.FAILS:
            extent = "This holds when every fact is known, but can fail when some are not."
        elif about in self._when_unsure:
            extent = "This holds when every fact is known; with some unknown, it is undecided."
        else:
            extent = "This holds when every fact is known."
        if guarantee.within is not None:
            extent += " Nothing is proved of cases outside that condition."
        return f"{self._words.guarantee(guarantee)} {extent}"

    def _left_out(self, kind: Kind) -> str:
        checks = self._words.rulebook.checks
        skipped = []
        if kind in _SKIPPING_CRITICAL_CHECKS and any(check.critical for check in checks):
            skipped.append("critical checks")
        if kind is Kind.CONTRADICTION and any(check.yields for check in checks):
            skipped.append("allow checks that give way")
        note = f" That leaves out {listed(skipped)}." if skipped else ""
        if kind is Kind.REDUNDANT and any(check.calls_clinician for check in checks):
            note += " A block that alone calls a clinician counts as a difference."
        return note
