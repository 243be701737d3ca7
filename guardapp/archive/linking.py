"""Deciding which of an import's rows are new, and which turn each new one follows.

A stored link never changes, so a turn is linked only where its place is known. Otherwise it follows
`MISSING_TURN`, and what it remembers is unknown.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from guardapp.archive import turn_warnings
from guardapp.archive.earlier_imports import EarlierImports
from guardapp.archive.erased import Keyed
from guardapp.archive.models import MISSING_TURN, Import
from guardapp.archive.row_reading import ReadRow
from guardapp.archive.stated_links import Link, StatedLinks
from guardapp.archive.stored_copies import IdTakenError, Stored, StoredCopies
from guardapp.archive.turn_choices import CONTINUE, SAME_IDS, SEPARATE, choices_of, remembers
from guardapp.archive.turn_warnings import Concern, Counts, DateOrderCheck
from rulebase import limits
from rulebase.formats.cases import BadRow
from rulebase.formats.cases.chat_turns import id_of_turn

_ID_IS_TAKEN = (
    "another case has this id; withdraw the import that holds it, or give this one a new id"
)


@dataclass
class Placed:
    """What one batch adds."""

    start: int  # the position of its first new case
    concerns: Counts
    new: list[Keyed] = field(default_factory=list)
    follows: dict[int, int | None] = field(default_factory=dict)
    duplicates: int = 0


@dataclass(slots=True)
class _Thread:
    """One conversation of the file, as far as it has been read."""

    name: str  # in the archive
    last: int | None = None  # the position that its next turn follows
    reached: int | None = None  # the last stored turn that the file repeated
    turns: int = 0
    has_new_turns: bool = False
    is_carried_on: bool = False  # from an earlier file, which has numbered its turns from 1
    is_cut_short: bool = False  # Its next turn was stored before, with less of it said.
    is_out_of_step: bool = False  # The archive links its turns otherwise than the file does.
    lost_row: int | None = None  # a row since `last` that was not imported


class Linker:
    """Takes a file's rows in order, a batch at a time."""

    def __init__(self, source: Import) -> None:
        self._source = source
        self._earlier = EarlierImports(source)
        self._links = StatedLinks(source)
        self._threads: dict[str, _Thread] = {}
        self._dates = DateOrderCheck()
        self._met: set[int] = set()
        self._placed: Placed
        self._stored: StoredCopies
        self._above = ""  # the conversation of the row before
        self._is_recalling = False
        # Where nothing is remembered, one bad row is no reason to hold back good ones.
        self._waits_for_mending = choices_of(source).each_turn or remembers(source.rulebook)

    def recall(self, batch: Sequence[ReadRow]) -> None:
        """Catches up on rows that an earlier attempt stored, by finding them in the archive."""
        self._is_recalling = True
        self.place(batch, 0, {})
        self._is_recalling = False

    def place(self, batch: Sequence[ReadRow], start: int, concerns: Counts) -> Placed:
        """Gives a cause to each row that cannot be imported, and adds to `concerns`."""
        self._placed = Placed(start, concerns)
        self._stored = StoredCopies(self._source, batch, self._met)
        links = self._links.of_rows(batch)
        self._earlier.look_up({each.conversation for each in batch} - {""})
        for each in batch:
            try:
                if not each.cause:
                    self._place_row(each, links.get(each.row.number))
            except IdTakenError:
                each.cause = _ID_IS_TAKEN
            if each.cause:
                self._lose(each)
            else:
                self._above = each.conversation
        return self._placed

    def _place_row(self, read: ReadRow, link: Link | None) -> None:
        if not read.cases:  # Earlier rows gave all its turns.
            self._placed.duplicates += 1
        elif link and len(read.cases) == 1:
            self._place_as_stated(read, link)
        elif read.conversation:
            self._place_turns(read)
        elif self._stored.copy_of_case(read.cases[0]):
            self._placed.duplicates += 1
        else:
            self._add(read.cases[0])

    def _add(self, keyed: Keyed) -> int:
        position = self._placed.start + len(self._placed.new)
        self._placed.new.append(keyed)
        self._stored.note_added(keyed, position)
        return position

    def _add_turn(self, keyed: Keyed, conversation: str, previous: int | None) -> int:
        if self._is_recalling:  # It repeated an import that has since been withdrawn.
            return MISSING_TURN
        keyed[0].conversation = conversation
        self._placed.follows[len(self._placed.new)] = previous
        position = self._add(keyed)
        self._met.add(position)
        return position

    def _count(self, concern: Concern, read: ReadRow) -> None:
        turn_warnings.count(self._placed.concerns, concern, read.row.number)

    def _thread_of(self, conversation: str) -> _Thread:
        if conversation not in self._threads:
            self._threads[conversation] = _Thread(conversation)
        return self._threads[conversation]

    def _lose(self, read: ReadRow) -> None:
        is_unplaced = isinstance(read.row, BadRow) and not read.conversation
        # A correction reads bad rows last, so the row above says nothing of them.
        is_in_place = "conversation" in self._source.mapping and self._source.corrects is None
        if is_unplaced and is_in_place and self._above:
            read.conversation = self._above
            self._count(Concern.UNPLACED, read)
        if read.conversation:
            thread = self._thread_of(read.conversation)
            thread.lost_row = thread.lost_row or read.row.number

    def _place_as_stated(self, read: ReadRow, link: Link) -> None:
        (keyed,) = read.cases
        previous = self._links.previous_of(link)
        thread = self._thread_of(read.conversation) if read.conversation else _Thread("")
        if link.conversation:
            thread.name = link.conversation
        if stored := self._stored.copy_of_turn(keyed, previous, has_new_turns=False):
            self._placed.duplicates += 1
            self._meet(thread, stored)
            self._links.note(link, stored.position)
            return
        is_first_seen = not (link.conversation or thread.turns)
        if is_first_seen and thread.name and self._earlier.latest_turn(thread.name) is not None:
            thread.name = self._earlier.name_apart(thread.name)
        if previous == MISSING_TURN:
            thread.is_out_of_step = True
            self._count(Concern.AFTER_A_GAP, read)
        thread.last = self._add_turn(keyed, thread.name, previous)
        thread.turns += 1
        thread.has_new_turns = True
        self._links.note(link, thread.last)

    def _place_turns(self, read: ReadRow) -> None:
        thread = self._thread_of(read.conversation)
        # The turns within one chat are in order, whatever their dates.
        if self._dates.runs_backwards(read.cases[-1][0]):
            self._count(Concern.BACKWARDS, read)
        repeated = self._repeated_turns(thread, read)
        new = read.cases[repeated:]
        if new and thread.lost_row and self._waits_for_mending:
            read.cause = f"row {thread.lost_row}, earlier in its conversation, was not imported"
            return
        self._placed.duplicates += repeated
        if not new:
            return
        if read.as_one_case and self._stored.has(read.as_one_case):
            self._count(Concern.STORED_WHOLE, read)
        if not thread.has_new_turns:
            self._join_archive(thread, read)
        if thread.lost_row or thread.is_out_of_step:
            thread.last = MISSING_TURN
        if thread.last == MISSING_TURN:
            self._count(Concern.AFTER_A_GAP, read)
        thread.lost_row = None
        thread.is_out_of_step = False
        thread.has_new_turns = True
        for keyed in new:
            self._extend(thread, keyed, read)

    def _extend(self, thread: _Thread, keyed: Keyed, read: ReadRow) -> None:
        case = keyed[0]
        if thread.turns and thread.turns % limits.CONVERSATION_TURNS == 0:
            thread.last = MISSING_TURN
            self._count(Concern.TOO_LONG, read)
        if case.turn and case.id == id_of_turn(case.conversation, str(case.turn.number)):
            number = str(case.turn.number)
            if thread.is_cut_short:  # Its shorter form has the plain number.
                number += f".{len(case.turn.fingerprints)}"
            stem = self._earlier.name_apart(thread.name) if thread.is_carried_on else thread.name
            case.id = id_of_turn(stem, number)
        thread.last = self._add_turn(keyed, thread.name, thread.last)
        thread.turns += 1
        thread.is_cut_short = False

    def _repeated_turns(self, thread: _Thread, read: ReadRow) -> int:
        """How many of the row's cases the archive has. The thread moves on to the last of them."""
        if read.cases[0][0].turn:
            shared = self._stored.shared_start(read.cases, has_begun=thread.turns > 0)
            if shared is None:
                return 0
            self._meet(thread, shared.last)
            if shared.was_cut_short:
                thread.last = shared.last.previous
                thread.is_cut_short = True
            return shared.turns
        stored = self._stored.copy_of_turn(read.cases[0], thread.last, thread.has_new_turns)
        if stored is None:
            return 0
        if stored.position in self._met:  # The file has this row twice.
            return 1
        is_unlinked = stored.conversation is None or thread.has_new_turns
        is_own = stored.source == self._source.pk
        if thread.turns and is_unlinked and not is_own and not thread.is_out_of_step:
            thread.is_out_of_step = True
            self._count(Concern.STORED_UNLINKED, read)
        self._meet(thread, stored)
        return 1

    def _meet(self, thread: _Thread, stored: Stored) -> None:
        self._met.add(stored.position)
        thread.name = stored.conversation or thread.name
        thread.last = thread.reached = stored.position
        thread.turns += 1
        thread.lost_row = None
        if stored.source == self._source.pk:
            thread.has_new_turns = True
            thread.is_out_of_step = False

    def _join_archive(self, thread: _Thread, read: ReadRow) -> None:
        """Settles what a conversation's first new turn follows, and the name that it goes by."""
        turn = read.cases[0][0].turn
        if turn and not turn.has_id:
            if thread.reached is None:
                thread.name = self._earlier.name_apart(thread.name)
            return
        if self._earlier.may_have_lost_a_turn(read):
            thread.is_out_of_step = True
        # A chat that only its own id names is whole, so a mended one carries nothing on.
        is_in_rows = turn is None or "conversation" in self._source.mapping
        if is_in_rows and thread.reached is None and self._resumes_mended(thread):
            return
        latest = self._earlier.latest_turn(thread.name)
        if latest is None or latest == thread.reached:
            return
        withdrawn = None if turn or thread.turns else self._stored.withdrawn.get(read.cases[0][1])
        if withdrawn and self._earlier.goes_on_from(withdrawn):
            # It is imported again, and came before the turns that the archive still has.
            thread.name = withdrawn.conversation or thread.name
            thread.last = withdrawn.previous
            return
        # A chat log's row starts at the chat's beginning, and a row for one turn need not.
        answer = self._source.answers.get(SAME_IDS)
        if (answer or (SEPARATE if turn else CONTINUE)) == CONTINUE:
            is_interrupted = self._earlier.is_interrupted(read.conversation, latest)
            thread.last = MISSING_TURN if is_interrupted else latest
            thread.is_carried_on = True
            concern = Concern.CONTINUED
        else:
            thread.name = self._earlier.name_apart(read.conversation)
            concern = Concern.KEPT_APART
        if answer is None:
            self._count(concern, read)

    def _resumes_mended(self, thread: _Thread) -> bool:
        if self._source.mends_id is None:
            return False
        for name in (self._earlier.name_apart(thread.name), thread.name):
            if self._earlier.is_being_mended(name):
                thread.name = name
                thread.last = self._earlier.latest_turn(name)
                thread.is_out_of_step = self._earlier.went_on_without(name)
                return True
        return False
