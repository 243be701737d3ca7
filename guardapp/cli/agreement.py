"""`guardapp agreement`."""

from argparse import Namespace
from collections.abc import Mapping, Sequence

from guardapp.cli.files import rereadable
from guardapp.cli.opening import blaming
from rulebase.agreement import Agreement, agreement
from rulebase.errors import InputError
from rulebase.formats.documents import write_json
from rulebase.formats.rating_answers import PYTHONS_GAP, blanks_note, spelling_of_each
from rulebase.formats.rating_table import Wanted
from rulebase.formats.ratings import names_in, read_ratings
from rulebase.wording.agreement import NAMES, figure, meaning


def run(arguments: Namespace) -> None:
    wanted = _wanted(arguments)
    order = names_in(arguments.order or "")
    with blaming(arguments.ratings), rereadable(arguments.ratings) as path:
        ratings = read_ratings(path, wanted)
        cells = [cell for item in ratings.items for cell in item.cells]
        spelling = spelling_of_each(cells, declared=order)
        answers = ([spelling.get(cell) for cell in item.cells] for item in ratings.items)
        ordered = list(dict.fromkeys(spelling[answer] for answer in order))
        result = agreement(answers, ordered, ordinal=True)
    if order and not len(order) == len(ordered) == len(result.categories):
        raise InputError(f"--order: list each answer once; they are {', '.join(result.categories)}")
    notes = [*ratings.notes, *_notes_on_answers(cells, spelling, order)]
    if arguments.json:
        _print_json(result, ratings.raters, notes)
    else:
        _print_for_people(result, ratings.raters, notes)


def _wanted(arguments: Namespace) -> Wanted:
    raters = names_in(arguments.raters or "")
    if arguments.raters is not None and len(raters) < 2:
        raise InputError("--raters: name two or more columns, separated by commas")
    columns = {"item": "", "rater": "", "answer": ""}
    for pair in arguments.map:
        name, _, heading = pair.partition("=")
        if name not in columns or not heading:
            raise InputError(f"--map {pair}: write item=COLUMN, rater=COLUMN or answer=COLUMN")
        columns[name] = heading
    return Wanted(
        raters, columns["item"], columns["rater"], columns["answer"], question=arguments.question
    )


def _notes_on_answers(
    cells: Sequence[str], spelling: Mapping[str, str], order: Sequence[str]
) -> list[str]:
    notes = blanks_note(cell for cell in cells if cell not in spelling)
    if notes:
        notes.append("To count one of those as an answer, list it in --order.")
    if PYTHONS_GAP in spelling and not order:
        notes.append(
            f"“{PYTHONS_GAP}” was counted as an answer. If it marks a gap, empty those cells."
        )
    if 0 < len(order) < 3:
        notes.append("--order changes no figure with fewer than three answers.")
    return notes


def _print_json(result: Agreement, raters: Sequence[str], notes: Sequence[str]) -> None:
    report = {
        "items": result.items,
        **{name: estimate.value for name, estimate in result.estimates.items()},
        "intervals": {name: estimate.interval for name, estimate in result.estimates.items()},
        "categories": result.categories,
        "confusion": result.confusion,
        "says": meaning(result),
        "raters": raters,
        "notes": notes,
    }
    print(write_json(report))


def _print_for_people(result: Agreement, raters: Sequence[str], notes: Sequence[str]) -> None:
    print(f"{result.items:,} items. {meaning(result)}")
    for name in result.estimates:
        print("  {:<18} {} ({})".format(NAMES[name], *figure(result, name)))
    if result.items:
        _print_table(result, raters)
    for note in notes:
        print(note)


def _print_table(result: Agreement, raters: Sequence[str]) -> None:
    if len(raters) == 2:
        print(f"Rows are the answers of {raters[0]}, and columns those of {raters[1]}:")
    else:
        print(f"Every pair of ratings, with the earlier of {', '.join(raters)} as the row:")
    margin = max(map(len, result.categories))
    widths = [max(len(category), 6) for category in result.categories]
    rows = [("", result.categories), *zip(result.categories, result.confusion, strict=True)]
    for label, row in rows:
        cells = (f"{cell:>{width}}" for cell, width in zip(row, widths, strict=True))
        print(f"  {label:<{margin}} {' '.join(cells)}")
