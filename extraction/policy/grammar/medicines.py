"""Rules about starting, stopping or giving a medicine. Each asks whether it is involved."""

from extraction.policy.grammar.clauses import Clauses
from extraction.policy.grammar.directives import Directive, Rule
from extraction.policy.grammar.kinds import Kind
from extraction.policy.grammar.lexicon import (
    ADVICE,
    ARTICLES,
    BOUND,
    BRACKET,
    CONDITIONALS,
    GIVING,
    MESSAGES,
    PREPOSITIONS,
    QUOTE,
    RELATIVES,
    REPLIES,
    SETTINGS,
    STAFF,
    STARTING,
    STOPPING,
)
from extraction.policy.grammar.lists import MAY_BE_BOTH, MAY_BE_EITHER, items_of, joined
from extraction.policy.grammar.measures import measured
from extraction.policy.grammar.objects import statement
from extraction.policy.grammar.words import Words, words_in
from extraction.policy.grammar.workings import ALWAYS, PATIENT, REPLY, both, some
from extraction.policy.writer import Unusable
from rulebase.conditions import Condition
from rulebase.language.word_forms import base_of, gerund, singular, word_set
from rulebase.outcomes import Outcome

_USE = word_set("use prescription dose doses treatment therapy")


def prescribing(clauses: Clauses, directive: Directive) -> Rule | None:
    """None unless the directive is about a medicine."""
    order, what, who = directive
    verb = "recommend"
    if not isinstance(order, Outcome):
        what = what[1:] if what.at(0) == "consider" and what.at(1).endswith("ing") else what
        verb, what = base_of(what.at(0)) or what.at(0), what[1:]
    is_ours = not who or who.at(-1) in REPLIES or singular(who.at(-1)) in STAFF
    if verb not in STARTING | STOPPING | GIVING or not is_ours:
        return None
    end = _end_of_medicine(clauses, what)
    medicine, setting = what[:end].trimmed({",", "and"}), what[end:]
    if not _is_medicine(clauses, medicine, is_likely=verb in ("start", "stop") and not who):
        return None
    medicine, amount, setting = _without_amount(clauses, medicine, setting, verb in STOPPING)
    trigger = both(amount, clauses.conditions(setting))

    doubt = MAY_BE_BOTH if " plus " in medicine.text else MAY_BE_EITHER
    if order == "must" and verb not in STOPPING:
        doubt = ()

    def says(subject: str, doing: str, named: Words) -> Condition:
        items = items_of(named, lambda _, joiner, __: joiner == "and")
        work = clauses.work
        return joined(work, items, lambda each: statement(work, subject, doing, each), *doubt)

    advised = says(REPLY, "recommends" if verb in GIVING else f"advises {gerund(verb)}", medicine)
    if order != "must":
        outcome = {"never": Outcome.BLOCK, "may": Outcome.ALLOW}.get(order, order)
        return Rule(Outcome(outcome), both(advised, trigger))
    if verb in STOPPING:
        name = _name(medicine)
        trigger = both(
            some([says(PATIENT, "takes", name), says(REPLY, "recommends", name)]), trigger
        )
    return Rule(Outcome.BLOCK, trigger, advised)


def _end_of_medicine(clauses: Clauses, words: Words) -> int:
    start = len(words) - len(_name(words)) + 1
    for place in range(start, len(words)):
        key = words.at(place)
        is_age = key == BOUND and "age" in words[place : place + 1].text
        is_audience = key == "to" and clauses.is_people(words[place + 1 :])
        if key in SETTINGS | CONDITIONALS or is_age or is_audience:
            return place
    return len(words)


def _name(words: Words) -> Words:
    """Without "the dose of" or "treatment with"."""
    link = words[:3].find({"of", "with"})
    is_use = words.at(link - 1) in _USE and words.at(link) in ("of", "with")
    is_named = words.at(link) == "with" and link > 1  # "statin therapy with …"
    return words[link + 1 :] if is_use and not is_named else words


def _is_medicine(clauses: Clauses, words: Words, is_likely: bool) -> bool:
    head = _name(words).without({BRACKET})
    head = head[: head.find(PREPOSITIONS | RELATIVES | {BOUND})]
    is_other = head.has(ADVICE | REPLIES | MESSAGES | CONDITIONALS | {QUOTE}) or base_of(head.at(0))
    if not head or is_other or clauses.is_people(head):
        return False
    options = [Kind.MEDICINE, Kind.ADVICE]
    if not is_likely or head.at(0) == "the":
        options += [Kind.ILLNESS, Kind.OTHER]
    return clauses.work.answers.kind_of(head.text, *options) is Kind.MEDICINE


def _without_amount(
    clauses: Clauses, medicine: Words, setting: Words, is_taken: bool
) -> tuple[Words, Condition, Words]:
    """Takes out a limit on the medicine's dose or duration, and gives it as a condition."""
    if medicine.at(-1) == BRACKET and medicine.inside(len(medicine) - 1).at(0) == BOUND:
        medicine = medicine[:-1] + medicine.inside(len(medicine) - 1)
    if setting.at(0) in ("for", "in") and setting.past({"for", "in", "doses"}).at(0) == BOUND:
        end = setting.find({BOUND}) + 1
        medicine, setting = medicine + setting[:end], setting[end:]
    elif setting.at(0) == "for" and setting.at(setting.find({BOUND}) - 1) == "for":
        raise Unusable(f"it is not clear what is timed in “{setting.text}”")
    place = medicine.find({BOUND})
    if place == len(medicine):
        return medicine, ALWAYS, setting
    name = medicine[: min(place, medicine.find({"at", "for", "in", "dose", "doses"}, 1))]
    limit = medicine[place:]
    if limit.has({BRACKET}):
        raise Unusable(f"it is not clear what the bracket in “{limit.text}” applies to")
    if limit[:1].text.rstrip("s").endswith((" day", "week", "month", "year")):
        return name, measured(clauses.work, PATIENT, "has taken", _name(name) + limit), setting
    kind = medicine[len(name) : place].without({"at", "in", "of", "dose", "doses", *ARTICLES})
    dose = kind + words_in("dose of") + name + limit
    return name, measured(clauses.work, PATIENT if is_taken else REPLY, "recommends", dose), setting
