"""Labels follow their case.

An item on a withdrawn case moves to the same exchange in an import that is in use.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from guardapp.archive.marks import erased_text_of
from guardapp.archive.models import Case, ErasedText, ImportState
from guardapp.authoring.models import Rulebook
from guardapp.rating.models import Item

_BATCH = 2_000
Pair = tuple[Case, Case]  # a withdrawn case, and the one that succeeds it


@transaction.atomic
def follow_cases(rulebook: Rulebook, moved: Sequence[Sequence[int]] = (), **_: Any) -> None:
    """`moved` has a corrected mapping's runs of [earlier position, new position, count]."""
    stranded = Item.objects.filter(
        round__rulebook=rulebook, case__source__state=ImportState.WITHDRAWN
    )
    positions = {}
    for earlier, later in successors_of(rulebook, stranded.values_list("case", flat=True), moved):
        rounds_that_have_it = Item.objects.filter(case=later).values("round")
        moving = Item.objects.filter(case=earlier).exclude(round__in=rounds_that_have_it)
        moving.update(case=later)
        positions[earlier.position] = later.position
    # A reader must never be scored on a case that it learned from, wherever that case now is.
    for calibration in rulebook.calibrations.all():
        if learned := {positions[each] for each in calibration.positions if each in positions}:
            calibration.positions = sorted({*calibration.positions, *learned})
            calibration.save(update_fields=["positions"])


def successors_of(
    rulebook: Rulebook, withdrawn: Iterable[int], moved: Sequence[Sequence[int]]
) -> Iterator[Pair]:
    """For each of these ids of withdrawn cases, the same exchange in use, if there is one."""
    ids = sorted(set(withdrawn))
    in_use = rulebook.cases.filter(Q(source=None) | Q(source__state=ImportState.DONE))
    for start in range(0, len(ids), _BATCH):
        cases = list(Case.objects.filter(pk__in=ids[start : start + _BATCH]))
        successors = dict(_by_move(cases, in_use, moved))
        successors |= _by_identity([case for case in cases if case not in successors], in_use)
        successors |= _by_words([case for case in cases if case not in successors], in_use)
        yield from successors.items()


def _by_move(
    cases: Sequence[Case], in_use: QuerySet[Case], moved: Sequence[Sequence[int]]
) -> Iterator[Pair]:
    by_new_position = {}
    for case in cases:
        for earlier, later, count in moved:
            if earlier <= case.position < earlier + count:
                by_new_position[later + case.position - earlier] = case
    for successor in in_use.filter(position__in=by_new_position):
        yield by_new_position[successor.position], successor


def _by_identity(cases: Sequence[Case], in_use: QuerySet[Case]) -> Iterator[Pair]:
    """Identical rows with no id share an identity, so they are paired in their files' order."""
    identities = {case.identity for case in cases}
    successors = defaultdict(list)
    for case in in_use.filter(identity__in=identities).order_by("position"):
        successors[case.identity].append(case)
    siblings: dict[tuple[str, int | None], list[int]] = defaultdict(list)
    every = Case.objects.filter(identity__in=list(successors)).order_by("position")
    for identity, source, pk in every.values_list("identity", "source", "pk"):
        siblings[identity, source].append(pk)
    for case in cases:
        if case.identity not in successors:
            continue
        place = siblings[case.identity, case.source_id].index(case.pk)
        candidates = successors[case.identity]
        if place < len(candidates) and _is_same_exchange(case, candidates[place]):
            yield case, candidates[place]


def _by_words(cases: Sequence[Case], in_use: QuerySet[Case]) -> Iterator[Pair]:
    """Another mapping can change an identity. A label moves only where one case alone fits."""
    texts = {text for case in cases for text in _spoken(case)}
    by_text = defaultdict(list)
    for other in (
        in_use.filter(Q(message__in=texts) | Q(reply__in=texts)).exclude(source=None).iterator()
    ):
        for text in _spoken(other):
            by_text[text].append(other)
    for case in cases:
        candidates = {other for text in _spoken(case) for other in by_text[text]}
        fitting = [
            other
            for other in candidates
            if _is_same_exchange(case, other) and _details_agree(case, other)
        ]
        if len(fitting) == 1:
            yield case, fitting[0]


def _spoken(case: Case) -> set[str]:
    return {case.message, case.reply} - {""}


def _is_same_exchange(earlier: Case, later: Case) -> bool:
    """An id alone is not enough: the file may have a new, unjudged reply under it."""
    if earlier.digest == later.digest:
        return True
    if earlier.erased_at or later.erased_at:
        before = _marks_of(earlier)
        after = _marks_of(later)
        return bool(before.message) and (before.message, before.reply) == (
            after.message,
            after.reply,
        )
    if not _spoken(earlier):
        return _spoken(later) <= set(earlier.columns.values()) and _details_agree(earlier, later)
    was_there = _spoken(later) <= {*_spoken(earlier), *earlier.columns.values()}
    return was_there and _spoken(earlier) <= {*_spoken(later), *later.columns.values()}


def _marks_of(case: Case) -> ErasedText:
    return ErasedText.objects.filter(case=case).first() or erased_text_of(case, was_requested=False)


def _details_agree(earlier: Case, later: Case) -> bool:
    """The same words are another case if the age, id, conversation or date differs."""
    ids = {
        later.external_id,
        *later.columns.values(),
    }  # Another column may have been chosen as the id.
    if earlier.external_id and later.external_id and earlier.external_id not in ids:
        return False
    conversations = {later.conversation, *later.columns.values()}
    if earlier.conversation and later.conversation and earlier.conversation not in conversations:
        return False
    if (
        earlier.occurred_at
        and later.occurred_at
        and not _may_be_one_date(earlier.occurred_at, later.occurred_at)
    ):
        return False
    return all(
        later.columns.get(heading, cell) == cell for heading, cell in earlier.columns.items()
    )


def _may_be_one_date(first: datetime, second: datetime) -> bool:
    """One of the imports may have put the day and the month the wrong way round."""
    has_same_numbers = {first.day, first.month} == {second.day, second.month}
    return has_same_numbers and (first.year, first.time()) == (second.year, second.time())
