"""Placing the updates of their remembered facts.

Updates may name any fact, term or calculation, and even each other in a circle. So a remembered
fact is first placed without regard to them, and they are looked at once all else has a name.
"""

from rulebase.combining.ledger import Ledger
from rulebase.combining.translating import fingerprint, translated
from rulebase.formats.rulebooks import to_data


def wrongly_shared(ledger: Ledger) -> tuple[str, str] | None:
    """A fact of theirs and the fact of ours that it was taken for, whose updates differ.

    The one that rests on least comes first, since it may be all that sets the others apart. Facts
    in a circle take turns, so that they come to their numbered copies together.
    """

    def order(pair: tuple[str, str]) -> tuple[int, int]:
        tries = sum(name == pair[0] for name, _ in ledger.unlike)
        return len(ledger.theirs.names_behind(pair[0])), tries

    unlike = []
    for name, memory in ledger.theirs.remembered.items():
        twin = ledger.names[name]
        if ("facts", twin) not in ledger.shared:
            continue
        ours = to_data(ledger.ours.remembered[twin])
        if fingerprint(translated(memory, ledger.names)) != fingerprint(ours):
            unlike.append((name, twin))
    return min(unlike, key=order, default=None)


def place_updates(ledger: Ledger) -> None:
    for name, memory in ledger.theirs.remembered.items():
        if added := ledger.added.get(("facts", ledger.names[name])):
            added["read"] = translated(memory, ledger.names)
