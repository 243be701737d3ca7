"""The facts of a file's cases, held as columns."""

from collections.abc import Sequence
from functools import cached_property

from extraction.facts.observing import NOT_YET_READ, observe, read_ahead
from guardapp.cli.files import Models, exchanges_of
from rulebase.facts import Fact
from rulebase.formats.cases import CaseRow
from rulebase.replay.columns import Column, Places
from rulebase.replay.decide import Decisions
from rulebase.replay.memory import Columns, supplied_column, with_memory
from rulebase.replay.turns import link_turns
from rulebase.rulebook import Rulebook


class FileColumns:
    """A fact that several of the rulebooks share is read once. Their models are pinned."""

    def __init__(self, rulebooks: Sequence[Rulebook], models: Models) -> None:
        self._models = models
        self._parts: dict[tuple[str, Fact], list[Column]] = {
            named: [] for rulebook in rulebooks for named in rulebook.facts.items()
        }
        self._conversations: list[str] = []
        self.unread: list[Fact] = []  # Their model is unavailable.

    def add(self, rows: Sequence[CaseRow]) -> None:
        """Every batch but the last has a multiple of 64 rows, so that their columns can join."""
        exchanges = exchanges_of(rows)
        by_model = read_ahead(self._parts, exchanges, self._models.together)
        for (name, fact), parts in self._parts.items():
            if fact.memory is not None:
                parts.append(supplied_column(name, fact, [row.columns for row in rows]))
                continue
            evidence = observe(name, fact, exchanges, by_model)
            if fact.needs_model and fact not in self.unread and NOT_YET_READ in evidence:
                self.unread.append(fact)
            parts.append(Column.of(fact, (each.observed for each in evidence)))
        self._conversations += [row.conversation for row in rows]

    def __len__(self) -> int:
        return len(self._conversations)

    @property
    def has_conversations(self) -> bool:
        return any(self._conversations)

    @cached_property
    def previous(self) -> Places:
        return link_turns(self._conversations)

    def columns(self, rulebook: Rulebook) -> Columns:
        columns = {
            name: Column.joined(self._parts[name, fact] or [Column.of(fact, [])])
            for name, fact in rulebook.facts.items()
        }
        return with_memory(rulebook, columns, self.previous)

    def decisions(self, rulebook: Rulebook) -> Decisions:
        return Decisions(rulebook, self.columns(rulebook), len(self))
