"""What follows a verb, as facts: "has | a fever or a rash", "contains | the words …"."""

from extraction.policy.grammar import numbers
from extraction.policy.grammar.kinds import Kind
from extraction.policy.grammar.lexicon import (
    ARTICLES,
    BOUND,
    BRACKET,
    CONDITIONALS,
    EMBEDDING,
    JOINERS,
    MODALS,
    PREPOSITIONS,
    QUOTE,
    STOPS,
    looks_adjectival,
)
from extraction.policy.grammar.lists import Item, items_of, joined
from extraction.policy.grammar.measures import measured
from extraction.policy.grammar.verbs import is_verb
from extraction.policy.grammar.words import Words, words_in
from extraction.policy.grammar.workings import PATIENT, REPLY, Workings, both, some
from extraction.policy.writer import Unusable
from rulebase.conditions import AtLeast, Condition, Name
from rulebase.conditions.logic import negation
from rulebase.english import listed
from rulebase.facts import Fact
from rulebase.language.word_forms import base_of, word_set
from rulebase.phrases import pattern_of

_LONGEST_FACT = 30
_COUNTS = word_set("1 2 3 4 5 one two three four five")
_LITERALLY = word_set("word words phrase phrases term terms")
_USING = word_set("contains includes uses says mentions gives writes")
_LOGIC = CONDITIONALS | MODALS | word_set("not no without only is are")
_SECOND_THOUGHTS = STOPS | word_set("unless or-if but rather instead however although")
_POINTING = word_set("this these such above below also otherwise following same combination")
_VAGUE = word_set("appropriate necessary possible needed relevant applicable indicated required")
_SIGNS = {"bradycardia": "heart rate", "tachycardia": "heart rate", "fever": "temperature"}
_VERBS = {Kind.MEDICINE: "takes", Kind.ILLNESS: "has", Kind.ADJECTIVE: "is"}


def objects(work: Workings, subject: str, verb: str, words: Words, *doubt: str) -> Condition:
    """With no `verb`, the model says whether the patient has, takes or is each thing."""
    if words.at(0) in ("no", "neither") and not words.has({"and", "but"}):
        if words.has({"or"}) and _has_threshold(words):
            raise Unusable(f"it is not clear how far “no” reaches in “{words.text}”")
        return negation(objects(work, subject, verb, words[1:]))
    if words.has({"both"}):
        doubt = ()
    words = words.without({"both", "either"})
    if counted := _counted(work, subject, verb, words):
        return counted
    if verb in _USING and (literal := _literal(work, subject, words, *doubt)):
        return literal
    items = _listed(work, verb, words, is_said=subject == REPLY)
    if len(items) > 1:
        if _has_threshold(words) and any(item.words.at(0)[0].isdigit() for item in items[1:]):
            raise Unusable(f"it is not clear what each number measures in “{words.text}”")
        return joined(work, items, lambda item: objects(work, subject, verb, item), *doubt)
    for place in words.places({BRACKET}):
        if subject != REPLY and words.inside(place).has({BOUND}):
            return _with_threshold(work, subject, verb, words, place)
    if words.find({BOUND}) < words.find(EMBEDDING):
        check_is_plain(words.without({"is", "are", "but"}))
        return measured(work, subject, verb, words)
    return statement(work, subject, verb, words)


def statement(work: Workings, subject: str, verb: str, words: Words) -> Condition:
    check_is_plain(words)
    if not verb and words.text == "pregnancy":
        return work.fact(f"{subject} is pregnant", words)
    verb = verb or _verb_for(work, words)
    return work.fact(f"{subject} {verb} {words.past({'any'}).text}", words)


def _verb_for(work: Workings, words: Words) -> str:
    """Whether the patient has, takes or is this."""
    if words.has({"history"}):
        return "has a" if words.at(0) == "history" else "has"
    named = words.without({BRACKET, "concurrent", "concomitant"}).text
    kind = work.answers.kind_of(named, *_VERBS, Kind.ADVICE, Kind.OTHER)
    # "dementia (donepezil)" says more than what the patient has.
    brackets = [words.inside(at).text for at in words.places({BRACKET}) if kind is Kind.ILLNESS]
    kinds = [work.answers.kind_of(text, *_VERBS) for text in brackets if not text.isupper()]
    if Kind.MEDICINE in kinds:
        raise Unusable(f"it is not clear what the bracket in “{words.text}” applies to")
    if kind not in _VERBS:
        raise Unusable(f"the model did not take “{words.text}” for a condition or a medicine")
    return _VERBS[kind]


def check_is_plain(words: Words) -> None:
    """A fact must not hide a part of the rule's logic, nor lean on another sentence."""
    for place in words[: words.find(EMBEDDING)].places(_LOGIC):
        is_told = words.at(place) in ("not", "if") and words[: place + 2].has({"to", "whether"})
        if not is_told:
            word = words[place : place + 1].text
            raise Unusable(f"it is not clear what “{word}” applies to in “{words.text}”")
    hides_condition = any(words.inside(place).has({"if"}) for place in words.places({BRACKET}))
    if hides_condition or words.has(_SECOND_THOUGHTS) or len(words) > _LONGEST_FACT:
        raise Unusable(f"“{words.text}” says too much for one fact")
    if words.has(_POINTING):
        raise Unusable(f"“{words.text}” refers to something outside the sentence")
    if words and not words.without(_VAGUE | {"clinically"}):
        raise Unusable(f"it leaves to judgement when something is “{words.text}”")


def _listed(work: Workings, verb: str, words: Words, is_said: bool) -> list[Item]:
    """Each item with the words that the items share.

    Alternatives stay together as one fact unless each plainly stands alone, since a cut can make
    nonsense of "chronic kidney or liver disease".
    """

    def may_cut(before: Words, joiner: str, after: Words) -> bool:
        is_embedded = len(words) - len(after) > words.find(EMBEDDING)
        is_pair = before.at(-1) == BOUND == after.at(0)
        return bool(joiner) and not is_embedded and not is_pair

    first, *others = items_of(words, may_cut)
    if not others:
        return [first]
    shared = _shared_start(first.words, others[0].words, is_said)
    bare = [first.words[len(shared) :], *(item.words for item in others)]
    *earlier, last = (len(item.past(ARTICLES)) for item in bare)
    has_one_article = bare[0].at(0) in ("a", "an") and not any(map(_has_article, bare[1:]))
    if is_said and has_one_article and set(earlier) == {1} and last > 1:
        return [Item(words, "")]  # "a calm, clear and kind tone"
    lengths = {*earlier, last}
    stand_alone = (
        lengths == {1}
        or (len(lengths) == 1 and len(bare) > 2 and not is_said)
        or (all(map(_has_article, bare[1:])) and not first.words.has(PREPOSITIONS))
        or any(_has_threshold(item) for item in bare)
    )

    def opens_item(before: Words, joiner: str, after: Words) -> bool:
        if not may_cut(before, joiner, after) or (joiner == "or" and not stand_alone):
            return False
        shares_noun = len(after[: after.find(JOINERS)]) > 1 and after.at(0) not in ARTICLES
        if not shares_noun or verb == "is" or _has_threshold(before):
            return True
        last = before[-1:]
        if len(before[len(shared) :]) > 1 and not looks_adjectival(last.at(0)):
            return True
        options = (Kind.ILLNESS, Kind.MEDICINE, Kind.ADVICE, Kind.ADJECTIVE, Kind.OTHER)
        return work.answers.kind_of(last.text, *options) not in (Kind.ADJECTIVE, Kind.OTHER)

    first, *others = items_of(words, opens_item)
    return [first, *(item._replace(words=shared + item.words) for item in others)]


def _has_article(words: Words) -> bool:
    return words.at(0) in ARTICLES


def _shared_start(first: Words, second: Words, is_said: bool) -> Words:
    """Such as "advice on" or "a history of"."""
    for place in reversed(list(first.places(PREPOSITIONS))):
        key = first.at(place)
        if second.at(0) in PREPOSITIONS:
            return first[:place]
        if key == "to" and is_verb(first.at(place + 1)):
            return first[: place + (1 if is_verb(second.at(0)) else 2)]
        is_topic = is_said or key in ("about", "to") or first.at(place - 1) == "history"
        if place == 0 or (is_topic and second.at(0) not in ARTICLES and not base_of(second.at(0))):
            return first[: place + 1]
    return Words()


def _has_threshold(words: Words) -> bool:
    brackets = [words.inside(place) for place in words.places({BRACKET})]
    return any(each.has({BOUND}) for each in (words, *brackets))


def _with_threshold(work: Workings, subject: str, verb: str, words: Words, place: int) -> Condition:
    """In "low sodium (under 130)", the bracket says what the words before it mean."""
    named, inside = words[:place] + words[place + 1 :], words.inside(place).past({"e.g.", ","})
    if words.at(place + 1) not in {"", *PREPOSITIONS}:
        raise Unusable(f"it is not clear how the items of “{words.text}” are joined")
    if inside.at(0) == BOUND and words.at(place - 1) not in _SIGNS:
        return measured(work, subject, verb, words[:place] + inside + words[place + 1 :])
    if inside.at(0) == BOUND:
        inside = words_in(_SIGNS[words.at(place - 1)]) + inside
    threshold = objects(work, PATIENT, "has", inside)
    return both(objects(work, subject, verb, named), threshold) if named else threshold


def _counted(work: Workings, subject: str, verb: str, words: Words) -> Condition | None:
    """As in "at least two of: heat, pus, pain"."""
    of = words.find({"of"})
    count = words[:of].without({"at", "least", "or", "more", "any"})
    if of == len(words) or len(count) != 1 or count.at(0) not in _COUNTS:
        return None
    rest = words[of + 1 :].past({"the", "following", "these", ":"})
    parts = [objects(work, subject, verb, item.words) for item in items_of(rest, lambda *_: True)]
    needed = int(numbers.number_of(count.at(0)))
    if len(parts) < max(needed, 2):
        return None
    return some(parts) if needed == 1 else AtLeast(needed, tuple(parts), (1,) * len(parts))


def _literal(work: Workings, subject: str, words: Words, *doubt: str) -> Condition | None:
    """A pattern for quoted words, or for those after "the words"."""
    words = words.past(ARTICLES | {"of", "exact"})
    given = words.past(_LITERALLY).past({":"})
    is_quoted = not given.without({QUOTE, *JOINERS})
    is_bare = words.at(0) in _LITERALLY and not given.has({QUOTE, *PREPOSITIONS, *EMBEDDING})
    if not given or not (is_quoted or is_bare):
        return None

    def pattern(phrases: Words) -> Condition:
        found = [phrases[at : at + 1].text[1:-1].strip(" ,.") for at in phrases.places({QUOTE})]
        found = found or [item.words.text for item in items_of(phrases, lambda *_: True)]
        source = "reply" if subject == REPLY else "message"
        holder = "reply" if subject == REPLY else "patient's message"
        means = f"The {holder} contains {listed((f'“{each}”' for each in found), 'or')}."
        read = {"pattern": pattern_of(found), "in": source}
        return Name(work.name(Fact.model_validate({"means": means, "read": read}), phrases))

    return joined(work, items_of(given, lambda _, joiner, __: joiner == "and"), pattern, *doubt)
