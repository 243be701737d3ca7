"""A round's ratings and rulings as a file."""

from collections.abc import Iterator
from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404

from guardapp.archive.models import MISSING_TURN, Case
from guardapp.audit.actions import record
from guardapp.authoring.models import Rulebook
from guardapp.authoring.permissions import Permission
from guardapp.errors import RefusedError
from guardapp.pages.access import Request, page
from guardapp.pages.downloads import Cell, csv_download, file_download
from guardapp.pages.rating.rounds import visible_in
from guardapp.rating.blinding import is_still_rating
from guardapp.rating.models import Item, Round
from rulebase.formats.documents import write_json

Record = dict[str, Any]


def _record(item: Item) -> Record:
    ratings = [
        {
            "rater": rating.rater_name,
            "answers": rating.answers,
            "note": rating.note,
            "replaced": rating.replaced,
            "at": rating.created_at.isoformat(),
        }
        for rating in sorted(item.ratings.all(), key=lambda rating: rating.pk)
    ]
    rulings = [
        {
            "by": ruling.by.username,
            "labels": ruling.labels,
            "reason": ruling.reason,
            "at": ruling.created_at.isoformat(),
        }
        for ruling in sorted(item.rulings.all(), key=lambda ruling: ruling.pk)
    ]
    remarks = [
        {"by": remark.by.username, "text": remark.text, "at": remark.created_at.isoformat()}
        for remark in sorted(item.remarks.all(), key=lambda remark: remark.pk)
    ]
    return {
        "item": item.pk,
        "case": item.case.number if item.case else None,
        "id": item.case.external_id if item.case else item.external_id,
        **_turn_of(item.case),
        "state": item.state,
        "labels": item.labels,
        "ratings": ratings,
        "rulings": rulings,
        "discussion": remarks,
        "left": item.why_it_left,
    }


def _turn_of(case: Case | None) -> Record:
    """A turn was rated beside the turns before it, so its label holds only with them."""
    if case is None or (case.conversation is None and case.previous is None):
        return {}
    previous = None if case.previous is None or case.previous == MISSING_TURN else case.previous + 1
    return {"conversation": case.conversation, "previous_case": previous}


def _event(at: str, who: str, what: str, words: str = "") -> str:
    line = f"{at} {who}: {what}"
    return f"{line} ({words})" if words else line


def _history(each: Record, key: str) -> list[Cell]:
    """The cells for replaced ratings, rulings and the discussion.

    Each holds an event a line, oldest first.
    """
    replaced = [
        _event(rating["at"], rating["rater"], rating["answers"][key], rating["note"])
        for rating in each["ratings"]
        if rating["replaced"]
    ]
    rulings = [
        _event(
            ruling["at"],
            ruling["by"],
            ruling["labels"][key] if ruling["labels"] else "reopened",
            ruling["reason"],
        )
        for ruling in each["rulings"]
    ]
    remarks = [_event(remark["at"], remark["by"], remark["text"]) for remark in each["discussion"]]
    return ["\n".join(lines) for lines in (replaced, rulings, remarks)]


def _rows(round_: Round, records: list[Record]) -> Iterator[list[Cell]]:
    names = sorted({rating["rater"] for each in records for rating in each["ratings"]})
    has_turns = any("conversation" in each for each in records)
    turn_keys = ("conversation", "previous_case") if has_turns else ()
    yield [
        *("case", "id", "question", "state", "final", "reason"),
        *names,
        *(f"{name} note" for name in names),
        *("replaced ratings", "rulings", "discussion", "left the round"),
        *(key.replace("_", " ") for key in turn_keys),
    ]
    for each in records:
        by_name = {rating["rater"]: rating for rating in each["ratings"] if not rating["replaced"]}
        reason = each["rulings"][-1]["reason"] if each["rulings"] else ""
        notes = [by_name[name]["note"] if name in by_name else "" for name in names]
        for key in (question.key for question in round_.questions):
            yield [
                *(
                    each["case"] or "",
                    each["id"],
                    key,
                    each["state"],
                    each["labels"].get(key, ""),
                    reason,
                ),
                *(by_name[name]["answers"][key] if name in by_name else "" for name in names),
                *notes,
                *_history(each, key),
                each["left"],
                *(each.get(turn_key) or "" for turn_key in turn_keys),
            ]


@page(Permission.LEAD)
def export(request: Request, rulebook: Rulebook, round_id: int) -> HttpResponseBase:
    round_ = get_object_or_404(rulebook.rounds, pk=round_id)
    if is_still_rating(request.user, round_):
        raise RefusedError(
            "To keep your rating blind, you can download this round only once you have finished it."
        )
    items = visible_in(request.user, round_).prefetch_related(
        "ratings", "rulings__by", "remarks__by", "case__source"
    )
    records = [_record(item) for item in items]
    record(request.user, "ratings.exported", rulebook.pk, round=round_.pk, items=len(records))
    if request.GET.get("format") == "jsonl":
        return file_download(
            "ratings.jsonl",
            "".join(f"{write_json(each)}\n" for each in records),
            "application/jsonl",
        )
    return csv_download("ratings", _rows(round_, records))
