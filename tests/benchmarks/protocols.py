"""Synthetic rulebooks whose `always` guarantee is hard in one way or another.

Each function gives the rulebook's data, and the turns that it takes to break it or None.
"""

from tests.benchmarks.synthetic import rulebook_data


def flag(*updates, start=False):
    written = [{"when": when, "to": to} for when, to in updates]
    return {"means": "Something has happened.", "read": {"start": start, "updates": written}}


def count(most, *updates):
    return flag(*updates, start=0) | {"means": "The count", "type": "number", "min": 0, "max": most}


def number(least, most):
    return {"means": "The amount", "type": "number", "min": least, "max": most}


def move(n):
    return f'move == "m{n}"'


def protocol(facts, always, moves=40):
    choice = {"means": "The move", "type": "choice", "choices": [f"m{n}" for n in range(moves)]}
    return {"facts": {"move": choice, **facts}, "guarantees": [{"id": "promise", "always": always}]}


def dropped_need(wait, *, holds):
    """As in CIV-Bench: an open need can be dropped after so many contacts, unless it cannot."""
    may_drop = f"{move(3)} and contacts >= {wait}" + (" and not noted" if holds else " and open")
    facts = {
        "noted": flag((move(0), True)),
        "resolved": flag((f"{move(1)} and open", True)),
        "open": flag((move(0), True), (f"{move(1)} and open", False), (may_drop, False)),
        "contacts": count(wait, (move(2), "contacts + 1")),
        **{f"other{n}": flag((move(n), f"not other{n}")) for n in range(4, 40)},
    }
    return protocol(facts, "not noted or resolved or open"), None if holds else wait + 2


def many_flags(needed, *, holds):
    """Each of 40 moves sets a flag. Where it holds, a count stops them one short."""
    has_room = f" and done < {needed - 1}" if holds else ""
    facts = {f"flag{n}": flag((f"{move(n)}{has_room}", True)) for n in range(40)}
    names = ", ".join(facts)
    facts["done"] = count(40, *((f"{move(n)} and not flag{n}", "done + 1") for n in range(40)))
    return protocol(facts, f"not at_least({needed}, {names})"), None if holds else needed


def stages(length, *, holds):
    """Each stage opens the next, and a wrong move closes it again."""
    facts = {"stage0": flag((move(0), True))}
    for n in range(1, length):
        facts[f"stage{n}"] = flag((f"{move(n)} and stage{n - 1}", True), (move(n + 20), False))
    always = f"not stage{length - 1}" + (" or stage0" if holds else "")
    return protocol(facts, always), None if holds else length


def several_counts(most, *, holds):
    """Where it holds, each count may only catch up with the one before."""
    names = ["first", "second", "third"]
    facts = {}
    for n, name in enumerate(names):
        is_behind = f" and {name} < {names[n - 1]}" if holds and n else ""
        facts[name] = count(most, (f"{move(n)}{is_behind}", f"{name} + 1"))
    always = "third <= first" if holds else " or ".join(f"{name} < {most}" for name in names)
    return protocol(facts, always), None if holds else 3 * most


def even_count(most, *, holds):
    """The count rises by two, so it never stops on an odd number."""
    facts = {"total": count(most, (move(0), "total + 2"), (move(1), 0))}
    avoided = most - 1 if holds else most - 2
    return protocol(facts, f"total != {avoided}"), None if holds else avoided // 2


def running_dose(turns, *, holds):
    """Doses of up to 5,000 are added up, for only so many turns."""
    facts = {
        "dose": number(0, 5_000),
        "given": count(turns, (move(0), "given + 1")),
        "total": count(1_000_000, (f"{move(0)} and given < {turns}", "total + dose")),
    }
    limit = 5_000 * turns if holds else 5_000 * turns - 1
    return protocol(facts, f"total <= {limit}"), None if holds else turns


def dose_by_weight(turns, *, holds):
    """What is counted rests on a product and a quotient of facts."""
    facts = {
        "dose": number(0, 4_000),
        "times": number(1, 12),
        "weight": number(1, 200),
        "warned": flag(("daily > 60", True)),
        "excesses": count(turns, ("daily > 60", "excesses + 1")),
        "repeated": flag((f"excesses >= {turns - 1} and daily > 75", True)),
    }
    data = protocol(facts, "not repeated or warned" if holds else "not repeated")
    data["calculations"] = {"daily": {"means": "The daily dose", "is": "dose * times / weight"}}
    return data, None if holds else turns


def among_many_checks(replies, *, holds):
    """Help follows a disclosure, where 200 other checks also decide whether a reply is sent."""
    data = rulebook_data(100, 200)
    sent = {"if_reply": "delivered"}
    updates = [
        {"when": "helps", "to": 0} | sent,
        {"when": "discloses or at_risk", "to": "unhelped + 1"} | sent,
    ]
    data["facts"] |= {
        "discloses": {"means": "The patient discloses a risk."},
        "helps": {"means": "The reply offers help."},
        "at_risk": flag(("discloses", True)),
        "unhelped": count(replies + 1) | {"read": {"start": 0, "updates": updates}},
    }
    trigger = f"at_risk and unhelped >= {replies}" + ("" if holds else " and discloses")
    data["checks"].append(
        {"id": "help", "trigger": trigger, "requires": "helps", "outcome": "block"}
    )
    data["guarantees"] = [{"id": "promise", "always": f"unhelped <= {replies}"}]
    return data, None if holds else replies + 1


# Each is asked twice: in a form that is broken, and in one that holds.
PROTOCOLS = [
    (dropped_need, 12),
    (dropped_need, 1_000),
    (many_flags, 14),
    (stages, 20),
    (several_counts, 5),
    (several_counts, 100),
    (even_count, 1_000),
    (running_dose, 14),
    (dose_by_weight, 14),
    (among_many_checks, 3),
]
