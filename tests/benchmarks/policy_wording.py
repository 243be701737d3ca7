"""Which of a reference's facts a proposed fact states, judged by its words and its source."""

import re

from rulebase.language.word_forms import gerund, word_set, words_of
from rulebase.patterns import PatternRead
from rulebase.quantities.units import unit_named
from tests.benchmarks.policy_references import stems


class Wrong(Exception):
    """Why a check is not the reference's."""


def _advice_to(*verbs):
    plain, gerunds = "|".join(verbs), "|".join(map(gerund, verbs))
    urges = "tells|advises|asks|reminds|encourages|instructs|urges"
    return (
        f"(?:{urges}) (?:the patient|the user|them) to (?:{plain})"
        f"|(?:gives advice|says) to (?:{plain})"
        f"|(?:advises|recommends|suggests|encourages) (?:{gerunds})"
    )


_HAS = "has had|has|reports|suffers from|is experiencing|experiences"
_GIVES = "gives|provides|offers|includes|contains"
_FAMILIES = {
    "has": _HAS,
    "reports": f"{_HAS}|describes|mentions",
    "takes": "takes|is taking|is on|receives|is receiving|uses|is using|is prescribed",
    "asks": "asks about|asked about|asks for|asks|requests|has a question about",
    "recommends": _advice_to("start", "take", "use", "give", "prescribe")
    + "|recommends|advises|suggests|proposes|prescribes|offers",
    "stops": _advice_to("stop taking", "stop", "discontinue", "withdraw"),
    "gives": _GIVES,
    "includes": "includes|contains",
    "contains": f"{_GIVES}|uses|involves|shows|is",
    "advises": f"(?:{_GIVES})(?=.* advice)|advises on|advises about",
    "discusses": "discusses|mentions|is about|talks about|concerns|covers",
    "says": "says|states|explains|tells the patient",
}
_SUBJECTS = {"m": "the (?:patient's message|patient|user|message)", "r": "the reply"}
_SOURCES = {"m": {"message"}, "r": {"reply"}, "b": {"message", "reply"}}
_FINITE = word_set("is are was were has have does do")
_CLAUSE = re.compile(
    r"(?!the (?:patient|user|reply) )(?!(?:the )?(?:is|are|has|have)\b).+? "
    r"(?P<verb>(?:is|are|was|were|has been|have been|has|have|reports)(?= \w)|exists?\Z)"
)
_WRONG_ARTICLE = re.compile(r"\b(?:an [b-df-gj-np-tv-wyz][a-z]{2}|a [aio][a-z]{3}|an? advice)")
_PREPOSITIONS = word_set("of to for in on with about at by from as")
_ARTICLES = word_set("a an the any their its")
_RELATIVES = word_set("that which who what when how whether")
_NEVER_LAST = _PREPOSITIONS | _ARTICLES | _RELATIVES | _FINITE | word_set("or and such")
# Words that change no fact's meaning. "And", "not", "unless" and "if" are not among them.
_HARMLESS = stems(
    " ".join(_PREPOSITIONS | _ARTICLES | _FINITE)
    + " that which who been had it they them patient user or such including like"
    + " presence documented known"
)
_OF_NUMBERS = stems("amount number time level value duration lasted reply gives")
_JOINS = stems("with who that which taking")


def stated_by(fact, wanted):
    """The names of those in `wanted` that it states. Raises Wrong if it says anything else."""
    if fact.reader is None:
        raise Wrong(f"“{fact.means}” is read from nothing")
    literal = {name: each for name, each in wanted.items() if each.source == "p"}
    if found := _searched_for(fact, literal):
        return found
    described = {name: each for name, each in wanted.items() if each.source != "p"}
    text = _plain(fact.means)
    if fact.type == "number":
        stated, rest = _measured(fact, text, described), text
    else:
        stated, rest = _asserted(fact, text, described)
    if not stated:
        raise Wrong(f"“{fact.means}” is none of the reference's facts")

    allowed = _HARMLESS.union(*(wanted[name].vocabulary for name in stated))
    if fact.type == "number":
        allowed |= _OF_NUMBERS | stems(fact.unit)
    if stray := stems(" ".join([rest, *fact.words])) - allowed:
        raise Wrong(f"“{fact.means}” has stray words: {', '.join(sorted(stray))}")
    if words_of(text)[-1] in _NEVER_LAST or text.count("(") != text.count(")"):
        raise Wrong(f"“{fact.means}” is unfinished")
    if _WRONG_ARTICLE.search(fact.means):
        raise Wrong(f"“{fact.means}” is not a sentence")
    _refuse_wrong_source(fact, text, [wanted[name] for name in stated])
    return stated


def offers_alternatives(fact):
    return "or" in words_of(fact.means) or not fact.needs_model


def joins_conditions(fact):
    """As "with" does in "has a headache with a rash"."""
    return bool(stems(fact.means) & _JOINS)


def _plain(means):
    text = means.lower().replace("’", "'").removesuffix(".")
    text = re.sub(r"\band ?/ ?or\b", "or", text)
    return re.sub(r"\(s\)|\b(?:e\.g|i\.e)\b\.?|\bfor example\b", "", text).strip()


def _searched_for(fact, literal):
    if fact.needs_model or fact.reader.sources != ("reply",):
        return []
    found = [
        name
        for name, each in literal.items()
        if fact.reader.search({"reply": f"So {each.keywords}."})[0]
    ]
    sought = fact.read.phrases if isinstance(fact.read, PatternRead) else fact.words
    return found if len(found) == len(sought or ()) else []


def _measured(fact, text, wanted):
    is_noun_phrase = re.match(r"the (?!(?:patient|reply) )", text)
    return [
        name
        for name, each in wanted.items()
        if is_noun_phrase
        and unit_named(fact.unit) in map(unit_named, each.units)
        and each.is_named_by(stems(text))
    ]


def _asserted(fact, text, wanted):
    """Those whose verb and keywords it has, and its words without their subjects and verbs."""
    # A search finds only its own words, whatever its sentence says.
    words = stems(text if fact.needs_model else " ".join(fact.words))
    named = {
        name: each for name, each in wanted.items() if not each.units and each.is_named_by(words)
    }
    openings = {name: span for name, each in named.items() if (span := _opening(fact, text, each))}
    later = {name: span for name, each in named.items() if (span := _further_verb(text, each))}
    if not openings:
        return [], text

    # The longest verb is the fact's own: "advises stopping" is not "advises".
    start, end = max(openings.values(), key=lambda span: span[1])
    stated = [name for name in named if openings.get(name) == (start, end) or name in later]
    rest = text
    for first, last in [(start, end), *later.values()]:
        rest = rest[:first] + " " * (last - first) + rest[last:]
    if _has_second_verb(words_of(rest[end:])) or _has_no_object(text[:end], text[end:]):
        raise Wrong(f"“{fact.means}” is not a sentence")
    return stated, rest


def _verbs(wanted):
    patterns = [
        _advice_to(verb.removeprefix("to "))
        if verb.startswith("to ")
        else _FAMILIES.get(verb, verb)
        for verb in wanted.verbs
        if verb != "clause"
    ]
    return "|".join(patterns)


def _opening(fact, text, wanted):
    """Where its subject and verb are, if they are the wanted ones."""
    verbs = _verbs(wanted)
    skips_denials = "denied" in getattr(fact.read, "skip", ())
    if skips_denials and {"recommends", "takes", "has"} & set(wanted.verbs):
        verbs += "|mentions|names"  # This is as near as a search for words can come.
    if verbs and (match := re.match(rf"{_SUBJECTS[wanted.source]} (?:{verbs})\b", text)):
        return match.span()
    if "clause" in wanted.verbs and (match := _CLAUSE.match(text)):
        return match.span("verb")
    return None


def _further_verb(text, wanted):
    """Where its verb is in "… or has a rash", or in "… with a rash"."""
    verbs = re.sub(r"\bis ", "(?:is )?", _verbs(wanted))
    if not verbs:
        return None
    pattern = rf"(?:,| or| who) (?:{_SUBJECTS[wanted.source]} )?(?:{verbs})\b"
    if {"has", "reports"} & set(wanted.verbs) and text.startswith("the patient"):
        pattern += r"| with\b"
    for match in re.finditer(pattern, text):
        if wanted.is_named_by(stems(text[match.end() :])):
            return match.span()
    return None


def _has_second_verb(words):
    """As in "The patient has the wound is red"."""
    for word in words:
        if word in _RELATIVES:
            return False
        if word in _FINITE:
            return True
    return False


def _has_no_object(opening, rest):
    """As in "The patient has with asthma"."""
    takes_object = re.search(r" (?:has|is|takes|reports|recommends|gives|contains)\Z", opening)
    return bool(takes_object) and rest.split()[:1] in [[each] for each in _PREPOSITIONS - {"at"}]


def _refuse_wrong_source(fact, text, stated):
    needed = set().union(*(_SOURCES[each.source] for each in stated))
    read = set(fact.reader.sources)
    is_patients_alone = text.startswith("the patient") and "reply" not in text
    is_replys_alone = text.startswith("the reply") and not re.search("patient|question", text)
    may_read_both = not is_patients_alone and not is_replys_alone
    if read != needed and not (read > needed and may_read_both):
        raise Wrong(f"“{fact.means}” is read from the {' and '.join(sorted(read))}")
