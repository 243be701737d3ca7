"""What reaches from one turn of a conversation into later ones.

Most questions are asked of a single turn, and take remembered facts as given. These say what such
an answer leaves out.
"""

from collections.abc import Iterable

from rulebase.rulebook import Rulebook


def remembered_behind(rulebook: Rulebook, names: Iterable[str]) -> list[str]:
    """The remembered facts among these names, and among all that they rest on."""
    if not rulebook.remembered:
        return []
    return [name for name in rulebook.names_behind(*names) if name in rulebook.remembered]


def names_feeding(rulebook: Rulebook, names: Iterable[str]) -> list[str]:
    """The facts, terms and calculations whose values in earlier turns bear on these names."""
    remembered = remembered_behind(rulebook, names)
    used = (each for name in remembered for each in rulebook.remembered[name].names)
    return rulebook.names_behind(*used)


def following_outcomes(rulebook: Rulebook, names: Iterable[str]) -> list[str]:
    """The remembered facts behind these names that depend on whether replies were sent.

    Through them, every check bears on later turns.
    """
    return [
        name
        for name in remembered_behind(rulebook, names)
        if any(update.if_reply for update in rulebook.remembered[name].updates)
    ]
