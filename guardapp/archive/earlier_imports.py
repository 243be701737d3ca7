"""What earlier imports left of the conversations that a file names."""

import json
from collections.abc import Collection
from functools import cached_property

from django.db.models import Max, QuerySet

from guardapp.archive.models import MISSING_TURN, Case, Import, ImportState, RejectedRow
from guardapp.archive.row_reading import ReadRow, conversation_in
from guardapp.archive.sources import position_of_row
from guardapp.archive.stored_copies import Stored, imports_out_of_use
from rulebase.formats.cases.case_rows import LONGEST_ID


class EarlierImports:
    def __init__(self, source: Import) -> None:
        self._source = source
        self._latest: dict[str, int | None] = {}
        self._same_file = [source.pk]  # and those that it mends or corrects, back to the first
        while earlier := source.corrects or source.mends:
            self._same_file.append(earlier.pk)
            source = earlier

    def look_up(self, conversations: Collection[str]) -> None:
        """In one query, for the rows about to be placed."""
        self._latest = dict.fromkeys(conversations)
        if conversations:
            self._latest |= self._latest_turns(conversations)

    def latest_turn(self, conversation: str) -> int | None:
        if conversation in self._latest:
            return self._latest[conversation]
        return self._latest_turns([conversation]).get(conversation)

    def _latest_turns(self, conversations: Collection[str]) -> dict[str, int]:
        turns = self._cases.filter(conversation__in=conversations)
        latest = turns.values_list("conversation").annotate(Max("position"))
        return {str(conversation): position for conversation, position in latest}

    @cached_property
    def _cases(self) -> QuerySet[Case]:
        left_out = {self._source.pk, *imports_out_of_use(self._source)}
        return self._source.rulebook.cases.exclude(source__in=left_out)

    def name_apart(self, conversation: str) -> str:
        """A name that no other file's conversation has. Mended rows belong to their first file."""
        ending = f" (import {self._same_file[-1]})"
        return conversation[: LONGEST_ID - len(ending)] + ending

    def is_being_mended(self, conversation: str) -> bool:
        """Whether this file holds the rows that its latest turn's import could not take."""
        latest = self.latest_turn(conversation)
        own = self._cases.filter(source__in=self._same_file)
        return latest is not None and own.filter(position=latest).exists()

    def went_on_without(self, conversation: str) -> bool:
        """Whether later turns were stored in spite of the row that is now mended."""
        turns = self._cases.filter(conversation=conversation, source__in=self._same_file)
        return turns.filter(previous=MISSING_TURN).exists()

    def goes_on_from(self, withdrawn: Stored) -> bool:
        """Whether turns in use follow those that this case's import had of its conversation."""
        if withdrawn.conversation is None:
            return False
        gone = self._source.rulebook.cases.filter(
            conversation=withdrawn.conversation, source=withdrawn.source
        )
        return self._cases.filter(previous__in=gone.values("position")).exists()

    def is_interrupted(self, named: str, latest: int) -> bool:
        """Whether a row of it was not imported, and nothing has been added to it since."""
        if named not in self._interrupted:
            return False
        since = self._cases.filter(position=latest, source__gt=self._interrupted[named])
        return not since.exists()

    @cached_property
    def _interrupted(self) -> dict[str, int]:
        """The last import that refused a row of each conversation."""
        others = self._source.rulebook.imports.filter(state=ImportState.DONE).exclude(
            pk__in=self._same_file
        )
        rows = RejectedRow.objects.filter(source__in=others).exclude(conversation="")
        return dict(rows.values_list("conversation").annotate(Max("source")))

    def may_have_lost_a_turn(self, read: ReadRow) -> bool:
        """A correction reads bad rows last, so it cannot tell where they stood among the cases."""
        corrected = self._source.corrects
        if corrected is None or position_of_row(corrected, read.row.number) is None:
            return False
        return read.conversation in self._in_corrected_bad_rows

    @cached_property
    def _in_corrected_bad_rows(self) -> set[str]:
        rows = RejectedRow.objects.filter(source=self._source.corrects_id)
        heading = self._source.mapping["conversation"]
        every = rows.values_list("cells", flat=True).iterator()
        return {conversation_in(json.loads(cells), heading) for cells in every}
