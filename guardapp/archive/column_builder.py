"""Reading facts from a segment's cases into columns, to the values that one case alone gives."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property

import numpy as np

from extraction.facts.observing import NOT_YET_READ, heading_for
from guardapp.archive.attributes import attribute_key
from guardapp.archive.blobs import HEADINGS, longest_beginnings
from guardapp.archive.case_batches import Batch, batches_of
from guardapp.archive.marks import SHORTEST_DISTINCTIVE
from guardapp.archive.model_answers import evidence_of
from guardapp.archive.models import Case, Segment
from guardapp.archive.segments import Extent
from rulebase.facts import Fact
from rulebase.formats.cases.columns import headings_for
from rulebase.replay.columns import Column, Mask, Places, taken
from rulebase.replay.memory import carried_column, supplied_column
from rulebase.word_search import WordSearch
from rulebase.words.finder import Vocabulary

NamedFacts = Mapping[str, tuple[str, Fact]]  # by key
Progress = Callable[[str, int, int], None]
_FOR_READERS = ("kept", "erased_at", "message", "reply", "turns")


def columns_of(
    extent: Extent, segment: Segment, facts: NamedFacts, progress: Progress
) -> dict[str, bytes]:
    """A model fact is left out if a case that counts has not been read."""
    columns = _from_attributes(extent, segment, facts)
    others = {key: each for key, each in facts.items() if key not in columns}
    columns |= _from_cases(extent, segment, others, progress)
    return {key: column.to_bytes() for key, column in columns.items()}


def _from_attributes(extent: Extent, segment: Segment, facts: NamedFacts) -> dict[str, Column]:
    """Sealing has turned most supplied facts' cells into a column, so no case need be fetched."""
    # An attribute's column does not tell an empty cell from none.
    supplied = {
        key: (name, fact)
        for key, (name, fact) in facts.items()
        if fact.read is None and fact.observe("") is None
    }
    heading_of = {}
    supplying = headings_for(supplied.values(), segment.attributes)
    for key, headings in zip(supplied, supplying, strict=True):
        if len(headings) == 1:
            (heading,) = headings
            labels = segment.attributes[heading]
            # Erasure may since have changed a longer cell.
            if labels and max(map(len, labels)) < SHORTEST_DISTINCTIVE:
                heading_of[key] = heading
    (loaded,) = extent.load([HEADINGS, *map(attribute_key, heading_of.values())], [segment])
    if HEADINGS in loaded.blobs:
        return {}  # A heading that is not listed may supply them too.
    columns = {}
    for key, heading in heading_of.items():
        labels, codes = loaded.attribute(heading)
        columns[key] = _spread(Column.of_cells(facts[key][1], labels), codes.astype(np.int64))
    return columns


def _spread(few: Column, places: Places) -> Column:
    """Gives each case the value at its place among a few."""
    return taken({"": few}, places)[""]


def _from_cases(
    extent: Extent, segment: Segment, facts: NamedFacts, progress: Progress
) -> dict[str, Column]:
    # A shorter segment with the same start already holds most of a column, and nothing is read
    # twice.
    beginnings = longest_beginnings(segment, facts)
    parts = {key: [Column.from_bytes(data)] for key, data in beginnings.items()}
    begins = {key: parts[key][0].size if key in parts else 0 for key in facts}
    included = extent.included(segment)
    for begin in set(begins.values()):
        wanted = {key: facts[key] for key in facts if begins[key] == begin}
        fields = _FOR_READERS if any(fact.reader for _, fact in wanted.values()) else ()
        for batch in batches_of(segment.rulebook_id, segment.start + begin, segment.stop, fields):
            progress("Reading facts from the archive", batch.start, extent.stop)
            reading = _Reading(extent, batch, included[batch.start - segment.start :])
            supplying = headings_for(wanted.values(), batch.cells)
            for (key, (name, fact)), headings in zip(list(wanted.items()), supplying, strict=True):
                column = reading.column(name, fact, headings)
                if column is None:
                    del wanted[key]
                    parts.pop(key, None)
                else:
                    parts.setdefault(key, []).append(column)
            if not wanted:
                break
    return {key: _joined(columns, facts[key][1]) for key, columns in parts.items()}


def _joined(columns: Sequence[Column], fact: Fact) -> Column:
    """Only the first and the last can end inside a word."""
    first, *later = columns
    return first.followed_by(Column.joined(later), fact) if later else first


class _Reading:
    """One batch of cases, of which `counted` says which count."""

    def __init__(self, extent: Extent, batch: Batch, counted: Mask) -> None:
        self._extent = extent
        self._batch = batch
        self._counted = counted
        self._cases: dict[bool, list[Case]] = {}
        self._vocabularies: dict[str, Vocabulary] = {}

    def column(self, name: str, fact: Fact, headings: Collection[str]) -> Column | None:
        """`headings` are those of the batch that can supply the fact."""
        rows = self._batch.rows
        if fact.memory is not None:
            return (
                supplied_column(name, fact, rows) if headings else carried_column(fact, len(rows))
            )
        if fact.reader is None:
            return Column.of_cells(fact, self._cells(name, fact, headings))
        cases = self._as_cases(with_cells=bool(headings))
        if isinstance(fact.reader, WordSearch) and fact.kind.is_boolean and not headings:
            read, places = np.unique(self._stand_ins(fact.reader), return_inverse=True)
            found = evidence_of(name, fact, [cases[place] for place in read])
            return _spread(Column.of(fact, [each.observed for each in found]), places)
        evidence = evidence_of(name, fact, cases, self._extent.answers)
        unread = (place for place, each in enumerate(evidence) if each is NOT_YET_READ)
        if any(self._counted[place] for place in unread):
            return None
        return Column.of(fact, [each.observed for each in evidence])

    def _stand_ins(self, reader: WordSearch) -> Places:
        """For each case, the place of a case that has the same value.

        Most cases have none of a list's words, and one of those can be read for all.
        """
        is_plain = self._has_only_text.copy()
        for source in reader.sources:
            if source not in self._vocabularies:
                cases = self._as_cases(with_cells=False)
                self._vocabularies[source] = Vocabulary(getattr(case, source) for case in cases)
            vocabulary = self._vocabularies[source]
            has_text = np.fromiter(map(bool, vocabulary.of_each), np.bool_)
            is_plain &= has_text & ~np.array(reader.may_find(vocabulary))
        places = np.arange(len(is_plain))
        places[is_plain] = is_plain.argmax()
        return places

    @cached_property
    def _has_only_text(self) -> Mask:
        """A short answer, or an erasure, can give a fact a value that its words do not."""
        cases = self._as_cases(with_cells=False)
        return np.array([not (case.turns or case.kept or case.erased_at) for case in cases])

    def _cells(self, name: str, fact: Fact, headings: Collection[str]) -> Sequence[str | None]:
        rows = self._batch.rows
        if not headings:
            return [None] * len(rows)
        if len(headings) > 1:
            chosen = (heading_for(name, fact, row) for row in rows)
            pairs = zip(rows, chosen, strict=True)
            return [None if heading is None else row[heading] for row, heading in pairs]
        (heading,) = headings
        values = self._batch.cells[heading].values
        return values if len(values) == len(rows) else [row.get(heading) for row in rows]

    def _as_cases(self, with_cells: bool) -> list[Case]:
        """Cells that supply nothing would only be searched again for each case and each fact."""
        if with_cells not in self._cases:
            self._cases[with_cells] = [
                Case(
                    columns=row if with_cells else {}, **dict(zip(_FOR_READERS, each, strict=True))
                )
                for row, each in zip(self._batch.rows, self._batch.fields, strict=True)
            ]
        return self._cases[with_cells]
