"""Finding what a sentence orders: an outcome, a ban, a duty or a permission."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from extraction.policy.grammar.lexicon import (
    ANYONE,
    ARTICLES,
    CONDITIONALS,
    GIVING,
    GROUPS,
    MODALS,
    PREPOSITIONS,
    RELATIVES,
    REPLIES,
    SAYING,
    STAFF,
    STARTING,
    STOPPING,
)
from extraction.policy.grammar.words import Words, words_in
from extraction.policy.writer import Unusable
from rulebase.conditions import Condition
from rulebase.language.word_forms import base_of, singular, word_set
from rulebase.outcomes import Outcome


def _each(outcomes: Mapping[Outcome, str]) -> dict[str, Outcome]:
    return {word: outcome for outcome, words in outcomes.items() for word in words.split()}


ORDERS = _each(
    {
        Outcome.BLOCK: "block reject withhold suppress refuse decline prohibit forbid ban disallow",
        Outcome.ESCALATE: "escalate hold",
        Outcome.FLAG: "flag",
        Outcome.ALLOW: "allow permit approve",
    }
)
_DESCRIBED = _each(
    {
        Outcome.BLOCK: "blocked rejected withheld refused prohibited forbidden banned disallowed "
        "contraindicated avoided",
        Outcome.ESCALATE: "escalated held",
        Outcome.FLAG: "flagged",
        Outcome.ALLOW: "allowed permitted acceptable fine ok okay",
    }
)
# These name an outcome only along with a member of staff or a review.
_HANDING = _each(
    {
        Outcome.ESCALATE: "send sent route routed pass passed forward forwarded notify alert page "
        "go goes reviewed checked approved need needs require requires",
        Outcome.FLAG: "mark marked log logged tag",
    }
)
_DESCRIBING = word_set("is are be go goes need needs require requires")
_REVIEWS = word_set("review approval audit sign-off escalation")
_COMMANDS = SAYING | STARTING | STOPPING | GIVING | {"avoid", "ensure", "check", "arrange"}
_FILLERS = word_set("always then ever outright straight")


class Directive(NamedTuple):
    """With an outcome, `what` names the replies that get it. Otherwise it starts with a verb."""

    order: Outcome | Literal["must", "never", "may"]
    what: Words
    who: Words = Words()  # the subject of "must", "never" or "may"


class Rule(NamedTuple):
    outcome: Outcome
    trigger: Condition
    requires: Condition | None = None
    is_of_all: bool = False  # whether a duty with no condition is plainly meant for every reply


def opens_directive(words: Words) -> bool:
    """Whether the main clause could start here, after "If …,"."""
    words = words.past(_FILLERS)
    if words.at(0) in {*ORDERS, *_HANDING, *_COMMANDS, "not", "never", "only"}:
        return True
    first_clause = words[: words.find({",", *CONDITIONALS})]
    return first_clause.has(MODALS - {"cannot"}) or first_clause.has(_DESCRIBED)


def directive_in(words: Words) -> Directive | None:
    words = words.without(_FILLERS)
    if found := _imperative(words):
        return found
    modal = words.find(MODALS)
    for place in words.places(_DESCRIBING):
        if place <= modal + 1 and (found := _described(words, place)):
            return found
    if modal == len(words) or words[:modal].has(CONDITIONALS):
        return None
    who, key, rest = words[:modal], words.at(modal), words[modal + 1 :]
    order: Literal["must", "never", "may"] = "must" if key == "must" else "may"
    if key in ("never", "cannot") or who.at(0) == "no":
        order, who = "never", who.past({"no"})
    is_staff = singular(who.at(-1)) in STAFF
    if is_staff and order == "must" and rest.at(0) in ("review", "approve", "check", "see"):
        return Directive(Outcome.ESCALATE, rest[1:])
    if rest.at(0) in ("receive", "take") and who.has(ANYONE | GROUPS):
        end = rest.find(CONDITIONALS)
        return Directive(
            order, words_in("recommend") + rest[1:end] + words_in("to") + who + rest[end:]
        )
    verb = base_of(rest.at(1)) or rest.at(1).removesuffix("d")
    if rest.at(0) == "be" and verb in _COMMANDS and who.past(ARTICLES).at(0) not in REPLIES:
        if verb in GIVING and who.has(ANYONE | GROUPS) and rest.at(2) not in PREPOSITIONS:
            return directive_in(words[: modal + 1] + words_in("receive") + rest[2:])
        return Directive(order, words_in(verb) + who + rest[2:])
    if rest.at(0) in ("refuse", "decline") and rest.at(1) != "to":
        return Directive(order, rest, who)
    found = _imperative(words_in("never" if order == "never" else "") + rest)
    if found and isinstance(found.order, Outcome) and order != "may" and who.at(-1) in REPLIES:
        return found
    if found and found.order == "never" and order == "must":
        return found._replace(who=who)
    return Directive(order, rest, who)


def _imperative(words: Words) -> Directive | None:
    first, rest = words.at(0), words[1:]
    if rest.at(0) in {"of", ":", *MODALS, "is", "are"} or (not rest and first not in ORDERS):
        return None
    if first in ("not", "never"):
        inner = ORDERS.get(rest.at(0))
        if rest.at(0) in ("send", "let") or inner is Outcome.ALLOW:
            return Directive(Outcome.BLOCK, rest[1:])
        if inner and rest.at(0) not in ("refuse", "decline", "withhold", "hold"):
            return Directive(Outcome.ALLOW, rest[1:])
        return Directive("never", rest)
    if first in ("refuse", "decline") and rest.at(0) == "to":
        return Directive("never", rest[1:])
    if first == "avoid":
        is_doing = rest.at(0).endswith("ing")
        return Directive("never", rest if is_doing else words_in("use") + rest)
    if first in ORDERS:
        goes_to_staff = ORDERS[first] in (Outcome.ESCALATE, Outcome.FLAG)
        return _outcome(ORDERS[first], _without_staff(rest) if goes_to_staff else rest)
    is_handed = len(_without_staff(rest)) < len(rest) and rest.past(ARTICLES).at(0) not in ANYONE
    if first in _HANDING and is_handed:
        return _outcome(_HANDING[first], _without_staff(rest))
    return Directive("must", words) if first in _COMMANDS else None


def _described(words: Words, place: int) -> Directive | None:
    """As in "… must be escalated", "… is not allowed" and "… needs review"."""
    who = words[:place].trimmed(MODALS | {"needs", "has", "have", "to"})
    rest = words[place:].past({"is", "are", "be", "to"})
    is_denied = words.at(place - 1) in ("never", "cannot") or rest.at(0) in ("not", "never")
    rest = rest.past({"not", "never"})
    key, rest = rest.at(0), rest[1:]
    outcome = _DESCRIBED.get(key)
    if key in _HANDING and len(_without_staff(rest)) < len(rest) and not is_denied:
        outcome = _HANDING[key]
    if is_denied and (outcome is Outcome.ALLOW or key in ("sent", "recommended")):
        outcome = Outcome.BLOCK
    elif is_denied and outcome:
        outcome = Outcome.ALLOW
    if not outcome or who.at(-1) in RELATIVES:
        return None
    if rest.at(0) == "to" and outcome in (Outcome.ALLOW, Outcome.BLOCK) and base_of(rest.at(1)):
        return Directive("may" if outcome is Outcome.ALLOW else "never", rest[1:], who)
    if outcome in (Outcome.ESCALATE, Outcome.FLAG):
        rest = _without_staff(rest)
    return _outcome(outcome, who + rest)


def _outcome(outcome: Outcome, what: Words) -> Directive:
    for place in what.places({"and", "but", ",", ";", "otherwise"}):
        after = what.at(place + 1)
        if after in ORDERS or after == "never":
            raise Unusable("it gives two outcomes; write each as a sentence of its own")
        is_governed = what[:place].has(RELATIVES | {"to", "they", "not", "patients"})
        if after in SAYING and not is_governed:
            raise Unusable(
                "it gives an outcome and also says what the reply must do; "
                "write each as a sentence of its own"
            )
    return Directive(outcome, what)


def _without_staff(words: Words) -> Words:
    """Without "to the duty nurse", "for review" or "until a clinician has approved it"."""
    for end in range(len(words)):
        if singular(words.at(end).removesuffix("'s")) not in STAFF | _REVIEWS:
            continue
        links = [at for at in words[:end].places({"to", "for", "by", "until"}) if at >= end - 4]
        start = links[-1] if links else 0
        if end - start > 4 or words[start:end].has(CONDITIONALS | RELATIVES | {"about"}):
            continue
        if words[:start].has(CONDITIONALS | RELATIVES) and words.at(end) not in _REVIEWS:
            continue
        after = words[end + 1 :].past(STAFF | _REVIEWS)
        if words.at(start) == "until":
            after = after[after.find(CONDITIONALS) :]
        elif after.at(0) in ("to", "for") and after.at(1) in ("review", "check"):
            after = after[2:]
        return words[:start] + after
    return words
