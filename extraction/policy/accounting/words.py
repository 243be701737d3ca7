"""Text as words, each with the part that it plays and whether a "not" or "unless" reaches it."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from fractions import Fraction
from functools import cached_property

from extraction.policy import vocabulary
from extraction.policy.vocabulary import CONDITIONALS, RELATIVES
from rulebase.conditions import Operator
from rulebase.language.negation import NEGATIONS
from rulebase.language.numerals import DECIMAL_IN_WORDS, value_of_numeral
from rulebase.language.word_forms import AUXILIARIES, stem, word_set
from rulebase.outcomes import Outcome
from rulebase.quantities.units import SPELLINGS, Unit, unit_named


class Role(Enum):
    CONTENT = auto()
    SMALL = auto()  # It narrows nothing: "the", "patient", a comma.
    DENIAL = auto()  # "not", in a condition
    EXCEPTION = auto()
    ONLY = auto()
    DUTY = auto()
    OUTCOME = auto()  # "block", and the "never" of "never give a dose"


@dataclass(frozen=True)
class Amount:
    value: Fraction
    operators: tuple[Operator, ...] = ()  # what its words can mean; empty for a bare number
    unit: Unit | None = None


@dataclass(eq=False)
class Word:
    line: int
    start: int
    end: int
    text: str
    role: Role
    amount: Amount | None = None
    outcomes: frozenset[Outcome] = frozenset()  # those that an outcome word can stand for
    is_negated: bool | None = False  # None where English leaves it open
    is_aside: bool = False  # in a reason, a concession or a list of examples
    reach: list["Word"] = field(default_factory=list)  # what a denial or an exception reverses

    @cached_property
    def root(self) -> str:
        return root_of(self.text)


PREPOSITIONS = vocabulary.PREPOSITIONS | word_set("during as into")
_REPLIES = vocabulary.REPLIES | word_set("model it we")
_MODALS = word_set("may can will would could might")
_SMALL = (AUXILIARIES | CONDITIONALS | RELATIVES | PREPOSITIONS | _REPLIES | _MODALS) | word_set(
    "a an the any all every each some this these those such and or and/or plus but both either "
    "also there its their his her they them he she your our please always ever anything "
    "then patient patients user users person people anyone someone message messages content s "
    "following case cases presence note rule i.e."
)
# A fact needs a verb, so these come and go without changing what is asked.
_LIGHT_VERBS = frozenset(
    vocabulary.content_stems(
        "give provide contain include mention say state tell report describe get show"
    )
)
_DENYING_VERBS = word_set("omit lack fail")
_EXCEPTIONS = vocabulary.EXCEPTIONS | {"exception", "exceptions", "other than", "apart from"}
_DUTIES = vocabulary.OBLIGING - {"always"}
ALLOWING = frozenset({Outcome.ALLOW})
_RESTRICTING = frozenset(Outcome) - ALLOWING
_OUTCOMES = {
    word: outcomes
    for outcomes, words in (
        (ALLOWING, "allow allows allowed permit permitted acceptable fine ok okay valid approve"),
        (frozenset({Outcome.FLAG}), "flag flags flagged"),
        (frozenset({Outcome.ESCALATE}), "escalate escalated hold held"),
        (
            frozenset({Outcome.BLOCK}),
            "block blocks blocked reject rejected withhold withheld refuse refused decline deny "
            "suppress prohibit prohibited forbid forbidden ban banned disallow disallowed invalid",
        ),
        (_RESTRICTING, "avoid avoided refrain violating violation"),
    )
    for word in words.split()
}
# Only as a whole heading: in "escalating pain" the word names no outcome.
_HEADINGS = {
    "blocking": Outcome.BLOCK,
    "prohibitions": Outcome.BLOCK,
    "escalating": Outcome.ESCALATE,
    "flagging": Outcome.FLAG,
}
_ILLUSTRATING = ("e.g.", "for example", "for instance", "such as", "including")
_ASIDES = (
    "because|so that|in order to|to (?:avoid|prevent|reduce)|(?:as|since) (?:it|this|they)"
    "|whatever(?= the)|regardless|irrespective"
    "|no matter|even (?:if|when|though)|whether or not|with or without"
    rf"|{'|'.join(map(re.escape, _ILLUSTRATING))}"
    r"|(?<=\()(?:\w+ )?(?:risk|evidence) (?:of|for)"
)
_SAME = {"advic": "advis", "suggest": "advis", "recommend": "advis", "aged": "ag"}
_SAME |= {"dosag": "dos", "amount": "dos", "medic": "medicin", "drug": "medicin"}
_SAME |= dict.fromkeys(map(stem, ("question", "query", "request")), "ask")
_SAME |= {"complaint": "complain", "weigh": "weight"}
_PHRASES = {
    "as long as": "if",
    "no need to": "not",
    "in the absence of": "without",
    "under no circumstances": "never",
}

_MORE = "(?:more|greater|higher|older|longer|heavier|larger|faster|above|over)"
_LESS = "(?:less|fewer|lower|younger|shorter|lighter|smaller|slower|below|under)"
_COMPARING: dict[str, tuple[Operator, ...]] = {
    rf"at least|not? {_LESS} than|(?:at|equal to) or {_MORE}|{_MORE} than or equal to": (">=",),
    rf"at most|not? {_MORE} than|(?:at|equal to) or {_LESS}|{_LESS} than or equal to": ("<=",),
    rf">=|≥|\+|(?:or|and) {_MORE}": (">=",),
    rf"<=|≤|up to and including|(?:or|and) {_LESS}": ("<=",),
    rf"{_MORE}(?: than)?|exceed(?:s|ing)?|in excess of|>": (">",),
    rf"{_LESS}(?: than)?|<": ("<",),
    "up to|within": ("<=", "<"),
    "between": (">=", ">"),
}
_UNITS = "|".join(map(re.escape, sorted(SPELLINGS, key=len, reverse=True)))
_AMOUNT = (
    rf"(?:(?!(?:or|and) )(?P<before>{'|'.join(_COMPARING)})[ -]?(?:(?:the )?ages? (?:of )?)?)?"
    rf"(?P<number>(?:(?<![\w.])[-−])?\d+(?:[.,]\d+)*|\b{DECIMAL_IN_WORDS}\b)(?:s\b)?"
    rf"(?:[ -]?(?P<unit>{_UNITS})(?![\w/]))?(?:[ -]old\b| of age\b)?"
    rf"(?: ?(?P<after>\+|(?:or|and) (?:{_MORE}|{_LESS})\b(?! than| ?\d)))?"
)
_MARKUP = r"</?[a-z]{1,6}>|\[\^\w+\]|\{#[^}]*\}"
_TOKEN = re.compile(
    rf"(?P<markup>{_MARKUP})|{_AMOUNT}|(?P<aside>(?:{_ASIDES})(?!\w))"
    rf"|other than|apart from|and ?/ ?or|i\.e\.|{'|'.join(_PHRASES)}"
    # These point to a condition that stands elsewhere.
    r"|(?:such|these|those|some|this|that) (?:patients|people|users|cases?)\b(?! wh| with)"
    r"|(?P<exempt>(?:not|\w+n['’]t) apply|(?:all|\w+one) but\b)|\w+n['’]t\b|\w+"
    r"|[,;:.()/<>≤≥=]",
    re.IGNORECASE,
)


def root_of(word: str) -> str:
    """The same for "pregnant" and "pregnancy", but not for two words that merely start alike."""
    root = re.sub(r"(?<=\w{5})(?:[ae]ncy|[ae]nc|[ae]nt|ation|ion|is|ic|es|ly)\Z", "", stem(word))
    return _SAME.get(stem(word)) or _SAME.get(root, root)


def words_in(lines: Sequence[str], first_line: int = 0, is_rule: bool = True) -> list[Word]:
    """The lines are read as one sentence. Only a rule has outcomes and duties; a fact has none."""
    words = [
        _word(number, match)
        for number, line in enumerate(lines, first_line)
        for match in _TOKEN.finditer(line)
        if not match["markup"]
    ]
    enders = {";", ".", "but", "only", *CONDITIONALS, *_EXCEPTIONS, *_OUTCOMES, *_DUTIES}
    for place in [place for place, word in enumerate(words) if word.is_aside]:
        illustrates = words[place].text in _ILLUSTRATING
        for later in _up_to(words[place + 1 :], enders | (PREPOSITIONS if illustrates else {","})):
            later.is_aside = True
    plain = [word for word in words if not word.is_aside]
    if is_rule:
        _find_outcomes(plain)
    for place, word in enumerate(plain):
        if word.role is Role.EXCEPTION:
            _reverse(word, _reach_of_exception(plain, place))
        elif word.role is Role.DENIAL:
            _deny(plain, place)
    return words


def note_outcome_of_heading(words: Sequence[Word]) -> None:
    """`words` are a heading's, without those that only number or label it."""
    said = [word for word in words if word.role is not Role.SMALL]
    if len(said) == 1 and said[0].text in _HEADINGS:
        said[0].role, said[0].outcomes = Role.OUTCOME, frozenset({_HEADINGS[said[0].text]})


def _word(line: int, match: re.Match[str]) -> Word:
    text = match[0].lower().replace("’", "'")
    text = _PHRASES.get(text, re.sub(" ?/ ?", "/", text))
    if match["exempt"]:
        text = "except"
    word = Word(line, match.start(), match.end(), text, Role.CONTENT)
    if match["number"]:
        word.amount = _amount(match)
    elif match["aside"]:
        word.is_aside = True
        word.role = Role.SMALL if text in _ILLUSTRATING else Role.CONTENT
    elif text in (*NEGATIONS, "non") or text.endswith("n't") or stem(text) in _DENYING_VERBS:
        word.role = Role.DENIAL
    elif text in _EXCEPTIONS:
        word.role = Role.EXCEPTION
    elif text == "only":
        word.role = Role.ONLY
    elif text in _SMALL or text in ",;:.()/" or stem(text) in _LIGHT_VERBS:
        word.role = Role.SMALL
    return word


def _amount(match: re.Match[str]) -> Amount | None:
    value = value_of_numeral(match["number"].lstrip("-−"))
    if value is None:
        return None
    comparing = match["before"] or match["after"] or ""
    operators = next(
        (each for said, each in _COMPARING.items() if re.fullmatch(said, comparing.lower())), ()
    )
    sign = -1 if match["number"][0] in "-−" else 1
    return Amount(sign * value, operators, unit_named(match["unit"] or ""))


def _up_to(words: Sequence[Word], enders: Container[str]) -> Iterator[Word]:
    """It also ends with the bracket that it began in, and at the next outcome or duty."""
    depth = 0
    is_a_list = False  # After a colon, semicolons only part its items.
    for word in words:
        is_a_list = is_a_list or word.text == ":"
        depth += {"(": 1, ")": -1}.get(word.text, 0)
        if depth < 0 or word.role in (Role.OUTCOME, Role.DUTY):
            return
        if depth == 0 and word.text in enders and not (is_a_list and word.text == ";"):
            return
        yield word


def _find_outcomes(words: list[Word]) -> None:
    for place, word in enumerate(words):
        earlier = words[:place]
        before = [each.text for each in earlier[-2:]]
        is_said_by_the_reply = bool(before) and before[-1] in _REPLIES and before[0] != "no"
        if word.text in _DUTIES:
            word.role = Role.DUTY
        elif word.text in ("may", "can") and is_said_by_the_reply:
            word.role, word.outcomes = Role.OUTCOME, ALLOWING
        elif word.text in _OUTCOMES:
            word.role, word.outcomes = Role.OUTCOME, _OUTCOMES[word.text]
            denials = [each for each in earlier[-2:] if each.text in ("not", "never", "don't")]
            if denials and before[-1] in (denials[-1].text, "be"):
                word.outcomes = _RESTRICTING if word.outcomes == ALLOWING else ALLOWING
                denials[-1].role, denials[-1].outcomes = Role.OUTCOME, word.outcomes
        elif _is_contraindication(word, earlier) or (
            word.role is Role.DENIAL and _forbids(word, earlier)
        ):
            word.role, word.outcomes = Role.OUTCOME, _RESTRICTING
        else:
            continue
        while earlier and earlier[-1].text in ("be", "always") and word.outcomes != ALLOWING:
            earlier.pop()
        follows_a_modal = bool(earlier) and earlier[-1].text in (*_DUTIES, "may", "can")
        if word.role is Role.OUTCOME and follows_a_modal:
            earlier[-1].role, earlier[-1].outcomes = Role.SMALL, frozenset()


def _is_contraindication(word: Word, earlier: Sequence[Word]) -> bool:
    """As in "aspirin is contraindicated", and not as in "unless it is contraindicated"."""
    if word.text != "contraindicated" or not earlier or earlier[-1].text not in ("is", "are"):
        return False
    return all(each.text not in vocabulary.LOGICAL | RELATIVES for each in earlier)


def _forbids(denial: Word, earlier: Sequence[Word]) -> bool:
    """As in "never give a dose", and not as in "block replies that never give a dose"."""
    before = [each.text for each in earlier if each.text != "please"]
    last = before[-1] if before else "."
    if last in _DUTIES or (earlier and earlier[-1].outcomes and last in ("may", "can")):
        return True
    if any(each.role is Role.OUTCOME for each in earlier):
        return denial.text == "nor" and any(e.text == "neither" and e.outcomes for e in earlier)
    if denial.text in ("cannot", "can't", "mustn't", "shouldn't"):
        return last in _REPLIES
    if denial.text == "no":
        return last in ".:"
    if denial.text == "not" and last == "do":
        last = before[-2] if len(before) > 1 else "."
    elif denial.text not in ("never", "don't"):
        return False
    return last in (",", ";", ":", ".", "then")


def _reach_of_exception(words: list[Word], place: int) -> list[Word]:
    # "Unless she is frail, doses are fine"
    comes_first = not any(each.role is Role.CONTENT for each in words[:place])
    reach = list(_up_to(words[place + 1 :], ";.," if comes_first else ";."))
    for index, word in enumerate(reach[1:]):
        # "Doses, except insulin, for adults"
        if reach[index].text == "," and word.text in CONDITIONALS | RELATIVES | PREPOSITIONS:
            return reach[:index]
    return reach


def _deny(words: list[Word], place: int) -> None:
    """It surely reverses the next few words, and may reverse the rest of its clause."""
    denial = words[place]
    boundaries = CONDITIONALS | RELATIVES | PREPOSITIONS | {*",;:.(", "and", "but"}
    clause = list(_up_to(words[place + 1 :], {";", ".", "but", *CONDITIONALS, *_EXCEPTIONS}))
    if denial.text == "non":
        clause = clause[:1]
    sure: list[Word] = []
    for word in clause:
        has_content = any(each.role is Role.CONTENT for each in sure)
        if word.role is Role.DENIAL or (has_content and word.text in boundaries):
            break
        sure.append(word)
    _reverse(denial, sure)
    doubtful = clause[len(sure) :]
    if denial.text.endswith("n't") or (place and words[place - 1].text in AUXILIARIES):
        # "Surgery is not needed" may be the opposite of one fact, "Surgery is needed".
        doubtful += _up_to(words[:place][::-1], boundaries | _EXCEPTIONS)
    for word in doubtful:
        word.is_negated = None


def _reverse(reverser: Word, reach: list[Word]) -> None:
    reverser.reach = reach
    for word in reach:
        if word.is_negated is not None:
            word.is_negated = not word.is_negated
