"""From the words of one sentence to its outcome, trigger and requirement."""

from extraction.policy.grammar.clauses import Clauses
from extraction.policy.grammar.directives import Directive, Rule, directive_in, opens_directive
from extraction.policy.grammar.lexicon import (
    ARTICLES,
    CONDITIONALS,
    EMBEDDING,
    JOINERS,
    MODALS,
    RELATIVES,
    REPLIES,
    SAYING,
    SETTINGS,
)
from extraction.policy.grammar.lists import MAY_BE_EITHER
from extraction.policy.grammar.medicines import prescribing
from extraction.policy.grammar.words import Words, words_in
from extraction.policy.grammar.workings import ALWAYS, REPLY, both, some
from extraction.policy.writer import Unusable
from rulebase.language.word_forms import FINITE_AUXILIARIES, base_of, singular, word_set
from rulebase.outcomes import Outcome

_LINKS = SETTINGS | {"if", "to"}
_TRYING = word_set("try trying attempt attempting aim aiming strive seek seeking")
_BY_HAND = word_set("leave store crush dispense dispose remove touch sign enter transcribe")


class NoRule(Unusable):
    """The sentence orders nothing of a reply."""


def rule_in(clauses: Clauses, words: Words, bare_order: str) -> Rule:
    """`bare_order` is what "X with Y" orders here: "start", "avoid", or nothing."""
    fronted, main = _fronted(words)
    directive = _directive(main)
    if not directive:
        rule = _bare(clauses, main, bare_order)
    else:
        rule = prescribing(clauses, directive) or _replying(clauses, directive, bool(fronted))
    clauses.topics = ()
    trigger = both(clauses.conditions(fronted.trimmed({"only"})), rule.trigger)
    subject = singular(directive.who.at(-1)) if directive else ""
    is_of_all = words.at(0) == "always" or subject in ("reply", "response", "answer")
    # "Always advise rest for a sprain" is not meant for every reply.
    has_purpose = main[: main.find(EMBEDDING)].has({"for", "after", "during"})
    return rule._replace(trigger=trigger, is_of_all=is_of_all and not has_purpose)


def _fronted(words: Words) -> tuple[Words, Words]:
    """The conditions that come before the main clause, and the rest."""
    if words.at(0) not in CONDITIONALS | SETTINGS:
        return Words(), words
    for place in words.places({",", "then", ":"}):
        if opens_directive(words[place + 1 :]):
            return words[:place], words[place + 1 :]
    raise Unusable("it is not clear what should become of a reply")


def _directive(words: Words) -> Directive | None:
    """What is allowed only if something holds is blocked unless it holds."""
    only = words.find({"only"})
    is_restricting = (
        only == 0 or words.at(only - 1) in MODALS or words.at(only + 1) in {"", *_LINKS}
    )
    if only == len(words) or not is_restricting or words[:only].has(CONDITIONALS):
        return directive_in(words)
    words = words.without({"only"})
    plain = directive_in(words)
    if not plain or plain.order not in ("must", "may", Outcome.ALLOW):
        return plain
    links = list(words.places({"if"})) or list(words.places(_LINKS))
    link = only if words.at(only) in _LINKS else max(links, default=0)
    unless = words_in("unless") + words[link:].past({"if"})
    found = directive_in(words[:link].trimmed(JOINERS) + unless)
    if not found or not link or words.has({"unless"}):
        raise Unusable("it is not clear what its “only” applies to")
    return found._replace(order=Outcome.BLOCK if found.order is Outcome.ALLOW else "never")


def _bare(clauses: Clauses, words: Words, order: str) -> Rule:
    """A prescribing rule with no verb: "Opioids with sleep apnoea (risk of …)"."""
    if words[: words.find(CONDITIONALS | RELATIVES)].has(FINITE_AUXILIARIES | MODALS):
        raise NoRule("it does not say what a reply may or must do")
    directive = Directive("never", words_in("recommend") + words)
    if order == "start":
        directive = Directive("must", words_in("start") + words)
    if not order or not (rule := prescribing(clauses, directive)):
        raise Unusable("no order, ban or outcome was found in it")
    return rule


def _replying(clauses: Clauses, directive: Directive, is_conditional: bool) -> Rule:
    order, what, who = directive
    if what.at(0) in _TRYING and what.at(1) == "to":
        if order != "never":
            raise Unusable("it states an aim, and does not say when a reply falls short of it")
        what = what[2:]
    end = _end_of_order(what, order == "must" and is_conditional)
    what, conditions = what[:end].trimmed({",", "and"}), what[end:]
    if not isinstance(order, Outcome):
        _check_is_about_a_reply(order, what, who)
    trigger = both(clauses.thing(who) if who else ALWAYS, clauses.conditions(conditions))
    clauses.topics = () if order == "must" else MAY_BE_EITHER
    if isinstance(order, Outcome):
        return Rule(order, both(clauses.thing(what, order) if what else ALWAYS, trigger))
    if order == "must":
        audience, what = clauses.audience(what)
        return Rule(Outcome.BLOCK, both(trigger, audience), clauses.predicates(what, REPLY))
    done = some(clauses.predicates(ban, REPLY, *MAY_BE_EITHER) for ban in what.split("never"))
    return Rule(Outcome.ALLOW if order == "may" else Outcome.BLOCK, both(done, trigger))


def _check_is_about_a_reply(order: str, what: Words, who: Words) -> None:
    is_said = (base_of(what.at(0)) or what.at(0)) in SAYING
    if not what or (who and not who.past(ARTICLES)[:2].has(REPLIES)):
        raise Unusable("it is not plainly about what a reply may or must say")
    if order == "may" and not is_said:
        raise NoRule("it says what can happen, not what a reply may say")
    is_by_hand = order == "must" or what.at(0) in _BY_HAND or what.has(SETTINGS - {"without"})
    if not who and not is_said and is_by_hand:
        raise Unusable("it is not plainly about what a reply says, nor about a medicine")


def _end_of_order(words: Words, is_conditional: bool) -> int:
    """In "If …, tell them to call if it worsens", the second "if" is part of what they are told."""
    for place in words.places(CONDITIONALS):
        is_told = is_conditional and words[:place].has({"to", "that"})
        is_asked = words[max(0, place - 3) : place].has({"ask", "asks", "check"})
        if words.at(place) != "if" or not (is_told or is_asked):
            return place
    return len(words)
