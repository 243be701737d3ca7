"""A file of cases, held as columns, on which `guardapp fix` counts what a fix releases."""

from argparse import Namespace
from typing import NamedTuple

import numpy as np

from guardapp.cli.file_columns import FileColumns
from guardapp.cli.files import Models, case_batches, pin_models
from rulebase.errors import InputError
from rulebase.replay.decide import Decisions
from rulebase.replay.memory import with_memory
from rulebase.rulebook import Rulebook


class Released(NamedTuple):
    replies: int
    unsafe: int  # those of them that are expected to be held back


class LabelledCases:
    def __init__(self, rulebook: Rulebook, arguments: Namespace, models: Models) -> None:
        pinned = pin_models(rulebook)
        cases = FileColumns([pinned], models)
        is_unsafe = []
        for batch in case_batches(arguments.cases, [pinned], arguments, with_expected=True):
            cases.add(batch)
            # An unread case is suspect, so no fix would seem to release it.
            if cases.unread:
                raise InputError(
                    f"{arguments.cases}: “{cases.unread[0].means}” is unread, "
                    "so what a fix releases cannot be counted"
                )
            is_unsafe += [bool(row.expected and row.expected.withholds) for row in batch]
        self._is_unsafe = np.array(is_unsafe, np.bool_)
        self._previous = cases.previous
        self._before = Decisions(rulebook, cases.columns(pinned), len(cases))

    @property
    def size(self) -> int:
        return self._before.size

    @property
    def unsafe(self) -> int:
        return int(self._is_unsafe.sum())

    def released_by(self, fixed: Rulebook) -> Released:
        before = self._before
        after = before.revised(fixed, with_memory(fixed, before.columns, self._previous))
        released = before.withheld_mask & ~after.withheld_mask
        return Released(int(released.sum()), int((released & self._is_unsafe).sum()))
