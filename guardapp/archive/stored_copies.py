"""Finding the cases in the archive that an import's rows repeat."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from django.db import connection

from guardapp.archive.erased import Keyed
from guardapp.archive.models import MISSING_TURN, Case, Import, ImportState
from guardapp.archive.row_reading import ReadRow, identity_of_turn


class Stored(NamedTuple):
    digest: str
    source: int | None
    position: int
    conversation: str | None
    previous: int | None


class SharedStart(NamedTuple):
    """How much of a chat is in the archive."""

    turns: int
    last: Stored
    # The earlier export ended within the next turn, and `last` is as much of it as there was.
    was_cut_short: bool


class IdTakenError(Exception):
    """Another case has the row's id."""


def imports_out_of_use(source: Import) -> set[int]:
    """A correction takes the place of the import that it corrects."""
    withdrawn = source.rulebook.imports.filter(state=ImportState.WITHDRAWN)
    out_of_use = set(withdrawn.values_list("pk", flat=True))
    if source.corrects_id:
        out_of_use.add(source.corrects_id)
    return out_of_use


class StoredCopies:
    """For one batch of rows. `met` has the positions of the turns that earlier rows were."""

    def __init__(self, source: Import, batch: Sequence[ReadRow], met: Collection[int]) -> None:
        self._source = source
        self._met = met
        self._same_file = {source.pk, source.mends_id or source.pk}
        self._out_of_use = imports_out_of_use(source)
        # By identity: a case of each import, and every case that no earlier batch met.
        self._by_identity: dict[str, dict[int | None, Stored]] = defaultdict(dict)
        self._copies: dict[str, list[Stored]] = defaultdict(list)
        self.withdrawn: dict[str, Stored] = {}
        self._ends: dict[str, list[Stored]] = {}  # those copies that nothing follows
        for identity, *rest in _cases_where("identity", list(self._identities_in(batch))):
            stored = Stored(*rest)
            if stored.source in self._out_of_use:
                self.withdrawn[identity] = stored
                continue
            self._by_identity[identity][stored.source] = stored
            if stored.position not in met:
                self._copies[identity].append(stored)

    def _identities_in(self, batch: Sequence[ReadRow]) -> Iterator[str]:
        for read in batch:
            for case, identity, _ in read.cases:
                if case.turn:
                    yield from map(self._identity, case.turn.fingerprints)
                else:
                    yield identity
            if read.as_one_case:
                yield read.as_one_case[1]

    def _identity(self, fingerprint: str) -> str:
        return identity_of_turn(self._source.rulebook_id, fingerprint)

    def note_added(self, keyed: Keyed, position: int) -> None:
        """So that a later row of this batch cannot take its id."""
        case, identity, digest = keyed
        if case.id and not case.turn:
            own = self._source.pk
            self._by_identity[identity][own] = Stored(digest, own, position, None, None)

    def has(self, keyed: Keyed) -> bool:
        _, identity, digest = keyed
        return any(each.digest == digest for each in self._by_identity.get(identity, {}).values())

    def copy_of_case(self, keyed: Keyed) -> Stored | None:
        """Raises IdTakenError."""
        case, identity, digest = keyed
        earlier = self._by_identity.get(identity)
        if not earlier:
            return None
        # With no ids, two identical rows of one file are two cases: many patients get the same
        # reply.
        if not case.id and earlier.keys() <= self._same_file:
            return None
        for each in earlier.values():
            if each.digest == digest:
                return each
        raise IdTakenError

    def copy_of_turn(self, keyed: Keyed, after: int | None, has_new_turns: bool) -> Stored | None:
        """For a row that the file puts after the case at `after`. Raises IdTakenError.

        A patient may say the same twice, so each stored turn stands for one row only.
        """
        case, identity, _ = keyed
        if case.id:
            return self.copy_of_case(keyed)
        copies = list(self._unmet(self._copies.get(identity, ())))
        if self._source.mends_id:
            copies = [each for each in copies if each.source != self._source.mends_id]
        for each in copies:
            if each.previous == after:
                return each
        if has_new_turns and (case.occurred_at is None or case.day_only):
            # The same words at another point of the conversation are another turn.
            copies = [each for each in copies if self._stands_loose(each)]
        return next(iter(copies), None)

    def _unmet(self, copies: Iterable[Stored]) -> Iterator[Stored]:
        return (each for each in copies if each.position not in self._met)

    def _stands_loose(self, stored: Stored) -> bool:
        """Whether the archive cannot say what came before it."""
        if stored.source == self._source.pk or stored.conversation is None:
            return True
        if stored.previous is None or stored.previous == MISSING_TURN:
            return stored.previous == MISSING_TURN
        before = self._source.rulebook.cases.filter(position=stored.previous)
        return before.filter(source__in=self._out_of_use).exists()

    def shared_start(self, turns: Sequence[Keyed], has_begun: bool) -> SharedStart | None:
        """For the turns of one row. `has_begun` if earlier rows gave the start of its chat.

        Different chats often open alike, so one must be the whole start of the other.
        """
        stored_turns = 0
        while stored_turns < len(turns) and turns[stored_turns][1] in self._by_identity:
            stored_turns += 1
        for place in reversed(range(min(stored_turns + 1, len(turns)))):
            case, own_identity, _ = turns[place]
            assert case.turn is not None
            for identity in map(self._identity, reversed(case.turn.fingerprints)):
                is_whole = identity == own_identity
                may_go_on = is_whole and (has_begun or place == len(turns) - 1)
                if last := self._ending(identity, may_go_on):
                    return SharedStart(place + int(is_whole), last, was_cut_short=not is_whole)
        return None

    def _ending(self, identity: str, may_go_on: bool) -> Stored | None:
        """A stored turn that nothing follows; failing that, any, if the chat `may_go_on`."""
        copies = self._copies.get(identity)
        if not copies:
            return None
        if identity not in self._ends:
            self._ends[identity] = [each for each in copies if each.position not in self._followed]
        return next(self._unmet(chain(self._ends[identity], copies if may_go_on else ())), None)

    @cached_property
    def _followed(self) -> set[int | None]:
        positions = [each.position for copies in self._copies.values() for each in copies]
        rows = _cases_where("previous", positions, self._source.rulebook_id)
        later = (Stored(*rest) for _, *rest in rows)
        return {each.previous for each in later if each.source not in self._out_of_use}


def _cases_where(
    column: str, values: Sequence[str] | Sequence[int], rulebook: int | None = None
) -> list[tuple[Any, ...]]:
    """The identity of each, and then its `Stored`, in order. Give `rulebook` with positions.

    One parameter holds the whole list: building thousands costs more than the search.
    """
    query = (
        "SELECT identity, digest, source_id, position, conversation, previous "
        f"FROM {Case._meta.db_table} WHERE {column} IS NOT NULL"
    )
    if rulebook is not None:
        query += f" AND rulebook_id = {rulebook:d}"
    if connection.vendor == "postgresql":
        kind = "text" if rulebook is None else "bigint"
        # Until the table has statistics, a plain join would read all of it for every batch. OFFSET
        # keeps each value a search of the index, and ARRAY keeps the estimate too low for JIT.
        query = (
            "SELECT found.* "
            "FROM unnest(ARRAY(SELECT json_array_elements_text(%s::json))) AS wanted, "
            f"LATERAL ({query} AND {column} = wanted::{kind} OFFSET 0) AS found"
        )
    else:
        query += f" AND {column} IN (SELECT value FROM json_each(%s))"
    with connection.cursor() as cursor:
        cursor.execute(query, [json.dumps(sorted(set(values)))])
        return sorted(cursor.fetchall(), key=lambda row: row[3])
