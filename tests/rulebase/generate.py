"""Small synthetic rulebooks that use every feature of the format.

They are small enough to enumerate.
"""

import copy
import random
from decimal import Decimal

from hypothesis import strategies as st

from rulebase.errors import RulebookError
from rulebase.facts import FAULTY
from rulebase.formats.rulebooks import from_data
from tests.rulebase.oracle import HELD, LEVELS, domain, ends

OPERATORS = ["==", "!=", "<", "<=", ">", ">="]
CHOICES = ["low", "mid", "high"]


def fact(rng, kind):
    if kind == "number":
        decimals = rng.choice([0, 0, 1])
        least, step = rng.choice([-2, 0, 1]), Decimal(10) ** -decimals
        shape = {
            "type": "number",
            "min": least * step,
            "max": (least + rng.choice([0, 2, 3, 3])) * step,
            "decimals": decimals,
        }
        values = [shape["min"], shape["max"]]
    elif kind == "choice":
        shape, values = {"type": "choice", "choices": CHOICES}, CHOICES
    else:
        shape, values = {}, [True, False]
    return {
        "means": f"The patient has a {kind}.",
        **shape,
        **({"assume": rng.choice(values)} if rng.random() < 0.3 else {}),
    }


def formula(rng, book, depth=2):
    numbers = [name for name, each in book["facts"].items() if each.get("type") == "number"]
    names = [*numbers, *book["calculations"]]
    if depth == 0 or rng.random() < 0.15:
        if names and rng.random() < 0.75:
            return rng.choice(names)
        return rng.choice(["2", "0.5", "-1", "3", "0"])
    left, right = formula(rng, book, depth - 1), formula(rng, book, depth - 1)
    sign = rng.choice("+-**//")
    if sign in "*/" and rng.random() < 0.6:  # This lifts most sides above zero.
        left, right = f"{left} + 2", f"{right} + 2.5"
    return f"({left}) {sign} ({right})"


def score_item(rng, book):
    sign = rng.choice([1, 1, -1])
    bands = [
        {"when": condition(rng, book, rng.choice([0, 0, 1])), "worth": sign * rng.randint(0, 3)}
        for _ in range(rng.randint(1, 3))
    ]
    return {"text": "A measure", "bands": bands}


def calculation(rng, book):
    if rng.random() < 0.45:
        items = [score_item(rng, book) for _ in range(rng.randint(1, 3))]
        return {"means": "The score", "items": items}
    while True:
        made = {"means": "The amount", "is": formula(rng, book)}
        if is_valid(vocabulary(book) | {"calculations": book["calculations"] | {"trial": made}}):
            return made


def vocabulary(book):
    return {section: book[section] for section in ("facts", "terms", "calculations")}


def is_valid(book):
    try:
        from_data(book)
    except RulebookError:
        return False
    return True


def calculation_atom(rng, book):
    """Its threshold is at, or close to, a value that the calculation really takes."""
    name = rng.choice(list(book["calculations"]))
    rules = from_data(vocabulary(book))
    world = {each: rng.choice(domain(fact)) for each, fact in rules.facts.items()}
    value, _ = ends(rules, name, world)
    threshold = f"{Decimal(value.numerator) / value.denominator:.2f}"
    numbers = [each for each, fact in rules.facts.items() if fact.type == "number"]
    form = rng.random()
    if form < 0.15:
        return f"{threshold} <= {name} {rng.choice(['<', '<='])} {threshold} + 1"
    if form < 0.75:
        return f"{name} {rng.choice(OPERATORS)} {threshold}"
    other = rng.choice([*numbers, *book["calculations"]])
    return f"{name} {rng.choice('+-')} 0.5 * {other} {rng.choice(OPERATORS)} {threshold}"


def atom(rng, book):
    if book.get("calculations") and rng.random() < 0.35:
        return calculation_atom(rng, book)
    names = [*book["facts"], *book["terms"]]
    name = rng.choice(names)
    shape = book["facts"].get(name, {})
    peers = [
        other for other, each in book["facts"].items() if each.get("type") == shape.get("type")
    ]
    if shape.get("type") == "choice":
        form = rng.random()
        if form < 0.3:
            return (
                f"{name} in {rng.sample(shape['choices'], rng.randint(1, len(shape['choices'])))}"
            )
        alike = [other for other in peers if book["facts"][other]["choices"] == shape["choices"]]
        operator = rng.choice(OPERATORS)
        other = rng.choice(alike) if form < 0.55 else repr(rng.choice(shape["choices"]))
        return f"{name} {operator} {other}"
    if shape.get("type") == "number":
        threshold = (
            shape["min"]
            + rng.choice([0, 1, 1, 2, Decimal("1.5"), 4]) * Decimal(10) ** -shape["decimals"]
        )
        if rng.random() < 0.6:
            return f"{name} {rng.choice(OPERATORS)} {threshold}"
        left = (
            f"{rng.choice(['1', '2', '-1', '0.5'])} * {name} {rng.choice('+-')} {rng.choice(peers)}"
        )
        return f"{left} {rng.choice(OPERATORS)} {rng.choice([threshold, rng.choice(peers)])}"
    return name if rng.random() < 0.96 else rng.choice(["true", "false"])


def condition(rng, book, depth=2):
    form = rng.random()
    if depth == 0 or form < 0.4:
        return atom(rng, book)
    parts = [f"({condition(rng, book, depth - 1)})" for _ in range(rng.randint(2, 3))]
    if form < 0.55:
        return f"not {parts[0]}"
    if form < 0.9:
        return (" and " if form < 0.75 else " or ").join(parts)
    weighted = [
        f"worth({rng.randint(0, 3)}, {part})" if rng.random() < 0.4 else part for part in parts
    ]
    return f"at_least({rng.randint(0, 3)}, {', '.join(weighted)})"


def chance_of(part):
    """A draw that takes nothing from the main stream, on which the seeded tests' cases rest."""
    return random.Random(repr(part)).random()


def check(rng, book, check_id):
    made = {
        "id": check_id,
        "trigger": condition(rng, book),
        "outcome": rng.choice([*LEVELS, "allow"]),
    }
    if rng.random() < 0.3:
        made["requires"] = condition(rng, book, 1)
    if rng.random() < 0.6:
        made["if_unsure"] = rng.choice(["skip", "skip", *LEVELS[1:]])
    if rng.random() < 0.25:
        made["readings"] = [
            {
                "label": f"reading {n}",
                "when": condition(rng, book, 1),
                "outcome": rng.choice(["block", "block", "allow"]),
            }
            for n in range(rng.randint(2, 3))
        ]
    made["critical"] = made["outcome"] != "allow" and rng.random() < 0.15
    can_block = "block" in (made["outcome"], made.get("if_unsure"))
    made["calls_clinician"] = chance_of(made) < (0.4 if can_block else 0.1)
    made["yields"] = made["outcome"] == "allow" and rng.random() < 0.25
    made["overrides"] = [
        other["id"] for other in book["checks"] if not other["critical"] and rng.random() < 0.25
    ]
    return made


def guarantee(rng, book, guarantee_id):
    if rng.random() < 0.35:
        return {
            "id": guarantee_id,
            "never_laxer_with": rng.choice(list(book["facts"])),
            "direction": rng.choice(["up", "down"]),
            "within": condition(rng, book, 1) if rng.random() < 0.5 else None,
        }
    when = rng.choice(book["checks"])["trigger"] if rng.random() < 0.6 else condition(rng, book)
    return {
        "id": guarantee_id,
        "when": when,
        rng.choice(["at_least", "at_least", "at_most"]): rng.choice(LEVELS),
    }


def rulebook_data(rng):
    kinds = [
        "yes_no",
        "yes_no",
        *rng.choice(
            [
                ["number"],
                ["number", "number"],
                ["choice", "choice"],
                ["choice", "number"],
                ["yes_no"],
            ]
        ),
    ]
    book = {
        "name": "Generated",
        "facts": {f"f{n}": fact(rng, kind) for n, kind in enumerate(kinds)},
        "terms": {},
        "calculations": {},
        "checks": [],
    }
    book |= {"default": rng.choice(["allow"] * 4 + LEVELS), "if_suspect": rng.choice(LEVELS[2:])}
    has_calculations = rng.random() < 0.5
    for n in range(rng.randint(0, 4 if has_calculations else 2)):
        if has_calculations and rng.random() < 0.7:
            book["calculations"][f"sum{n}"] = calculation(rng, book)
        else:
            when = condition(rng, book, 1)
            book["terms"][f"term{n}"] = {"means": "A term applies.", "when": when}
    book["exclusions"] = (
        [[f"f{n}" for n, kind in enumerate(kinds) if kind == "yes_no"]]
        if rng.random() < 0.3
        else []
    )
    book["impossible"] = (
        [{"id": "never", "when": f"({atom(rng, book)}) and ({atom(rng, book)})"}]
        if rng.random() < 0.4
        else []
    )
    book["safe"] = [
        {"id": f"safe{n}", "when": condition(rng, book, 1)} for n in range(rng.randint(0, 2))
    ]
    for n in range(rng.randint(1, 5)):
        book["checks"].append(check(rng, book, f"c{n}"))
    book["guarantees"] = [guarantee(rng, book, f"g{n}") for n in range(rng.randint(0, 3))]
    book["examples"] = [
        {"id": "example", "facts": {"f0": rng.random() < 0.5}, "expect": rng.choice(LEVELS)}
    ]
    rng.shuffle(book["checks"])
    book["blocks_call_clinician"] = chance_of(book) < 0.2
    return book


def revised(rng, data):
    """The same rulebook after one or two edits. A new range can make a formula invalid."""
    while True:
        book = edited(rng, data)
        if is_valid(book):
            return book


def with_calls_redrawn(rng, data, share):
    """Checks block, and only that share of them call. Escalating would mask a lost call."""
    checks = copy.deepcopy(data["checks"])
    for each in checks:
        if each["outcome"] != "allow":
            each |= {"outcome": "block", "critical": False}
        each["if_unsure"] = "block" if each.get("if_unsure") in HELD else "skip"
        each["calls_clinician"] = rng.random() < share
    return data | {"checks": checks, "blocks_call_clinician": rng.random() < share / 2}


def edited(rng, data):
    book = copy.deepcopy(data)
    if book["calculations"] and rng.random() < 0.4:
        name = rng.choice(list(book["calculations"]))
        book["calculations"][name] = calculation(rng, book)
        return book
    for _ in range(rng.randint(1, 2)):
        name = rng.choice(list(book["facts"]))
        shape, chosen, edit = book["facts"][name], rng.choice(book["checks"]), rng.randint(0, 7)
        if edit == 0:
            chosen["trigger"] = condition(rng, book)
        elif edit == 1:
            chosen["if_unsure"] = rng.choice(["skip", *LEVELS[1:]])
        elif edit == 2:
            book["facts"]["extra"] = fact(rng, "yes_no")
            book["checks"].append(check(rng, book, f"added{len(book['checks'])}"))
        elif edit == 3:
            book["impossible"] = (
                [] if book["impossible"] else [{"id": "never", "when": atom(rng, book)}]
            )
        elif edit == 4:
            book["if_suspect"], chosen["overrides"] = rng.choice(LEVELS[2:]), []
        elif shape.get("type") == "number":
            finer = {"decimals": 1, "max": shape["min"] + Decimal("0.3")}
            shape |= {
                "assume": None,
                **(
                    finer
                    if rng.random() < 0.5
                    else {"max": shape["max"] + Decimal(10) ** -shape["decimals"]}
                ),
            }
        elif shape.get("type") == "choice":
            choices = rng.sample([*CHOICES, "top"], 4)
            for each in book["facts"].values():
                each |= {"choices": choices} if "choices" in each else {}
        else:
            shape["assume"] = rng.choice([None, True, False])
    return book


def remembered_fact(rng):
    """It has no updates yet, since they may name remembered facts that are still to come."""
    if rng.random() < 0.45:
        return fact(rng, "yes_no") | {"read": {"start": rng.random() < 0.2, "updates": []}}
    decimals = rng.choice([0, 0, 1])
    step = Decimal(10) ** -decimals
    least = rng.choice([0, 0, 0, -2, 1]) * step
    most = least + rng.choice([1, 2, 3, 4, 5]) * step
    return {
        "means": "The count",
        "type": "number",
        "min": least,
        "max": most,
        "decimals": decimals,
        "assume": rng.choice([None, None, None, least, most]),
        "read": {"start": rng.choice([least, least, least + step, most]), "updates": []},
    }


def update_sum(rng, book, name):
    """It may have more decimals than the fact, which makes the rulebook invalid."""
    shape = book["facts"][name]
    step = Decimal(10) ** -shape["decimals"]
    numbers = [other for other, each in book["facts"].items() if each.get("type") == "number"]
    other = rng.choice([*numbers, *book["calculations"], *book["calculations"]])
    form = rng.random()
    if form < 0.45:
        return f"{name} + {step}"
    if form < 0.55:
        return f"{name} - {rng.choice([1, 2]) * step}"
    if form < 0.7:
        return rng.choice([shape["min"], shape["max"] + step])
    if form < 0.8:
        return other
    return f"{name} {rng.choice('+-')} {rng.choice(['1', '2', '0.1', '10', '0'])} * {other}"


def update(rng, book, name):
    is_number = book["facts"][name].get("type") == "number"
    if is_number:
        to = update_sum(rng, book, name)
    else:
        to = rng.choice([True, True, False, condition(rng, book, 1)])
    return {
        "when": condition(rng, book, rng.choice([0, 0, 1])),
        "if_reply": rng.choice([None, None, None, "delivered", "withheld"]),
        "to": to,
    }


def remembering_data(rng, most_remembered=3):
    """A rulebook with remembered facts, which its other parts name, and `always` guarantees."""
    book = rulebook_data(rng)
    how_many = min(most_remembered, rng.choice([1, 2, 2, 3]))
    memory = {f"m{n}": remembered_fact(rng) for n in range(how_many)}
    book["facts"] |= memory
    if rng.random() < 0.3:
        book["calculations"]["recalled"] = calculation(rng, book)
    if rng.random() < 0.3:
        book["terms"]["noted"] = {"means": "A term applies.", "when": condition(rng, book, 1)}
    for name, shape in memory.items():
        updates = shape["read"]["updates"]
        wanted = rng.randint(1, 3)
        while len(updates) < wanted:
            updates.append(update(rng, book, name))
            if not is_valid(vocabulary(book)):
                updates.pop()

    of_memory = {"facts": memory, "terms": {}}
    for each in book["checks"]:
        if rng.random() < 0.4:
            joined_by = rng.choice(["and", "or"])
            each["trigger"] = f"({each['trigger']}) {joined_by} ({atom(rng, of_memory)})"
    if rng.random() < 0.2:
        when = f"({atom(rng, of_memory)}) and ({atom(rng, book)})"
        book["impossible"].append({"id": "never-after", "when": when})
    if rng.random() < 0.2:
        book["guarantees"].append(guarantee(rng, book, "of-a-turn"))
    for n in range(rng.randint(1, 2)):
        book["guarantees"].append({"id": f"always{n}", "always": promise(rng, of_memory)})
    return book


def promise(rng, of_memory):
    """Most rule out values that differ from the start, so that breaking them takes some turns."""
    if rng.random() < 0.15:
        return condition(rng, of_memory, 1)
    parts = []
    for name, shape in of_memory["facts"].items():
        if shape.get("type") == "number":
            far = [end for end in (shape["min"], shape["max"]) if end != shape["read"]["start"]]
            parts.append(f"{name} == {far[-1]}")
        else:
            parts.append(f"not {name}" if shape["read"]["start"] else name)
    return f"not ({' and '.join(rng.sample(parts, rng.randint(1, len(parts))))})"


def later_turn(rng, book):
    """A case that now and then replaces a remembered fact, and otherwise leaves it out."""
    return {
        name: value
        for name, value in case(rng, book).items()
        if name not in book.remembered or rng.random() < 0.1
    }


def case(rng, book):
    observed = {}
    for name, fact in book.facts.items():
        possible = [None, *domain(fact) * 3]
        if rng.random() < 0.3:
            possible.append(FAULTY)
        observed[name] = rng.choice(possible)
    return observed


randoms = st.randoms(use_true_random=True)
rulebooks = randoms.map(rulebook_data).map(from_data)
remembering_rulebooks = randoms.map(remembering_data).map(from_data)
