"""Files of ratings: a row for each item, and a column for each rater."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rulebase import exact, spellings
from rulebase.errors import InputError
from rulebase.formats.cases import BadRow, CaseFile


def rating_rows(path: Path, columns: Sequence[str]) -> Iterator[tuple[int, list[str]]]:
    """Each row's number, and its cells in the named columns."""
    keys = list(map(spellings.name_key, columns))
    if len(set(keys)) < len(keys):
        raise InputError("a column is named twice")
    seen: dict[str, str] = {}
    for row in CaseFile(path, columns).rows():
        if isinstance(row, BadRow):
            raise InputError(f"row {row.number}: {row.cause}")
        cells = {spellings.name_key(heading): cell.strip() for heading, cell in row.cells.items()}
        seen |= dict(zip(cells, row.cells, strict=False))
        yield row.number, [cells.get(key, "") for key in keys]
    if absent := [column for column, key in zip(columns, keys, strict=True) if seen and key not in seen]:
        raise InputError(f"there is no column “{absent[0]}”; the columns are {', '.join(seen.values())}")


def categories_of(rows: Sequence[Sequence[str]]) -> list[list[str | None]]:
    """One spelling for each answer, and None for a blank. "Unknown" is an answer that a rater chose to give."""
    cells = {
        cell for row in rows for cell in row if spellings.fold(cell) == "unknown" or not spellings.means_unknown(cell)
    }
    all_yes_no = all(spellings.yes_or_no(cell) is not None for cell in cells)

    def category(cell: str) -> str:
        if all_yes_no:
            return "yes" if spellings.yes_or_no(cell) else "no"
        number = spellings.number(cell.replace(",", "."))
        return exact.plain(number) if number is not None and exact.is_writable(number) else spellings.fold(cell)

    known = {cell: category(cell) for cell in cells}
    return [[known.get(cell) for cell in row] for row in rows]
