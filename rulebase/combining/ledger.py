"""The running record of what is added, what is shared, and what clashes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from rulebase.edits import VOCABULARY
from rulebase.rulebook import Rulebook

Place = tuple[str, str]  # a section, and a name or id in it
_LONGEST_TITLE = 60


class Settlement(StrEnum):
    USE_OURS = "ours"
    KEEP_BOTH = "both"
    USE_THEIRS = "theirs"  # only for a setting, of which there cannot be two


@dataclass(frozen=True)
class Clash:
    theirs: Place
    ours: Place
    options: tuple[Settlement, ...]
    settlement: Settlement


def title_of(rulebook: Rulebook) -> str:
    """Its name, without a remark in brackets."""
    return rulebook.name.partition(" (")[0][:_LONGEST_TITLE].strip() or "Added rules"


@dataclass
class Ledger:
    ours: Rulebook
    theirs: Rulebook
    chosen: Mapping[Place, Settlement]
    prefers_ours: bool  # for a clash that `chosen` does not settle
    # Pairs of their remembered fact and ours, which look alike but are updated otherwise.
    unlike: frozenset[tuple[str, str]] = frozenset()

    keys: dict[Place, str] = field(default_factory=dict)  # what each of their items is called here
    names: dict[str, str] = field(default_factory=dict)  # the same, for what conditions can name
    added: dict[Place, Any] = field(default_factory=dict)  # by its place here, as plain data
    shared: list[Place] = field(default_factory=list)  # by its place here
    clashes: list[Clash] = field(default_factory=list)

    def add(self, theirs: Place, key: str, data: Any) -> None:
        self._call(theirs, key)
        self.added[theirs[0], key] = data

    def share(self, theirs: Place, key: str) -> None:
        self._call(theirs, key)
        self.shared.append((theirs[0], key))

    def wants_ours(self, theirs: Place) -> bool:
        if theirs in self.chosen:
            return self.chosen[theirs] is Settlement.USE_OURS
        return self.prefers_ours

    def settle(self, theirs: Place, ours: Place, can_use_ours: bool) -> Settlement:
        """Records a clash between two items. If both are kept, the caller adds theirs."""
        options = [Settlement.KEEP_BOTH]
        if can_use_ours:
            options.append(Settlement.USE_OURS)
        settlement = Settlement.KEEP_BOTH
        if can_use_ours and self.wants_ours(theirs):
            settlement = Settlement.USE_OURS
            self._call(theirs, ours[1])
        self.clashes.append(Clash(theirs, ours, tuple(options), settlement))
        return settlement

    def marked(self, means: str) -> str:
        """Pages show meanings and never names, so the second of two says where it is from."""
        stem = means.rstrip().removesuffix(".")
        full_stop = "." if means.rstrip().endswith(".") else ""
        return f"{stem} (in {title_of(self.theirs)}){full_stop}".lstrip()

    def _call(self, theirs: Place, key: str) -> None:
        self.keys[theirs] = key
        if theirs[0] in VOCABULARY:
            self.names[theirs[1]] = key
