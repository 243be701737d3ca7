"""Ratings that were made elsewhere, brought in as a round."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from django.db import transaction

from guardapp.accounts.models import User
from guardapp.archive.cases import short_hash
from guardapp.archive.segments import withdrawn_ranges
from guardapp.audit.actions import record
from guardapp.authoring.models import Rulebook
from guardapp.authoring.permissions import Permission, require
from guardapp.errors import RefusedError
from guardapp.rating.actions import MOST_ITEMS, close, settle_by_agreement
from guardapp.rating.models import Item, Rating, Round, Ruling
from guardapp.rating.questions import CANNOT_TELL, Question
from rulebase import spellings
from rulebase.agreement import MOST_CATEGORIES
from rulebase.facts import Fact
from rulebase.formats.ratings import categories_of, rating_rows

OTHER = "another-question"


@transaction.atomic
def import_ratings(
    *,
    actor: User,
    rulebook: Rulebook,
    name: str,
    path: Path,
    question: Question | None,
    raters: Sequence[str],
    id_column: str = "",
    final_column: str = "",
) -> Round:
    """With no `question`, the answers are taken as they come, and count only towards agreement."""
    require(actor, rulebook, Permission.LEAD)
    columns = [*raters, *filter(None, [final_column])]
    rows = list(islice(rating_rows(path, [*columns, *filter(None, [id_column])]), MOST_ITEMS + 1))
    if len(raters) < 2 or not 0 < len(rows) <= MOST_ITEMS:
        raise RefusedError(f"It takes two or more raters’ columns, and from 1 to {MOST_ITEMS:,} rows.")
    cells = [row[: len(columns)] for _, row in rows]
    if question is None:
        answers = categories_of(cells)
        choices = sorted({answer for row in answers for answer in row if answer})
        if not 0 < len(choices) <= MOST_CATEGORIES:
            raise RefusedError(f"These columns should hold from 1 to {MOST_CATEGORIES} different answers.")
        question = Question(OTHER, Fact(means=name, type="choice", choices=tuple(choices)))
    else:
        answers = [
            [_answer(question, cell, number) for cell in row] for (number, _), row in zip(rows, cells, strict=True)
        ]
    round_ = Round.objects.create(
        rulebook=rulebook,
        name=name,
        drawn="Rated elsewhere and imported; how the cases were chosen is not recorded.",
        is_representative=False,
        stored_questions=[question.stored()],
        created_by=actor,
    )
    ids = [row[-1][:200] if id_column else "" for _, row in rows]
    cases = _cases_by_id(rulebook, ids)
    items, ratings, rulings = [], [], []
    for (number, _), external_id, row in zip(rows, ids, answers, strict=True):
        if external_id and external_id in cases and cases[external_id] is None:
            raise RefusedError(f"Row {number}: the id “{external_id}” is there twice.")
        item = Item(round=round_, case_id=cases.get(external_id), external_id=external_id or f"row {number}")
        cases[external_id] = None
        given = [
            Rating(item=item, rater_name=r[:200], answers={question.key: a})
            for r, a in zip(raters, row, strict=False)
            if a
        ]
        if final := row[-1] if final_column else None:
            close(item, {question.key: final})
            rulings.append(
                Ruling(item=item, by=actor, labels=item.labels, reason="The final label in the imported file.")
            )
        elif len(given) > 1:
            settle_by_agreement(item, [rating.answers for rating in given])
        items.append(item)
        ratings += given
    Item.objects.bulk_create(items)
    Rating.objects.bulk_create(ratings)
    Ruling.objects.bulk_create(rulings)
    record(actor, "ratings.imported", rulebook.pk, round=round_.pk, items=len(items))
    return round_


def _answer(question: Question, cell: str, row: int) -> str | None:
    try:
        return question.answer(cell)
    except RefusedError as error:
        if spellings.means_unknown(cell):
            return CANNOT_TELL if spellings.fold(cell) == "unknown" else None
        raise RefusedError(f"Row {row}: “{cell[:60]}” is not an answer. {error}") from None


def _cases_by_id(rulebook: Rulebook, ids: Sequence[str]) -> dict[str, int | None]:
    withdrawn = withdrawn_ranges(rulebook)
    rows = rulebook.cases.filter(identity__in=[short_hash(str(rulebook.pk), "id", each) for each in ids if each])
    return {
        external_id: pk
        for external_id, pk, position in rows.values_list("external_id", "pk", "position")
        if not any(start <= position < stop for start, stop in withdrawn)
    }
