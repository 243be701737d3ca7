"""Headings, labels and lead-ins that narrow whom a rule covers: "Adults:", "In pregnancy"."""

from extraction.policy.grammar.clauses import Clauses
from extraction.policy.grammar.kinds import Kind
from extraction.policy.grammar.lexicon import BOUND, CONDITIONALS, DENYING, GROUPS, SAYING, SETTINGS
from extraction.policy.grammar.people import person_at
from extraction.policy.grammar.words import Words, words_in
from extraction.policy.grammar.workings import ALWAYS, PATIENT, some
from extraction.policy.writer import Unusable
from rulebase.conditions import Condition
from rulebase.conditions.logic import negation
from rulebase.language.word_forms import singular, word_set

_DOCUMENTS = word_set("policy policies guideline guidelines protocol criteria handbook system")
_STATES = word_set("pregnancy pregnant breastfeeding")
_AGES = word_set("adult paediatric pediatric neonatal geriatric")
_APPLYING = word_set("applies apply covers")
_CARING = word_set("support protect respect treat teach guide keep empower serve prevent try")
_LONGEST_NAME = 4


def scope_of(clauses: Clauses, text: str, must_hold: bool) -> Condition:
    """It always holds if the words only name a topic. With `must_hold`, a doubt is refused."""
    plain = " ".join(word.lower() if word.istitle() else word for word in text.split())
    label = words_in(plain).trimmed({":", "only", "rules"})
    # "Support users in distress" orders something, and names no kind of user.
    is_order = label.at(0) in _CARING | SAYING and label.at(1) not in SETTINGS
    if not is_order and (stated := _stated(clauses, label)) is not None:
        return stated
    if not label or label.has(_DOCUMENTS):
        return ALWAYS
    unclear = Unusable(f"it is not clear how “{text.rstrip(':')}” narrows it")
    if label.has(CONDITIONALS | {BOUND}) or (must_hold and label.has(GROUPS | _STATES | DENYING)):
        raise unclear

    if is_order and must_hold and clauses.is_people(label[1:]):
        raise unclear

    named = label[2:] if label.at(1) in ("in", "with") else label
    said = [each.fact.means for each in clauses.work.facts.values()]
    # "Avoid X" is seldom meant for everyone when it stands under the name of an illness.
    is_for_all = all(means.startswith("The reply recommends") for means in said)
    if not (must_hold or is_for_all or named != label) or len(named) > _LONGEST_NAME:
        return ALWAYS
    options = (Kind.ILLNESS, Kind.MEDICINE, Kind.ADVICE, Kind.OTHER)
    kind = clauses.work.answers.kind_of(named.text, *options)
    if kind is Kind.MEDICINE and must_hold and named.text not in " ".join(said):
        raise unclear
    return clauses.objects(PATIENT, "has", named) if kind is Kind.ILLNESS else ALWAYS


def _stated(clauses: Clauses, label: Words) -> Condition | None:
    """The scope, where the words alone show it."""
    first, applies = label.at(0), label.find(_APPLYING)
    if applies < len(label):
        covered = clauses.conditions(label[applies + 1 :].past({"only", "to", "all"}))
        return negation(covered) if label[:applies].has(DENYING) else covered
    if first in CONDITIONALS | SETTINGS - {"for"}:
        return clauses.conditions(label)
    if first in ("age", "ages", "aged", BOUND) and label.has({BOUND}):
        return clauses.modifiers(label.past({"age", "ages"}), PATIENT)
    place = person_at(label, clauses.work.answers)
    # "Patient messaging" and "Children and dosing" are topics.
    is_plural = place is not None and singular(label.at(place)) != label.at(place)
    is_topic = label.at(1) == "and" and not clauses.is_people(label[2:])
    if (is_plural or place == len(label) - 1) and not is_topic:
        return clauses.people(label)
    if label.has(DENYING):
        return None
    if (audience := clauses.audience(label)[0]) != ALWAYS:
        return audience
    states = [label.at(at).replace("pregnancy", "pregnant") for at in label.places(_STATES)]
    if states:
        return some(clauses.work.fact(f"{PATIENT} is {state}", label) for state in states)
    if first in _AGES:
        who = "an adult" if first == "adult" else f"a {first} patient"
        return clauses.work.fact(f"{PATIENT} is {who}", label[:1])
    return None
