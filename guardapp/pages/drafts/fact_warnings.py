"""What an author should know before saving a fact."""

from collections.abc import Iterator

from extraction.facts.observing import heading_for
from guardapp.authoring.models import Rulebook
from guardapp.pages.teaching.on_form import teaching_warnings
from rulebase import exact
from rulebase.english import counted
from rulebase.facts import FAULTY, Fact

_CASES_LOOKED_AT = 500


def fact_warnings(rulebook: Rulebook, name: str, fact: Fact, was: Fact | None) -> Iterator[str]:
    is_whole_number = fact.kind.is_quantity and not fact.decimals
    if is_whole_number and fact.memory is None and fact.min is not None and fact.max is not None:
        middle = exact.plain((fact.min + fact.max) // 2)
        yield (
            f"With no decimal places, a value such as {middle}.2 is faulty: "
            "it is never rounded, and its reply is "
            "held back. Set “Decimal places” if such values can occur."
        )
    for former, choice in fact.formerly.items():
        if was and former in was.choices:
            yield (
                f"“{former}” is renamed “{choice}” wherever it is used. "
                f"A case that says “{former}” still counts."
            )
    if warning := unfit_cells_warning(rulebook, name, fact):
        yield warning
    yield from teaching_warnings(rulebook, name, fact, was)


def unfit_cells_warning(rulebook: Rulebook, name: str, fact: Fact) -> str:
    """Gives a count and no value, since a value would be a case's content."""
    newest_first = rulebook.cases.order_by("-position").values_list("columns", flat=True)
    cells = []
    for columns in newest_first[:_CASES_LOOKED_AT]:
        if heading := heading_for(name, fact, columns):
            cells.append(columns[heading])
    unfit = sum(fact.observe(cell) is FAULTY for cell in cells)
    if not unfit:
        return ""
    if fact.kind.is_quantity:
        remedy = "its range and decimal places"
    else:
        remedy = "the answers that it can take"
    return (
        f"This fact cannot take the value in {unfit:,} of "
        f"the newest {counted(len(cells), 'archived case')} "
        f"that supply it. Such a case is suspect, and its reply is held back. Check {remedy}."
    )
