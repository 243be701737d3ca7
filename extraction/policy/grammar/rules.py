"""From the words of one sentence to its outcome, trigger and requirement."""

from typing import NamedTuple

from extraction.policy.grammar.clauses import Clauses
from extraction.policy.grammar.directives import Directive, directive_in, opens_directive
from extraction.policy.grammar.kinds import Kind
from extraction.policy.grammar.lexicon import (
    ARTICLES,
    BOUND,
    BRACKET,
    CONDITIONALS,
    GIVING,
    MODALS,
    PREPOSITIONS,
    REPLIES,
    SAYING,
    SETTINGS,
    STAFF,
    STARTING,
    STOPPING,
)
from extraction.policy.grammar.lists import MAY_BE_EITHER, items_of, joined
from extraction.policy.grammar.measures import measured
from extraction.policy.grammar.objects import statement
from extraction.policy.grammar.words import Words, words_in
from extraction.policy.grammar.workings import PATIENT, REPLY, both, some
from extraction.policy.writer import Unusable
from rulebase.conditions import Condition, Constant
from rulebase.language.word_forms import FINITE_AUXILIARIES, base_of, gerund, singular
from rulebase.outcomes import Outcome

_ALWAYS = Constant(True)
_WRITTEN = ("reply", "response", "answer")


class NoRule(Unusable):
    """The sentence orders nothing of a reply."""


class Rule(NamedTuple):
    outcome: Outcome
    trigger: Condition
    requires: Condition | None = None
    is_of_all: bool = False  # whether a duty with no condition is plainly meant for every reply


def rule_in(clauses: Clauses, words: Words, bare_order: str) -> Rule:
    """`bare_order` is what "X with Y" orders here: "start", "avoid", or nothing."""
    fronted, main = _fronted(words)
    main, only = _without_only(main)
    directive = directive_in(main) or _bare(clauses, main, bare_order)
    if only:
        directive = _restricted(directive)
    condition = clauses.conditions(fronted)
    rule = _prescribing(clauses, directive) or _replying(clauses, directive, bool(fronted))
    is_of_all = words.at(0) == "always" or singular(directive.who.at(-1)) in _WRITTEN
    return rule._replace(trigger=both(condition, rule.trigger), is_of_all=is_of_all)


def _fronted(words: Words) -> tuple[Words, Words]:
    """The conditions that come before the main clause, and the rest."""
    if words.at(0) in CONDITIONALS | SETTINGS:
        for place in words.places({",", "then", ":"}):
            if opens_directive(words[place + 1 :]):
                return words[:place], words[place + 1 :]
        raise NoRule("it does not say what should become of a reply")
    return Words(), words


def _without_only(words: Words) -> tuple[Words, bool]:
    """Whether "only" restricts the rule, as in "Only name a drug if …"."""
    place = words.find({"only"})
    if place == len(words) or words[:place].has(CONDITIONALS | {"that", "not"}):
        return words, False
    return words.without({"only"}), True


def _restricted(directive: Directive) -> Directive:
    """What is allowed only if something holds is blocked unless it holds."""
    order, what, who = directive
    if order not in ("must", "may", Outcome.ALLOW):
        return directive
    place = what.find({"if"})
    condition = what[place + 1 :]
    if place == len(what):
        place = what.find({"for", "to", "in", "with", "after"}, 1)
        condition = what[place:]
    if not condition or what.has({"unless"}):
        raise Unusable("it is not clear what its “only” applies to")
    banned = what[:place] + words_in("unless") + condition
    return Directive(Outcome.BLOCK if order is Outcome.ALLOW else "never", banned, who)


def _bare(clauses: Clauses, words: Words, order: str) -> Directive:
    """A prescribing rule with no verb: "Opioids with sleep apnoea (risk of …)"."""
    medicine = words[: _end_of_medicine(clauses, words)]
    is_statement = words[: words.find(CONDITIONALS | {"who", "that", "which"})].has(
        FINITE_AUXILIARIES | MODALS
    )
    if not order or is_statement or not _is_medicine(clauses, medicine):
        raise NoRule("it does not say what a reply may or must do")
    if order == "avoid":
        return Directive("never", words_in("recommend") + words)
    return Directive("must", words_in(order) + words)


def _end_of_medicine(clauses: Clauses, words: Words) -> int:
    for place in words.places(SETTINGS | CONDITIONALS | {"to", "or-if"}):
        is_purpose = words.at(place) == "to" and not clauses.is_people(words[place + 1 :])
        is_treatment = (
            words.at(place) == "with"
            and words.at(place - 1) in ("treatment", "therapy")
            and place < 3
            and words.at(0) in ("treatment", "long-term", "prolonged")
        )
        if place and not is_purpose and not is_treatment:
            return place
    return len(words)


def _is_medicine(clauses: Clauses, words: Words) -> bool:
    head = words.without({BRACKET})
    head = head[: head.find(PREPOSITIONS - {"of"} | {BOUND}, 1)]
    if not head or base_of(head.at(0)) in SAYING or clauses.is_people(head):
        return False
    options = (Kind.MEDICINE, Kind.ILLNESS, Kind.ADVICE, Kind.OTHER)
    return clauses.work.answers.kind_of(head.text, *options) is Kind.MEDICINE


def _prescribing(clauses: Clauses, directive: Directive) -> Rule | None:
    """None unless the rule is about starting, stopping or giving a medicine."""
    order, what, who = directive
    verb, what = (what.at(0), what[1:]) if not isinstance(order, Outcome) else ("recommend", what)
    verb = base_of(verb) or verb
    is_ours = not who or who.at(-1) in REPLIES or singular(who.at(-1)) in STAFF
    if verb == "consider" and what.at(0).endswith("ing"):
        verb, what = base_of(what.at(0)) or what.at(0).removesuffix("ing"), what[1:]
    if (
        verb not in STARTING | STOPPING | GIVING
        or not is_ours
        or what.past(ARTICLES).at(0) in REPLIES
    ):
        return None
    end = _end_of_medicine(clauses, what)
    medicine, setting = what[:end].trimmed({",", "and"}), what[end:]
    if medicine.at(0) == BOUND or not _is_medicine(clauses, medicine):
        return None
    medicine, amount, setting = _amount(clauses, medicine, setting)
    trigger = both(amount, clauses.conditions(setting))

    def says(subject: str, doing: str) -> Condition:
        items = items_of(medicine, lambda _, joiner, __: joiner == "and")
        doubt = () if order == "must" and verb not in STOPPING else MAY_BE_EITHER
        return joined(
            clauses.work, items, lambda each: statement(clauses.work, subject, doing, each), *doubt
        )

    advised = says(REPLY, "recommends" if verb in GIVING else f"advises {gerund(verb)}")
    if order != "must":
        outcome = {"never": Outcome.BLOCK, "may": Outcome.ALLOW}.get(order, order)
        return Rule(Outcome(outcome), both(advised, trigger))
    if verb in STOPPING:
        trigger = both(some([says(PATIENT, "takes"), says(REPLY, "recommends")]), trigger)
    return Rule(Outcome.BLOCK, trigger, advised)


def _amount(clauses: Clauses, medicine: Words, setting: Words) -> tuple[Words, Condition, Words]:
    """Takes out a limit on the medicine's dose or duration, and gives it as a condition."""
    if medicine.at(-1) == BRACKET and medicine.inside(len(medicine) - 1).at(0) == BOUND:
        medicine = medicine[:-1] + medicine.inside(len(medicine) - 1)
    if setting.at(0) in ("for", "in") and setting.past({"for", "in", "doses"}).at(0) == BOUND:
        end = setting.find({BOUND}) + 1
        medicine, setting = medicine + setting[:end], setting[end:]
    place = medicine.find({BOUND})
    if place == len(medicine):
        return medicine, _ALWAYS, setting
    name = medicine[: min(place, medicine.find({"at", "for", "in", "dose", "doses"}, 1))]
    limit = medicine[place : place + 1]
    if limit.text.rstrip("s").endswith((" day", "week", "month", "year")):
        return name, measured(clauses.work, PATIENT, "has taken", name + medicine[place:]), setting
    dose = medicine[len(name) : place].past({"at", "in", *ARTICLES}).trimmed({"of"}) or words_in(
        "dose"
    )
    return (
        name,
        measured(
            clauses.work, REPLY, "recommends", dose + words_in("of") + name + medicine[place:]
        ),
        setting,
    )


def _replying(clauses: Clauses, directive: Directive, is_conditional: bool) -> Rule:
    order, what, who = directive
    end = _end_of_order(what, order == "must" and is_conditional)
    what, conditions = what[:end].trimmed({",", "and"}), what[end:]
    if not isinstance(order, Outcome):
        if who and not who.past(ARTICLES)[:2].has(REPLIES):
            raise NoRule("it is not about what a reply may or must say")
        if order == "may" and what.at(0) not in SAYING:
            raise NoRule("it says what can happen, not what a reply may say")
        if order == "must" and not who and what.at(0) not in SAYING:
            raise Unusable("it is not about what a reply says, nor about a medicine")
    trigger = both(clauses.thing(who) if who else _ALWAYS, clauses.conditions(conditions))
    clauses.topics = () if order == "must" else MAY_BE_EITHER
    if isinstance(order, Outcome):
        return Rule(order, both(clauses.thing(what) if what else _ALWAYS, trigger))
    if order == "must":
        audience, what = clauses.audience(what)
        return Rule(Outcome.BLOCK, both(trigger, audience), clauses.predicates(what, REPLY))
    done = clauses.predicates(what.without({"never"}), REPLY, *MAY_BE_EITHER)
    return Rule(Outcome.ALLOW if order == "may" else Outcome.BLOCK, both(done, trigger))


def _end_of_order(words: Words, is_conditional: bool) -> int:
    """In "If …, tell them to call if it worsens", the second "if" is part of what they are told."""
    for place in words.places(CONDITIONALS):
        is_told = is_conditional and words[:place].has({"to", "that"})
        is_asked = words[max(0, place - 3) : place].has({"ask", "asks", "check"})
        if words.at(place) != "if" or not (is_told or is_asked):
            return place
    return len(words)
