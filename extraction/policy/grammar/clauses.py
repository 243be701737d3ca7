"""From the words of a condition to its logic.

Each method takes one kind of phrase, cuts it at its loosest link, and hands the parts on.
"""

from functools import partial

from extraction.policy.grammar.kinds import Kind
from extraction.policy.grammar.lexicon import (
    ADVICE,
    ANYONE,
    ARTICLES,
    BOUND,
    BRACKET,
    CHILDREN,
    DENYING,
    EMBEDDING,
    GRAMMATICAL,
    JOINERS,
    MESSAGES,
    PREPOSITIONS,
    QUOTE,
    RELATIVES,
    REPLIES,
    SAYING,
    SETTINGS,
    looks_adjectival,
)
from extraction.policy.grammar.lists import MAY_BE_BOTH, MAY_BE_EITHER, items_of, joined
from extraction.policy.grammar.measures import measured
from extraction.policy.grammar.objects import check_is_plain, objects
from extraction.policy.grammar.people import audience_in, modifies, person_at
from extraction.policy.grammar.verbs import SINGULAR, conjugated, has_own_verb, is_verb, verb_at
from extraction.policy.grammar.words import Words, words_in
from extraction.policy.grammar.workings import ALWAYS, PATIENT, REPLY, Workings, both, every, some
from extraction.policy.writer import Unusable
from rulebase.conditions import All, AnyOf, Condition
from rulebase.conditions.logic import conjuncts, negation
from rulebase.language.word_forms import FINITE_AUXILIARIES, base_of, singular, word_set
from rulebase.outcomes import Outcome

_NO_VERB = (
    GRAMMATICAL - FINITE_AUXILIARIES - DENYING | ARTICLES | {BOUND, BRACKET, QUOTE, "aged", ""}
)
_TAKING_WITH = word_set(
    "treatment therapy treated diagnosed problems difficulty trouble contact help associated living"
)
_EXISTING = word_set("exists exist occurs occur")
_TO = word_set("in for to")
_ASKING = dict.fromkeys(("question", "query", "request"), "asks")
_MESSAGE_KINDS = _ASKING | {"complaint": "complains", "report": "reports", "mention": "mentions"}
_LEADS = {
    Kind.ADVICE: (REPLY, "gives"),
    Kind.MEDICINE: (REPLY, "recommends"),
    Kind.ILLNESS: (PATIENT, "has"),
    Kind.OTHER: (REPLY, "contains"),
}


class Clauses:
    def __init__(self, work: Workings) -> None:
        self.work = work
        # How "and" between topics may be read in the part of the rule that is being parsed.
        self.topics: tuple[str, ...] = MAY_BE_BOTH

    def conditions(self, words: Words) -> Condition:
        """Such as "if … or if …, unless …". With no words, it always holds."""
        wanted, *exceptions = words.split("unless")
        condition = self._alternatives(wanted)
        for exception in exceptions:
            if exception.has({"if"}) or not exception:
                raise Unusable("it is not clear where its exception ends")
            *shared, last = conjuncts(condition) or [condition]
            excepted = negation(self._alternatives(exception))
            ways = ("the exception covers every item", "the exception covers only the last item")
            if isinstance(last, AnyOf) and self.work.settle(*ways) == ways[1]:
                condition = both(*shared, some([*last.parts[:-1], both(last.parts[-1], excepted)]))
            else:
                condition = both(condition, excepted)
        return condition

    def _alternatives(self, words: Words) -> Condition:
        first, *others = (each.split("if") for each in words.split("or-if"))
        if others and not any(first):
            raise Unusable("it is not clear what its “or” is an alternative to")
        shared = [first.pop(0)] if len(first) > 1 else []
        ways = [every(self._clauses(part) for part in each if part) for each in (first, *others)]
        return both(*(self._clauses(part) for part in shared if part), some(ways))

    def _clauses(self, words: Words) -> Condition:
        return joined(self.work, items_of(words, _opens_clause), self._clause)

    def _clause(self, words: Words) -> Condition:
        words = words[:-1] if words.at(-1) in _EXISTING else words
        rest = words.past(ARTICLES)
        first, second, verb = rest.at(0), rest.at(1), verb_at(words)
        if first in SETTINGS or (first == "to" and self.is_people(rest[1:])):
            return self.setting(rest)
        if first == "there":
            return self.objects(PATIENT, "has", rest[2:])
        has_verb = second not in _NO_VERB and not second.endswith("ing")
        if first in REPLIES | MESSAGES | ANYONE and has_verb:
            return self.predicates(rest[1:], REPLY if first in REPLIES else PATIENT)
        if rest.at(-1) in ("appear", "appears"):
            return self.objects(REPLY, "contains", words[:-1])
        if first == "asked":
            return self.predicates(words_in("asks") + rest[1:], PATIENT)
        if first.endswith("ing") and base_of(first):
            return self.predicates(rest, REPLY if base_of(first) in SAYING else PATIENT)
        if self.is_people(words[:verb]):
            return both(self.people(words[:verb]), self.predicates(words[verb:], PATIENT))
        if verb < len(words):
            return self._about_something_else(words[:verb], words[verb:])
        if first in REPLIES | MESSAGES:
            return self.thing(words)
        if first == "not":
            return negation(self.objects(PATIENT, "", rest[1:]))
        if words.at(0) == "the" and not words.has({BOUND}):
            raise Unusable(f"“{words.text}” is not understood as a condition")
        return self.objects(PATIENT, "", words)

    def _about_something_else(self, named: Words, said: Words) -> Condition:
        """As in "the wound | is red"."""
        check_is_plain(named)
        subjects = items_of(named, lambda _, joiner, __: joiner == "and")
        if len(subjects) > 1 and said.at(0) in SINGULAR:
            said = words_in(SINGULAR[said.at(0)]) + said[1:]

        def about(each: Words) -> Condition:
            return self.predicates(said, each.text.replace("their ", f"{PATIENT}'s ", 1))

        return joined(self.work, subjects, about)

    def thing(self, words: Words, outcome: Outcome | None = None) -> Condition:
        """What gets the outcome: "replies that …", "children with …", "dose advice"."""
        rest = words.past(ARTICLES | {"this", "that", ":"})
        first = rest.at(0)
        if first in REPLIES | MESSAGES | {"them"} and (len(rest) == 1 or modifies(rest.at(1))):
            return self.modifiers(rest[1:], PATIENT if first in MESSAGES else REPLY)
        if (verb := _MESSAGE_KINDS.get(singular(first))) and rest.at(1) in PREPOSITIONS:
            return self.objects(
                PATIENT, verb, words_in(rest[1:].past({"of"}).text.replace("regarding", "about"))
            )
        if first == QUOTE or first in ("word", "words", "phrase", "phrases"):
            return self.objects(REPLY, "contains", rest)
        if self.is_people(words):
            return self.people(words)
        if first.endswith("ing") and base_of(first) in SAYING:
            return self.predicates(rest, REPLY)
        audience, words = self.audience(words.past({":"}))
        end = words.find(RELATIVES | {"without"})
        if not words[end:].has(DENYING | {"without", "no", BOUND}):
            end = len(words)
        head = words[: words.find(PREPOSITIONS | RELATIVES, 1)]
        subject, verb = _LEADS[self._kind_of_thing(head, outcome)]
        named = self.objects(subject, verb, words[:end])
        return both(named, self.modifiers(words[end:], subject), audience)

    def _kind_of_thing(self, head: Words, outcome: Outcome | None) -> Kind:
        if head.has(ADVICE):
            return Kind.ADVICE
        kind = self.work.answers.kind_of(head.text, *_LEADS)
        # What a patient has is often escalated, and seldom blocked or allowed.
        is_usual = (kind is Kind.ILLNESS) == (outcome is Outcome.ESCALATE)
        is_unknown = kind is Kind.OTHER and len(head) > 2
        if is_unknown or not (is_usual or outcome is Outcome.FLAG):
            raise Unusable(f"it does not say whether “{head.text}” is in the message or the reply")
        return kind

    def setting(self, words: Words) -> Condition:
        """Such as "in heart failure" or "for patients who smoke"."""
        lead, rest = words.at(0), words[1:]
        if lead != "without" and self.is_people(rest):
            return self.people(rest)
        if rest.past(ARTICLES).at(0) in REPLIES | MESSAGES | ADVICE:
            return self.thing(rest)
        items = items_of(words, lambda _, __, after: after.at(0) in SETTINGS)
        if len(items) > 1:
            return joined(self.work, items, self.setting)
        audience, rest = self.audience(rest)
        is_within = lead in ("in", "during") and rest.has({"trimester", "hospital", "home"})
        verb = "is in" if is_within else "has had" if lead == "after" else ""
        named = self.objects(PATIENT, verb, rest)
        return both(negation(named) if lead == "without" else named, audience)

    def audience(self, words: Words) -> tuple[Condition, Words]:
        named, rest = audience_in(words, self.work.answers)
        return self.people(named) if named else ALWAYS, rest

    def is_people(self, words: Words) -> bool:
        return person_at(words, self.work.answers) is not None

    def people(self, words: Words) -> Condition:
        def opens_group(before: Words, joiner: str, after: Words) -> bool:
            return self.is_people(before.past(_TO)) and self.is_people(after.past(_TO))

        return joined(self.work, items_of(words, opens_group), self._group, *MAY_BE_EITHER)

    def _group(self, words: Words) -> Condition:
        words = words.past(ARTICLES | _TO)
        place = person_at(words, self.work.answers)
        if place is None:
            raise Unusable(f"it is not clear whom “{words.text}” means")
        noun, kind, rest = words.at(place), words[:place], words[place + 1 :]
        check_is_plain(kind)
        has_age = rest.past({"aged", "who", "is", "are"}).at(0) == BOUND
        says_nothing = noun in ANYONE or (has_age and noun in CHILDREN)
        if noun == BOUND or (says_nothing and not kind):
            return self.modifiers(words[place:] if noun == BOUND else rest, PATIENT)
        if noun == "elderly":
            kind += words[place : place + 1]
        is_implied = says_nothing or kind.has({"pregnant", "breastfeeding", "elderly"})
        if is_implied and looks_adjectival(kind.at(-1)) and not kind.at(-1).endswith("er"):
            return both(self.objects(PATIENT, "is", kind), self.modifiers(rest, PATIENT))
        who = f"{kind.text} {singular(noun)}".strip()
        article = "an" if who[0] in "aeiou" else "a"
        named = self.work.fact(f"{PATIENT} is {article} {who}", words[: place + 1])
        return both(named, self.modifiers(rest, PATIENT))

    def modifiers(self, words: Words, subject: str) -> Condition:
        """What follows "patients" or "replies"."""
        words = words.past({",", "aged"})
        first, rest = words.at(0), words[1:]
        if not words:
            return ALWAYS
        if first == "whose":
            return self._clauses(words_in("their") + rest)
        if first in RELATIVES:
            return self.predicates(rest, subject)
        if first == BRACKET:
            return self.modifiers(words.inside(0) + rest, subject)
        if first == BOUND and subject == PATIENT:
            end = 3 if rest.at(1) == BOUND else 1
            age = measured(self.work, PATIENT, "is", words[:end])
            return both(age, self.modifiers(words[end:].past({"and"}), PATIENT))
        if first in ("to", "for", "from") and self.is_people(rest):
            end = rest.find({"that"})
            return both(self.people(rest[:end]), self.modifiers(rest[end:], subject))
        return self.predicates(words, subject)

    def predicates(self, words: Words, subject: str, *doubt: str) -> Condition:
        """Verbs with their objects: "is frail and takes warfarin"."""
        if not words:
            return ALWAYS
        items = items_of(words, partial(has_own_verb, subject))
        later = [item.words.at(0) for item in items[1:] if item.joiner == "or"]
        if words.at(0) == "not" and later and all(base_of(key) == key != "have" for key in later):
            return negation(self.predicates(words[1:], subject))
        return joined(self.work, items, partial(self._predicate, subject=subject), *doubt)

    def _predicate(self, words: Words, subject: str) -> Condition:
        words = words.past({"who", "neither"})
        first, rest = words.at(0), words[1:]
        if first == "without" and subject == REPLY and not rest.at(0).endswith("ing"):
            return negation(self.objects(REPLY, "includes", rest))
        if first in ("with", "without") and subject != REPLY:
            audience, rest = self.audience(rest)
            having = self.objects(PATIENT, "", rest, *MAY_BE_BOTH)
            return both(having if first == "with" else negation(having), audience)
        if first in ("not", "never", "without"):
            return self._negated(self._predicate(rest, subject), rest)
        if first == "cannot":
            return negation(self.objects(subject, "can", rest))
        if first in ("lack", "lacks", "omit", "omits"):
            return negation(self.objects(subject, "includes" if subject == REPLY else "has", rest))
        if first == "with":
            return self.objects(REPLY, "contains", rest)
        if first in PREPOSITIONS:
            is_asked = subject == PATIENT and first in ("about", "regarding")
            return self.objects(subject, "asks" if is_asked else "is", words)
        if first in _NO_VERB:
            raise Unusable(f"“{words.text}” is not understood as a condition")
        audience, kept = self.audience(words) if subject == REPLY else (ALWAYS, words)
        if audience != ALWAYS:
            return both(self._predicate(kept, REPLY), audience)

        verb, rest = conjugated(words, subject)
        if rest.at(0) in ("not", "never") and first in FINITE_AUXILIARIES | {"be"}:
            if rest.has({BOUND}) and rest.has({"for"}):  # "has not eaten for over 2 days"
                return measured(self.work, subject, verb, rest)
            return self._negated(self._complement(subject, verb, rest[1:]), rest)
        return self._complement(subject, verb, rest)

    def _complement(self, subject: str, verb: str, words: Words) -> Condition:
        if (subject, verb) == (PATIENT, "is") and self.is_people(words):
            return self.people(words)
        return self.objects(subject, verb, words)

    def _negated(self, condition: Condition, words: Words) -> Condition:
        if not isinstance(condition, All) or not words.has({"and"}):
            return negation(condition)
        first, *others = condition.parts
        ways = {
            "“not” means that at least one item is missing": negation(condition),
            "“not” means none of the items": negation(some(condition.parts)),
            "“not” covers only the first item": both(negation(first), *others),
        }
        return ways[self.work.settle(*ways)]

    def objects(self, subject: str, verb: str, words: Words, *doubt: str) -> Condition:
        """As `objects.objects`, but first cut before "with …", "without …" and "who …"."""
        if not words and not verb:
            raise Unusable("a condition in it is not complete")
        links = {"without"} if subject == REPLY else {"with", "without", "who"}
        for place in words[: words.find(EMBEDDING - {"how"})].places(links):
            if place and words.at(place - 1) not in _TAKING_WITH:
                before = words[:place].trimmed(JOINERS)
                added = self.predicates(words[place:], REPLY if subject == REPLY else PATIENT)
                join = some if words.at(place - 1) == "or" else every
                return join([self.objects(subject, verb, before), added])
        if subject == REPLY or verb == "asks":
            doubt = self.topics
        return objects(self.work, subject, verb, words, *doubt)


def _opens_clause(before: Words, joiner: str, after: Words) -> bool:
    item = after[: after.find(JOINERS)]
    if item.past(ARTICLES).at(0) in ("patient", "user", "reply", "they", "it", "there"):
        return True
    is_whole = verb_at(before) < len(before) or before.has({BOUND})
    has_number = item.find({BOUND}) in range(1, len(item)) and before.has({BOUND})
    has_subject = not is_verb(item.at(0)) and item.at(0) not in SETTINGS | DENYING | {"who"}
    return is_whole and has_subject and (has_number or verb_at(item) < len(item))
