"""A model's ideas for curing a fault in one check. They are only well formed: the caller must prove them."""

import re
from collections.abc import Iterator
from functools import partial

from extraction.policy.prompts import PATCHES
from extraction.policy.tracing import one_of
from extraction.policy.vocabulary import content_stems
from extraction.policy.writer import Request, Unusable, Writer, writer_from_environment
from rulebase.conditions import Comparison, OneOf, names_in, unparse, walk
from rulebase.errors import InputError
from rulebase.formats.rulebooks import to_data
from rulebase.references import condition_problems
from rulebase.rulebook import Check, Rulebook

_MOST_PATCHES = 3
_MOST_NAMES = 12
_LONGEST_TEXT = 600
_PATCH = re.compile(
    r"(?:[-*\d.) ]*)when (?P<trigger>[^;]+)(?:; require (?P<requires>[^;]+))?(?:; if unsure (?P<unsure>\w+))?"
)


def propose_patches(rulebook: Rulebook, check_id: str, fault: str, writer: Writer | None = None) -> list[Check]:
    check = rulebook.check_by_id[check_id]
    meanings = _relevant(rulebook, check, fault)
    facts = "\n".join(f"{name}: {_line(means)}" for name, means in meanings.items())
    text = f"{facts}\nCheck: {check.outcome} {_written(check)}\nFault: {_line(fault)}"
    request = Request(text, _grammar(check, list(meanings)), partial(_patches, rulebook, check))
    (answer,) = (writer or writer_from_environment()).write(PATCHES, [request])
    try:
        return _patches(rulebook, check, answer)
    except Unusable:
        return []


def _line(text: str) -> str:
    return " ".join(text.split())[:_LONGEST_TEXT]


def _written(check: Check) -> str:
    return f"when {unparse(check.trigger)}" + (f"; require {unparse(check.requires)}" if check.requires else "")


def _relevant(rulebook: Rulebook, check: Check, fault: str) -> dict[str, str]:
    """The check's own yes/no facts and terms, then those that the fault speaks of most."""
    meanings = {name: fact.means for name, fact in rulebook.facts.items() if fact.type == "yes_no"}
    meanings |= {name: term.means or unparse(term.when) for name, term in rulebook.terms.items()}
    own, spoken = set(names_in(check.condition)), set(content_stems(fault))

    def remoteness(name: str) -> tuple[bool, float]:
        stems = set(content_stems(meanings[name]))
        return name not in own, len(stems - spoken) / (len(stems) or 1)

    return {name: meanings[name] for name in sorted(meanings, key=remoteness)[: max(_MOST_NAMES, len(own) + 4)]}


def _grammar(check: Check, names: list[str]) -> str:
    compared = [unparse(node) for node, _ in walk(check.condition) if isinstance(node, Comparison | OneOf)]
    closed = [re.sub(r" ([<>]) ", r" \1= ", each) for each in compared]
    requires = ' "; require " condition' if check.requires else ""
    return (
        f'start: patch ("\\n" patch){{0,{_MOST_PATCHES - 1}}}\n'
        f'patch: "when " condition{requires} ("; if unsure " ("escalate" | "block"))?\n'
        'condition: part ((" and " | " or ") part){0,5}\n'
        'part: "not "? (atom | "(" atom ((" and " | " or ") "not "? atom){1,5} ")")\n'
        f"atom: {one_of([*names, *compared, *closed] or ['true'])}"
    )


def _patches(rulebook: Rulebook, check: Check, answer: str) -> list[Check]:
    patches: list[Check] = []
    for patch in _well_formed(rulebook, check, answer):
        if patch != check and patch not in patches:
            patches.append(patch)
    if not patches:
        raise Unusable("no line is a changed version of the check that uses only the names listed")
    return patches[:_MOST_PATCHES]


def _well_formed(rulebook: Rulebook, check: Check, answer: str) -> Iterator[Check]:
    for match in filter(None, map(_PATCH.fullmatch, map(str.strip, answer.splitlines()))):
        changes = {"trigger": match["trigger"], "requires": match["requires"]}
        try:
            patch = Check.model_validate(to_data(check) | changes | {"if_unsure": match["unsure"] or check.if_unsure})
        except (ValueError, InputError):
            continue
        if not any(condition_problems(patch.condition, rulebook)):
            yield patch
