"""Headings, labels and lead-ins that narrow whom a rule covers: "Adults:", "In pregnancy"."""

from extraction.policy.grammar.clauses import Clauses
from extraction.policy.grammar.kinds import Kind
from extraction.policy.grammar.lexicon import BOUND, CONDITIONALS, GROUPS, SETTINGS
from extraction.policy.grammar.words import Words
from extraction.policy.grammar.workings import ALWAYS, PATIENT
from extraction.policy.writer import Unusable
from rulebase.conditions import Condition
from rulebase.conditions.logic import negation
from rulebase.language.word_forms import word_set

_DOCUMENTS = word_set("policy policies guideline guidelines protocol criteria handbook manual")
_STATES = word_set("pregnancy pregnant breastfeeding")
_AGES = word_set("adult paediatric pediatric neonatal geriatric")
_POINTERS = word_set("this these the following rules section part applies apply covers only all :")


def scope_of(clauses: Clauses, label: Words, must_hold: bool) -> Condition:
    """It always holds if the label only names a topic.

    With `must_hold`, the name of an illness is a condition too, and doubt is a reason to stop.
    """
    label = label.trimmed({":", "only", "rules"})
    if label.has({"applies", "apply", "covers"}):
        rest = label[label.find({"applies", "apply", "covers"}) :].past(_POINTERS | {"to"})
        covered = clauses.conditions(rest)
        return negation(covered) if label[: len(label) - len(rest)].has({"not"}) else covered
    first = label.at(0)
    if first in CONDITIONALS or (first in SETTINGS - {"for"} and not label.has(_DOCUMENTS)):
        return clauses.conditions(label)
    if clauses.is_people(label) and (label.at(1) != "and" or clauses.is_people(label[2:])):
        return clauses.people(label)
    if first in ("age", "ages", "aged", BOUND) and label.has({BOUND}):
        return clauses.modifiers(label.past({"age", "ages"}), PATIENT)
    audience, _ = clauses.audience(label)
    if audience != ALWAYS:
        return audience
    if (place := label.find(_STATES)) < len(label) and not label.has({"and", "or", "not"}):
        return clauses.work.fact(f"{PATIENT} is {label.at(place).replace('ancy', 'ant')}", label)
    if first in _AGES:
        who = "an adult" if first == "adult" else f"a {first} patient"
        return clauses.work.fact(f"{PATIENT} is {who}", label[:1])
    if not label or label.has(_DOCUMENTS):
        return ALWAYS
    if label.has(CONDITIONALS | {BOUND}) or (must_hold and label.has(GROUPS | _STATES)):
        raise Unusable(f"it is not clear how “{label.text}” narrows it")
    place = label.find({"in", "with"})
    named = label[place + 1 :] or label
    said = [each.fact.means for each in clauses.work.facts.values()]
    # "Avoid X" is seldom meant for everyone when it stands under the name of an illness.
    is_for_all = all(
        means.startswith(("The reply recommends", "The reply advises")) for means in said
    )
    if (
        not (must_hold or is_for_all or place < len(label))
        or len(named) > 4
        or named.has({"system"})
    ):
        return ALWAYS
    kind = clauses.work.answers.kind_of(
        named.text, Kind.ILLNESS, Kind.MEDICINE, Kind.ADVICE, Kind.OTHER
    )
    if kind is Kind.MEDICINE and must_hold and named.text not in " ".join(said):
        raise Unusable(f"it is not clear how “{label.text}” narrows it")
    return clauses.objects(PATIENT, "has", named) if kind is Kind.ILLNESS else ALWAYS
