"""`guardapp replay`."""

from argparse import Namespace
from dataclasses import asdict
from typing import Any

import numpy as np

from guardapp.cli.file_columns import FileColumns
from guardapp.cli.files import Models, case_batches, pin_models
from guardapp.cli.opening import open_rulebook
from rulebase.formats.documents import write_json
from rulebase.outcomes import OUTCOMES
from rulebase.replay.conversation_counts import ConversationCounts
from rulebase.replay.rates import MOVE_PAIRS, Moves
from rulebase.replay.tally import MOVES, moves_of
from rulebase.wording.replays import conversations_summary, summary


def run(arguments: Namespace) -> None:
    old, new = (pin_models(open_rulebook(path)) for path in (arguments.old, arguments.new))
    cases = FileColumns([old, new], Models())
    for batch in case_batches(arguments.cases, [old, new], arguments):
        cases.add(batch)
    move_of_each = moves_of(cases.decisions(old), cases.decisions(new))
    moves = Moves(np.bincount(move_of_each, minlength=MOVES).tolist())
    conversations = None
    if cases.has_conversations:
        every_case = np.ones(len(cases), np.bool_)
        conversations = ConversationCounts.of(cases.previous, move_of_each, every_case)
    if arguments.json:
        print(write_json(_as_data(moves, conversations)))
    else:
        print("\n".join(_as_lines(moves, conversations)))


def _moved(moves: Moves) -> dict[str, int]:
    return {
        f"{was}->{now}": cases
        for (was, now), cases in zip(MOVE_PAIRS, moves.counts, strict=True)
        if cases and was is not now
    }


def _as_lines(moves: Moves, conversations: ConversationCounts | None) -> list[str]:
    lines = summary(moves)
    lines += [f"  {move}: {cases:,}" for move, cases in _moved(moves).items()]
    if conversations:
        lines += conversations_summary(moves, conversations)
    return lines


def _as_data(moves: Moves, conversations: ConversationCounts | None) -> dict[str, Any]:
    result: dict[str, Any] = {
        "cases": moves.cases,
        "changed": moves.changed,
        "before": {outcome.value: moves.shift(outcome).before.count for outcome in OUTCOMES},
        "after": {outcome.value: moves.shift(outcome).after.count for outcome in OUTCOMES},
        "moves": _moved(moves),
    }
    if conversations:
        counts = asdict(conversations)
        result |= {"conversations": counts.pop("total"), "by_conversation": counts}
    return result
