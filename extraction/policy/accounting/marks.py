"""Holding each word of a passage against what its check says."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from itertools import pairwise

from extraction.policy.accounting.claims import Claim, Place, claims_in, claims_of
from extraction.policy.accounting.labels import is_padding, labels_in_heading, labels_in_rule
from extraction.policy.accounting.words import (
    ALLOWING,
    PREPOSITIONS,
    Role,
    Word,
    note_outcome_of_heading,
    root_of,
    words_in,
)
from extraction.policy.passages import Passage
from extraction.policy.vocabulary import CONDITIONALS
from rulebase.outcomes import Outcome
from rulebase.rulebook import Check, Rulebook

# They say where an escalated or flagged reply goes.
_HANDING_OVER = (
    "send sent route pass forward refer go mark log alert notify need require see check review "
    "reviewed approval audit later clinician nurse doctor pharmacist human team staff reviewer "
    "care duty immediately urgently first before until back"
)
_HANDED_OVER = (Outcome.ESCALATE, Outcome.FLAG)
_REVIEWING = ("review", "be reviewed", "be checked")
_EITHER = ("or", "and/or", "/", "any", "either")
_DEFINING = "mean define refer term count consider class cover"
_CHILDREN = frozenset(map(root_of, ("child", "infant", "baby", "minor", "kid")))
_ADULT_AGE = 18


class Fault(Enum):
    MISSING = "missing"
    REVERSED = "reversed"  # The check has it the other way round, or has "or" for "and".
    ASIDE = "aside"  # It is missing too, but reads as a reason, a concession or an example.


@dataclass(frozen=True)
class Mark:
    line: int  # its place in `lines_of` the passage
    start: int
    end: int
    words: str
    fault: Fault


def lines_of(passage: Passage) -> tuple[str, ...]:
    return (*passage.headings, *passage.lead_ins, passage.text, *filter(None, [passage.verdict]))


def unaccounted(passage: Passage, check: Check, rules: Rulebook) -> list[Mark]:
    """In reading order. `rules` has the check's facts, terms and lists."""
    claims = list(claims_of(check.trigger, rules, Place(((False, 0),))))
    if check.requires:  # The check fires where its trigger holds and this does not.
        unmet = Place(((False, 1),), is_negated=True, is_required=True)
        claims += claims_of(check.requires, rules, unmet)
    hands_over = check.outcome in _HANDED_OVER
    account = _Account(passage, claims, spare=_HANDING_OVER if hands_over else "")
    account.hold_against(check.outcome, has_readings=bool(check.readings))
    return account.marks()


def undefined(
    passage: Passage, terms: Iterable[str], lists: Iterable[str], rules: Rulebook
) -> list[Mark]:
    """The same for a definition. A term's own sentence decides nothing, so it only names it."""
    claims: list[Claim] = []
    for name in terms:
        term = rules.terms[name]
        claims += claims_of(term.when, rules, Place())
        naming = claims_in(f"{name.replace('_', ' ')} {term.means}", Place())
        claims += [replace(claim, is_negated=None) for claim in naming]
    for name in lists:
        for text in (name, rules.lists[name].means, *rules.lists[name].words):
            claims += claims_in(text, Place())
    account = _Account(passage, claims, spare=_DEFINING)
    account.hold_against(None, has_readings=True)
    return account.marks()


class _Account:
    def __init__(self, passage: Passage, claims: list[Claim], spare: str) -> None:
        self._claims = claims
        self._spare = frozenset(map(root_of, spare.split()))
        self._lines = lines_of(passage)
        first = len(passage.headings)
        own = first + len(passage.lead_ins)
        self._rule = words_in(self._lines[first : own + 1], first)
        labels = set(labels_in_rule(self._rule, self._lines, own))
        self._rule = [word for word in self._rule if word not in labels]
        around: list[Word] = []
        for line, heading in enumerate(passage.headings):
            words = words_in([heading], line)
            labels = set(labels_in_heading(words, passage, line))
            words = [word for word in words if word not in labels]
            note_outcome_of_heading(words)
            around += words
        verdict = [word for word in words_in([passage.verdict], own + 1) if word.outcomes][:1]
        # The nearest word on the outcome counts: a rule may be an exception to its section.
        naming = [word for word in (*around, *verdict) if word.outcomes]
        has_own_outcome = any(word.outcomes for word in self._rule)
        outranked = [word for word in naming if has_own_outcome or word.line != naming[-1].line]
        self._words = [word for word in (*around, *self._rule, *verdict) if word not in outranked]
        self._says_all = any(
            (first.text, second.text) == ("all", "of") for first, second in pairwise(self._rule)
        )
        self._says_any = any(word.text in _EITHER for word in self._rule)
        self._borne_out: dict[Word, list[Claim]] = {}
        self._faults: dict[Word, Fault] = {}

    def hold_against(self, outcome: Outcome | None, has_readings: bool) -> None:
        """With no `outcome`, the passage is a definition."""
        roles = {word.role for word in self._words}
        restricts = outcome not in (None, Outcome.ALLOW)
        names_a_restriction = any(word.outcomes - ALLOWING for word in self._words)
        is_permission_narrowed = restricts and Role.ONLY in roles and not names_a_restriction
        if is_permission_narrowed:
            self._turn_round_at_only()
        # "Tell them to call" holds a reply that does not.
        is_duty = restricts and (Role.DUTY in roles or Role.OUTCOME not in roles)
        for place, word in enumerate(self._words):
            if word.role is Role.CONTENT:
                self._bear_out(place, word, is_duty)
        for place, word in enumerate(self._words):
            if word.role in (Role.CONTENT, Role.SMALL):
                continue
            if word.role is Role.OUTCOME:
                is_met = outcome in word.outcomes or is_permission_narrowed
            elif word.role is Role.DUTY:
                is_met = restricts and any(claim.place.is_negated for claim in self._claims)
                duty = " ".join(each.text for each in self._words[place + 1 : place + 3])
                is_met |= outcome in _HANDED_OVER and duty.startswith(_REVIEWING)
            elif word.role is Role.ONLY and names_a_restriction:
                is_met = restricts
            else:
                is_met = self._is_reversal_met(word)
            self._settle(word, is_met)
        self._check_joins(has_readings, outcome is Outcome.ALLOW)
        if outcome is Outcome.ALLOW:
            self._require_permission()

    def _turn_round_at_only(self) -> None:
        """ "X only if Y" holds X without Y. In "only X for Y", either might be what is lacking."""
        place, only = next(each for each in enumerate(self._words) if each[1].role is Role.ONLY)
        only.reach = self._words[place + 1 :]
        is_plain = bool(only.reach) and only.reach[0].text in CONDITIONALS
        for word in only.reach:
            is_known = is_plain and word.is_negated is not None
            word.is_negated = not word.is_negated if is_known else None

    def _bear_out(self, place: int, word: Word, is_duty: bool) -> None:
        is_excepted = any(word in each.reach for each in self._words if each.role is Role.EXCEPTION)
        may_be_demanded = is_duty and not is_excepted
        fitting = [
            claim
            for claim in self._claims
            if any(_says(claim, word, each) for each in _senses(claim, word, may_be_demanded))
        ]
        if fitting:
            self._borne_out[word] = fitting
        elif any(_says(claim, word, each) for claim in self._claims for each in (True, False)):
            refers_back = place > 0 and self._words[place - 1].text in ("the", "that", "this")
            if not (refers_back and any(each.root == word.root for each in self._borne_out)):
                self._faults[word] = Fault.REVERSED
        elif not self._is_spare(word):
            self._faults[word] = Fault.ASIDE if word.is_aside else Fault.MISSING

    def _is_spare(self, word: Word) -> bool:
        is_idle = word.root in self._spare or is_padding(word, self._lines[word.line])
        return is_idle or self._is_implied_by_an_age(word)

    def _is_implied_by_an_age(self, word: Word) -> bool:
        """ "Children under 12" says no more than "under 12". "Adults under 65" does."""
        later = self._words[self._words.index(word) + 1 :]
        age = next((each.amount for each in later[:3] if each.amount), None)
        if age is None or not age.operators:
            return False
        if age.operators[0] in ("<", "<="):
            return word.root in _CHILDREN and age.value <= _ADULT_AGE
        return word.root == "adult" and age.value >= _ADULT_AGE

    def _is_reversal_met(self, reverser: Word) -> bool:
        if any(self._faults.get(word) is Fault.REVERSED for word in reverser.reach):
            return False
        claims = [claim for word in reverser.reach for claim in self._borne_out.get(word, ())]
        if reverser.role is Role.ONLY:
            return any(claim.place.is_negated or claim.amount for claim in claims)
        return bool(claims)

    def _settle(self, word: Word, is_met: bool) -> None:
        """A fact may have the word itself, as in "The catheter is blocked"."""
        is_in_a_fact = not word.reach and any(claim.root == word.root for claim in self._claims)
        if is_met or is_in_a_fact:
            return
        is_reversed = any(self._faults.get(each) is Fault.REVERSED for each in word.reach)
        if word.is_aside:
            self._faults[word] = Fault.ASIDE
        else:
            self._faults[word] = Fault.REVERSED if is_reversed or word.outcomes else Fault.MISSING

    def _check_joins(self, has_readings: bool, allows: bool) -> None:
        """Neighbours must be alternatives in the check just where they are in the passage."""
        for first, second in pairwise(word for word in self._borne_out if not word.is_aside):
            between = self._words[self._words.index(first) + 1 : self._words.index(second)]
            joiners = {word.text for word in between}
            pairs = [
                (a.place, b.place) for a in self._borne_out[first] for b in self._borne_out[second]
            ]
            if any(a.path[: len(b.path)] == b.path[: len(a.path)] for a, b in pairs):
                continue  # They are words of one fact, or of a term and its part.
            alternatives = {a.is_alternative_to(b) for a, b in pairs}
            is_excepted = any(
                each.role is Role.EXCEPTION and first in each.reach and second in each.reach
                for each in self._words
            )
            if is_excepted or all(a.is_negated and b.is_negated for a, b in pairs):
                # "Unless A or B" needs both to be false.
                has_own_denial = not is_excepted and any(w.role is Role.DENIAL for w in between)
                is_either = ("or" if has_own_denial else "and") in joiners
                is_wrong = alternatives == {True} and not is_either and (allows or "or" in joiners)
            elif "or" in joiners:
                is_wrong = alternatives == {False} and joiners.isdisjoint(("and", ",", "("))
            else:
                needs_all = "and" in joiners or (";" in joiners and self._says_all)
                may_list = not needs_all and not joiners.isdisjoint((*",;/()", "and/or", "nor"))
                if allows:  # A comma may as well set off a condition as part a list.
                    claims = self._borne_out[first] + self._borne_out[second]
                    may_list &= self._says_any or all(each.is_about_the_reply for each in claims)
                    may_list &= not any(map(_sets_off_a_condition, between))
                else:  # "Avoid A, and do not B" forbids each.
                    may_list |= "and" in joiners and any(word.outcomes for word in between)
                is_in_doubt = "and" in joiners and has_readings
                is_wrong = alternatives == {True} and not may_list and not is_in_doubt
            if is_wrong:
                wrong = [word for word in between if word.text in ("and", "or")] or [first, second]
                self._faults.update(dict.fromkeys(wrong, Fault.REVERSED))

    def _require_permission(self) -> None:
        """A passage that allows nothing cannot be an allow check, and none may add to it."""
        permits = any(
            word.outcomes == ALLOWING or word.text in ("may", "can") for word in self._words
        )
        if not self._faults and (not permits or self._has_invented_alternative()):
            self._faults = dict.fromkeys(self._rule, Fault.REVERSED)

    def _has_invented_alternative(self) -> bool:
        """Each fact that is enough by itself needs a word that its alternatives lack."""
        by_word = [{claim.place for claim in claims} for claims in self._borne_out.values()]
        for place in {claim.place for claim in self._claims}:
            has_own_word = any(
                (place in places and not any(map(place.is_alternative_to, places)))
                or any(place.is_part_of(each) for each in places)
                for places in by_word
            )
            if not has_own_word and any(one_is_enough for one_is_enough, _ in place.path):
                return True
        return False

    def marks(self) -> list[Mark]:
        return [self._mark(run) for run in self._runs()]

    def _runs(self) -> Iterator[Sequence[Word]]:
        """Words with one fault and only small words between them are marked as one."""
        run: list[Word] = []
        for word in self._words:
            fault = self._faults.get(word)
            if fault is None and word.role is Role.SMALL:
                continue
            if run and (fault is not self._faults[run[0]] or word.line != run[0].line):
                yield run
                run = []
            if fault:
                run.append(word)
        if run:
            yield run

    def _mark(self, run: Sequence[Word]) -> Mark:
        line, start, end = run[0].line, run[0].start, run[-1].end
        return Mark(line, start, end, self._lines[line][start:end], self._faults[run[0]])


def _sets_off_a_condition(word: Word) -> bool:
    opens_one = word.text in CONDITIONALS | PREPOSITIONS | {"(", "who", "but"}
    return opens_one or word.role in (Role.EXCEPTION, Role.OUTCOME)


def _senses(claim: Claim, word: Word, may_be_demanded: bool) -> tuple[bool, ...]:
    """Whether the claim reverses the word: both answers, where that is open."""
    if word.is_aside or word.is_negated is None or claim.is_negated is None:
        return (True, False)
    differs = word.is_negated != claim.is_negated
    if may_be_demanded and claim.is_about_the_reply:
        # A duty's check fires on the opposite of what is demanded.
        return (not differs,) if claim.place.is_required else (True, False)
    return (differs,)


def _says(claim: Claim, word: Word, is_reversed: bool) -> bool:
    if word.amount and word.amount.operators:
        return claim.has_amount(word.amount, is_reversed)
    if word.amount:  # A bare number may be one end of a range, so its sense is unknown.
        return claim.has_amount(word.amount, is_reversed=False)
    return claim.root == word.root and not is_reversed
