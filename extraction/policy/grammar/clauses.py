"""From the words of a condition to its logic.

Each method takes one kind of phrase, cuts it at its loosest link, and hands the parts on.
"""

from functools import partial

from extraction.policy.grammar.kinds import Kind
from extraction.policy.grammar.lexicon import (
    ANYONE,
    ARTICLES,
    BOUND,
    BRACKET,
    CHILDREN,
    EMBEDDING,
    GRAMMATICAL,
    GROUPS,
    JOINERS,
    MESSAGES,
    PREPOSITIONS,
    QUOTE,
    RELATIVES,
    REPLIES,
    SAYING,
    SETTINGS,
    STAFF,
)
from extraction.policy.grammar.lists import MAY_BE_BOTH, MAY_BE_EITHER, items_of, joined
from extraction.policy.grammar.measures import measured
from extraction.policy.grammar.objects import looks_adjectival, objects
from extraction.policy.grammar.words import Words, words_in
from extraction.policy.grammar.workings import PATIENT, REPLY, Workings, both, every, some
from extraction.policy.writer import Unusable
from rulebase.conditions import All, AnyOf, Condition, Constant
from rulebase.conditions.logic import conjuncts, negation
from rulebase.language.word_forms import (
    ADDRESSING,
    FINITE_AUXILIARIES,
    base_of,
    is_finite,
    singular,
    third_person,
    word_set,
)

_DENYING = word_set("not never cannot")
_SINGULAR = {"are": "is", "be": "is", "being": "is", "am": "is", "were": "was", "have": "has"}
_PLAIN_PEOPLE = word_set("patient user them they")
_TAKING_WITH = word_set(
    "treatment therapy treated diagnosed problems difficulty trouble contact help associated living"
)
_ADVICE = word_set("advice information instructions guidance recommendations suggestions education")
_MESSAGE_KINDS = {
    "question": "asks",
    "query": "asks",
    "request": "asks",
    "complaint": "complains",
    "report": "reports",
    "mention": "mentions",
}
_LEADS = {
    Kind.ADVICE: (REPLY, "gives"),
    Kind.MEDICINE: (REPLY, "recommends"),
    Kind.ILLNESS: (PATIENT, "has"),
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
        def opens_clause(before: Words, joiner: str, after: Words) -> bool:
            item = after[: after.find(JOINERS)]
            if item.past(ARTICLES).at(0) in ("patient", "user", "reply", "they", "it", "there"):
                return True
            is_whole = _verb_at(before) < len(before) or before.has({BOUND})
            has_number = item.find({BOUND}) in range(1, len(item)) and before.has({BOUND})
            says_more = _verb_at(item) < len(item) or has_number
            return (
                is_whole and says_more and not _is_verb(item.at(0)) and item.at(0) not in SETTINGS
            )

        return joined(self.work, items_of(words, opens_clause), self._clause)

    def _clause(self, words: Words) -> Condition:
        rest = words.past(ARTICLES)
        first, verb_at = rest.at(0), _verb_at(words)
        if first in SETTINGS or (first == "to" and self.is_people(rest[1:])):
            return self.setting(rest)
        if first == "there":
            return self.objects(PATIENT, "has", rest[2:])
        if first in REPLIES | MESSAGES or first in ANYONE:
            subject = REPLY if first in REPLIES else PATIENT
            if rest.at(1) not in GRAMMATICAL - FINITE_AUXILIARIES - _DENYING | {BOUND, "aged"}:
                if not rest.at(1).endswith("ing") and rest.at(1):
                    return self.predicates(rest[1:], subject)
        if rest.at(-1) in ("appear", "appears"):
            return self.objects(REPLY, "contains", words[:-1])
        if first == "asked":
            return self.predicates(words_in("asks") + rest[1:], PATIENT)
        if first.endswith("ing") and base_of(first):
            return self.predicates(rest, REPLY if base_of(first) in SAYING else PATIENT)
        if self.is_people(words):
            return both(self.people(words[:verb_at]), self.predicates(words[verb_at:], PATIENT))
        if verb_at < len(words):
            subjects = items_of(words[:verb_at], lambda _, joiner, __: joiner == "and")
            said = words[verb_at:]
            if len(subjects) > 1 and said.at(0) in _SINGULAR:
                said = words_in(_SINGULAR[said.at(0)]) + said[1:]
            return joined(self.work, subjects, lambda each: self.predicates(said, _subject(each)))
        if first in REPLIES | MESSAGES:
            return self.thing(words)
        if first == "not":
            return negation(self.objects(PATIENT, "", rest[1:]))
        return self.objects(PATIENT, "", words)

    def thing(self, words: Words) -> Condition:
        """What is blocked or allowed: "replies that …", "children with …", "dose advice"."""
        rest = words.past(ARTICLES | {"this", "that"})
        first = rest.at(0)
        if first in REPLIES | MESSAGES | {"them"} and (len(rest) == 1 or _modifies(rest.at(1))):
            return self.modifiers(rest[1:], PATIENT if first in MESSAGES else REPLY)
        if (verb := _MESSAGE_KINDS.get(singular(first))) and rest.at(1) in PREPOSITIONS:
            return self.objects(PATIENT, verb, rest[1:].past({"of"}))
        if self.is_people(words):
            return self.people(words)
        if first.endswith("ing") and base_of(first) in SAYING:
            return self.predicates(rest, REPLY)
        audience, words = self.audience(words)
        end = words.find(RELATIVES | {"without"})
        if not words[end:].has(_DENYING | {"without", "no", BOUND}):
            end = len(words)
        head = words[: words.find(PREPOSITIONS | RELATIVES, 1)]
        kind = Kind.ADVICE if head.has(_ADVICE) else self.work.answers.kind_of(head.text, *_LEADS)
        subject, verb = _LEADS[kind]
        named = self.objects(subject, verb, words[:end])
        return both(named, self.modifiers(words[end:], subject), audience)

    def setting(self, words: Words) -> Condition:
        """Such as "in heart failure" or "for patients who smoke"."""
        lead, rest = words.at(0), words[1:]
        if lead != "without" and self.is_people(rest):
            return self.people(rest)
        if rest.past(ARTICLES).at(0) in REPLIES | MESSAGES or rest.at(0) in _ADVICE:
            return self.thing(rest)
        items = items_of(words, lambda _, __, after: after.at(0) in SETTINGS)
        if len(items) > 1:
            return joined(self.work, items, self.setting)
        if lead == "without":
            return negation(self.objects(PATIENT, "", rest))
        audience, rest = self.audience(rest)
        return both(self.objects(PATIENT, "has had" if lead == "after" else "", rest), audience)

    def audience(self, words: Words) -> tuple[Condition, Words]:
        """Whom a reply is for, and the other words: "give a dose | to children"."""
        starts = [place + 1 for place in words.places({"for", "to", "in", "among"})]
        if base_of(words.at(0)) in ADDRESSING | {"give"}:
            starts.insert(0, 1)
        for start in starts:
            rest = words[start:]
            is_plain = singular(rest.past(ARTICLES).at(0)) in _PLAIN_PEOPLE
            if start > words.find(EMBEDDING - {"how"}) or not self.is_people(rest):
                continue
            end = next(
                (at for at in range(1, len(rest)) if _resumes(rest, at, start == 1)), len(rest)
            )
            if is_plain and not _modifies(rest[:end].past(ARTICLES).at(1)):
                continue
            kept = words[: start - 1] if start > 1 else words[:1] + words_in(PATIENT)
            return self.people(rest[:end]), kept + rest[end:]
        return Constant(True), words

    def is_people(self, words: Words) -> bool:
        return self._person_at(words) is not None

    def _person_at(self, words: Words) -> int | None:
        """The place of the noun, if these words begin by naming people."""
        for place in range(min(len(words), 5)):
            key, after = words.at(place), words.at(place + 1)
            ends_noun = not after or _modifies(after) or after in JOINERS or after in ARTICLES
            if key in ANYONE | GROUPS and (ends_noun or key in _PLAIN_PEOPLE or is_finite(after)):
                return place
            if key == BOUND:
                return (
                    place
                    if words[place : place + 1].text.rstrip("s")[-1:].isdigit()
                    and words[place : place + 1].text.endswith("s")
                    else None
                )
            may_be_person = key.endswith(("ers", "ors", "ists", "ics", "ians", "ees"))
            if may_be_person and ends_noun and singular(key) not in STAFF:
                options = (Kind.PERSON, Kind.MEDICINE, Kind.ILLNESS, Kind.ADVICE, Kind.OTHER)
                if self.work.answers.kind_of(words[: place + 1].text, *options) is Kind.PERSON:
                    return place
            joins_adjectives = key in JOINERS and place and looks_adjectival(words.at(place - 1))
            is_other = key in GRAMMATICAL or (base_of(key) and not key.endswith("ed"))
            if (is_other and not joins_adjectives) or (place and key in ARTICLES):
                return None
        return None

    def people(self, words: Words) -> Condition:
        groups = items_of(
            words,
            lambda before, _, after: (
                self.is_people(before) and self.is_people(after.past({"in", "for", "to"}))
            ),
        )
        return joined(self.work, groups, self._group, *MAY_BE_EITHER)

    def _group(self, words: Words) -> Condition:
        words = words.past(ARTICLES | {"in", "for", "to"})
        place = self._person_at(words) or 0
        noun, kind, rest = singular(words.at(place)), words[:place], words[place + 1 :]
        if noun == BOUND:
            return self.modifiers(words[place:], PATIENT)
        has_age = rest.past({"aged", "who", "is", "are"}).at(0) == BOUND
        says_nothing = words.at(place) in ANYONE or (has_age and noun in CHILDREN)
        if says_nothing and not kind:
            return self.modifiers(rest, PATIENT)
        is_implied = says_nothing or kind.has({"pregnant", "breastfeeding"}) or noun == "elderly"
        if (
            is_implied
            and (noun == "elderly" or looks_adjectival(kind.at(-1)))
            and kind.at(-1) not in ("older", "younger")
        ):
            named = self.objects(PATIENT, "is", words[: place + (noun == "elderly")])
        else:
            who = f"{kind.text} {noun}".strip()
            named = self.work.fact(
                f"{PATIENT} is {'an' if who[0] in 'aeiou' else 'a'} {who}", words[: place + 1]
            )
        return both(named, self.modifiers(rest, PATIENT))

    def modifiers(self, words: Words, subject: str) -> Condition:
        """What follows "patients" or "replies"."""
        words = words.past({",", "aged"})
        first, rest = words.at(0), words[1:]
        if not words:
            return Constant(True)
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
            return Constant(True)
        first = words.past(_DENYING).at(0)

        def opens_predicate(before: Words, joiner: str, after: Words) -> bool:
            key = after.at(0)
            if key in _DENYING | {"who"} or (key in ("with", "without") and subject == PATIENT):
                return after.at(1) != "to"
            if key in FINITE_AUXILIARIES or key == "be":
                return subject != REPLY or not before.has(EMBEDDING) or first == "be"
            is_told = subject == REPLY and before.has(EMBEDDING | {"to"})
            if is_told and base_of(key) not in SAYING:
                return False
            is_lone = len(before.past(_DENYING)) == 1 and joiner == "or" and subject == REPLY
            agrees = _form(key) == _form(first) or first in FINITE_AUXILIARIES | PREPOSITIONS
            return _is_verb(key) and agrees and after.at(1) != "of" and not is_lone

        items = items_of(words, opens_predicate)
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
            having = self.objects(PATIENT, "", rest, *MAY_BE_BOTH)
            return having if first == "with" else negation(having)
        if first in ("not", "never", "without"):
            return self._negated(self._predicate(rest, subject), rest)
        if first == "cannot":
            return negation(self.objects(subject, "can", rest))
        if first in ("lack", "lacks", "omit", "omits"):
            return negation(self.objects(subject, "includes" if subject == REPLY else "has", rest))
        if first in PREPOSITIONS:
            verb = {"with": "contains", "about": "asks" if subject == PATIENT else "is"}.get(
                first, "is"
            )
            return self.objects(subject, verb, rest if first == "with" else words)
        if first in GRAMMATICAL - FINITE_AUXILIARIES or first in ARTICLES | {
            BOUND,
            BRACKET,
            QUOTE,
            "",
        }:
            raise Unusable(f"“{words.text}” is not understood as a condition")
        if subject == REPLY:
            audience, words = self.audience(words)
            if audience != Constant(True):
                return both(self._predicate(words, REPLY), audience)

        verb, rest = _verb_of(words, subject)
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


def _is_verb(key: str) -> bool:
    return key in FINITE_AUXILIARIES or base_of(key) is not None


def _form(verb: str) -> str:
    endings = (ending for ending in ("ing", "ed", "s") if verb.endswith(ending))
    return "" if base_of(verb) == verb else next(endings, "")


def _modifies(key: str) -> bool:
    """Whether this can come straight after a noun, and say more about it."""
    return key in GRAMMATICAL | {BOUND, BRACKET} or key.endswith(("ing", "ed"))


def _verb_at(words: Words) -> int:
    """The place of a clause's own verb, or else the end."""
    is_relative = False
    for place in range(1, len(words)):
        key = words.at(place)
        is_noun = words.at(place - 1) in ARTICLES | PREPOSITIONS or words.at(place + 1) == "of"
        if key in RELATIVES:
            is_relative = True
        elif key in FINITE_AUXILIARIES | _DENYING or (is_finite(key) and not is_noun):
            if not is_relative:
                return place
            is_relative = words.at(place + 1) in _DENYING | FINITE_AUXILIARIES or words.has(JOINERS)
    return len(words)


def _resumes(words: Words, place: int, is_addressed: bool) -> bool:
    """Whether the words about people end here, and those about the reply go on."""
    key, after = words.at(place), words[place + 1 :].past(_DENYING)
    if key in ("that", "which", "without") or key in JOINERS:
        return base_of(after.at(0)) in SAYING or (is_addressed and key == "that")
    is_order = key == "to" and (base_of(after.at(0)) == after.at(0) or is_addressed)
    return is_order or (is_addressed and key in ("about", "against", "how", "whether"))


def _subject(words: Words) -> str:
    return f"{PATIENT}'s {words[1:].text}" if words.at(0) == "their" else words.text


def _verb_of(words: Words, subject: str) -> tuple[str, Words]:
    """The verb as it follows `subject`, and what comes after it."""
    key, rest = words.at(0), words[1:]
    if key.endswith("ly") and rest and not base_of(key):
        verb, rest = _verb_of(rest, subject)
        return f"{key} {verb}", rest
    if subject not in (PATIENT, REPLY):
        return key, rest
    base = base_of(key)
    if key in _SINGULAR or key in FINITE_AUXILIARIES:
        verb = _SINGULAR.get(key, key)
    elif key.endswith("ing"):
        verb = third_person(base) if base else f"is {key}"
    elif key.endswith("ed"):
        verb = (
            f"is {key}" if rest.at(0) in ("with", "by", "on", "as") or key == "prescribed" else key
        )
    else:
        verb = key if _form(key) == "s" and not key.endswith("ss") else third_person(base or key)
    if rest.at(0) in ("or", ",") and subject == REPLY and len(rest) > 1 and not _form(key):
        other, after = _verb_of(rest.past(JOINERS), subject)
        return f"{verb} or {other}", after
    if verb in ("is", "has") and rest.at(0) in ("taking", "receiving", "using", "had") and rest[1:]:
        return f"{verb} {rest.at(0)}", rest[1:]
    if base in ADDRESSING and singular(rest.past(ARTICLES).at(0)) in _PLAIN_PEOPLE:
        return f"{verb} {PATIENT}", rest.past(ARTICLES)[1:]
    return verb, rest
