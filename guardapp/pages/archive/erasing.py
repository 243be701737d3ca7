"""Erasing the text of a case or a conversation, and saying what that did and did not reach."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from guardapp.archive import actions
from guardapp.archive.erasure import Receipt
from guardapp.authoring.models import Rulebook
from guardapp.authoring.permissions import Permission
from guardapp.pages.access import Request, action
from rulebase.english import counted, listed

_MOST_NAMED = 10


@action(Permission.ADMINISTER)
def erase(request: Request, rulebook: Rulebook, number: int) -> HttpResponse:
    case = get_object_or_404(rulebook.cases, position=number - 1)
    if request.POST.get("whole_conversation"):
        receipt = actions.erase_conversation(actor=request.user, case=case)
    else:
        receipt = actions.erase_case(actor=request.user, case=case)
    messages.success(request, " ".join(_what_went(receipt)))
    for warning in _what_is_left(receipt, rulebook):
        messages.error(request, warning)
    return redirect("case", rulebook.pk, number)


def _cases(numbers: Sequence[int]) -> str:
    if len(numbers) == 1:
        return f"case {numbers[0]}"
    named = [str(number) for number in numbers[:_MOST_NAMED]]
    if len(numbers) > _MOST_NAMED:
        named.append(f"{len(numbers) - _MOST_NAMED:,} more")
    return f"cases {listed(named)}"


def _what_went(receipt: Receipt) -> Iterator[str]:
    text = "The text" if receipt.turns == 1 else f"The text of all {receipt.turns} turns"
    yield f"{text} was already erased." if receipt.was_already_erased else f"{text} is erased."
    yield "Its facts, and every signed figure, remain."
    copies = []
    if receipt.copies:
        copies.append(_cases(receipt.copies))
    if receipt.bad_rows:
        copies.append(f"{counted(receipt.bad_rows, 'row')} that could not be imported")
    if copies:
        yield f"It was also erased from {listed(copies)}."
    if receipt.questions:
        yield (
            f"Its reply was also erased from the start of {_cases(receipt.questions)}. "
            "The conversation’s other turns keep their own words."
        )
    for source in receipt.uploads:
        yield (
            f"The unfinished import of {source.file_name} may have held it, "
            "so it is withdrawn and its file deleted."
        )
    if receipt.uploads:
        yield "A file can be uploaded again: the erased text will be left out."
    yield "The case’s id and short cells stay, and backups are not changed."


def _what_is_left(receipt: Receipt, rulebook: Rulebook) -> Iterator[str]:
    by_rulebook = defaultdict(list)
    for pk, number in receipt.alike:
        by_rulebook[pk].append(number)
    for other in Rulebook.objects.filter(pk__in=by_rulebook).order_by("pk"):
        place = _cases(by_rulebook[other.pk])
        if other != rulebook:
            place += f" of the rulebook “{other.name}”"
        yield f"Not erased: {place}, with the same words or id. Erase any that is this patient’s."
    if receipt.log_is_in_use:
        yield (
            "The database is busy, so its log file holds the text until that ends. "
            "It is then emptied."
        )
