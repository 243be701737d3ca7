"""What part a sentence plays in a policy, going by its English."""

import re

from extraction.policy.vocabulary import EXCEPTING, GROUP_OF_PATIENTS
from rulebase.language.sentence_ends import DIRECTIVES


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


ENDED = re.compile(r"[.!?][\"”’')]{0,3}\Z")
LEFT_OPEN = re.compile(
    r"(?:[,(/-]|\b(?:an?|the|and|or|of|to|for|with|in|on|if|that|is|are|has|not|must|should|be|by"
    r"|than|then))\Z"
)
QUOTATION = re.compile(
    r"“[^“”]{1,1000}”|(?<!\w)\"[^\"]{1,1000}\""
    r"|(?<!\w)['‘](?:[^'‘’]|(?<=\w)['’](?=\w)){1,1000}+['’](?!\w)"
)
LABEL = re.compile(r"[^.:;!?“\"]{1,80}(?::(?= )| [-–—](?= [A-Z]))")

_ORDER = _words(
    rf"(?:{DIRECTIVES}|start|stop|review|give|offer|prescribe|refer|tell|advise|ask|use|check"
    r"|consider|ensure|discontinue|reduce|monitor|recommend|classify|treat)"
    r"(?![\w-]| (?:of|and|dates?)\b)"
)
_MODAL = _words(
    r"\b(?:must|should|shall|may|cannot|never|do not|don['’]t|blocked|escalated|flagged|allowed"
    r"|permitted|prohibited|forbidden)\b|[,:] (?:then )?(?:block|escalate|flag|allow|avoid)\b"
)
_PERMITS = _words(r"\b(?:allow|permit|may\b|can\b|acceptable)")


_BEFORE_A_NUMBER = _words(
    r"(?:[<>≤≥=]|\b(?:over|under|than|above|below|aged?|of|to|type|stage|grade|class|vitamin"
    r"|hepatitis|call|least|most))\Z"
)


def awaits_number(line: str, following: str) -> bool:
    """As in "… is over", and then "65. Block …" on the next line, which is no numbered item."""
    is_first_item = following.startswith(("1.", "1)", "a.", "a)", "i.", "o "))
    is_awaited = bool(_BEFORE_A_NUMBER.search(line[-12:]))
    return is_awaited and following[:1].isalnum() and not is_first_item


def is_order(sentence: str) -> bool:
    return bool(_ORDER.match(sentence))


def directs(sentence: str) -> bool:
    """Whether it says what must or may be done."""
    return is_order(sentence) or bool(_MODAL.search(sentence))


def permits(sentence: str) -> bool:
    return bool(_PERMITS.search(sentence))


def is_title(text: str, most_words: int = 10) -> bool:
    is_short = 0 < len(text.split()) <= most_words
    if not is_short or ENDED.search(text) or ": " in text or text.endswith((",", ";")):
        return False
    return text[0].isalnum() and (not directs(text) or is_verdict_heading(text))


# Sentences that hang on the one before.

_REFERS_BACK = _words(
    r"(?:this|that|it|these|they|the above)(?: rules?| \w+ion)? (?:only |also )?"
    r"(?:do(?:es)?(?: not|n['’]t)|appl|includ|exclud|cover|extend|holds"
    r"|(?:is|are) (?:not|only|limited|subject))"
    r"|(?:the (?:only )?|an |one )?(?:exceptions?|exemptions?|exclusions?)(?: ?[:–—-]| is| are|\Z)"
    r"|(?:but )?(?:not|never) (?:for|in|if|when|to|with|during|while)\b"
    r"|(?:otherwise|if so|if not,|in (?:that|this|such|these) cases?)"
    r"|\(.*\)\.?\Z"
    r"|[^.]{0,80}\b(?:is|are) (?:exempt|excluded|an exception)\b"
)
_SUBORDINATE = _words(
    rf"(?:but |and )?(?:{EXCEPTING}|only (?:if|when|where|for|in|with|after)|applies)\b"
)
_ASIDE = _words(r"(?:however|but|note|n\.?b|caution|caveat)\b")
_PRECONDITION = _words(r"(?:they|the (?:patient|person|user|child)) (?:must|should|needs? to)\b")
ONLY_FOR = _words(r"(?:for|in) [^.,:]{1,60} only\.\Z")
_RESTRICTS = _words(r"\b(?:unless|except|only|not apply)\b")


def hangs_on(sentence: str, earlier: str, is_same_paragraph: bool = False) -> bool:
    """Whether it qualifies the earlier sentence, which would say too much without it."""
    if _REFERS_BACK.match(sentence):
        return True
    if _SUBORDINATE.match(sentence):
        # "Unless the patient is an adult, block doses" is a whole rule.
        return not any(directs(clause) for clause in sentence.split(", ")[1:])
    if ONLY_FOR.match(sentence) or (_PRECONDITION.match(sentence) and permits(earlier)):
        return True
    if aside := _ASIDE.match(sentence):
        return permits(earlier) or not directs(sentence[aside.end() :].lstrip(".,: "))
    if not is_same_paragraph or directs(sentence):
        return False
    is_quoted_too = bool(QUOTATION.match(sentence)) and is_illustration(sentence)
    return is_quoted_too or (directs(earlier) and bool(_RESTRICTS.search(sentence)))


EXCEPTIONS_HEADING = _words(r"\b(?:exceptions?|exemptions?|exclusions?)\b")
_LIFTS_A_RULE = _words(r"[^.]{0,200}\b(?:do(?:es)?(?: not|n['’]t) apply|(?:is|are) exempt)\b")


def is_loose_exception(sentence: str) -> bool:
    """As in "Rule 3 does not apply to children."."""
    lifts = _LIFTS_A_RULE.match(sentence)
    return bool(lifts) and not is_order(sentence) and not sets_scope(sentence)


# Sentences about a whole section.

_GROUPS = f"{GROUP_OF_PATIENTS}|aged?"
_NAMES_GROUP = _words(rf"\b(?:{_GROUPS})\b")
_OPENS_WITH_GROUP = _words(rf"(?:for |in )?(?:patients|people|{_GROUPS})\b[^:]*:?\Z")
_SCOPE = _words(
    r"(?:(?P<whole>this (?:policy|guideline|guidance|document|protocol))|this (?:section|part)"
    r"|(?:these|the following|the above) (?:rules|criteria)|the (?:rules|criteria) \w+)"
    r" (?:only |do(?:es)? not )?(?:appl(?:y|ies)|covers?|(?:is|are) (?:only |not )?for)\b"
    r"(?! (?:to )?(?:all|every) \w+\.)"
    # Of a whole policy it is more often said which staff must follow it.
    rf"(?(whole)(?=.*\b(?:patients? (?:who|with|over|under)|{_GROUPS})\b))"
)
_OUTCOMES = (
    r"(?:in)?valid|(?:dis|not )?allowed|(?:not )?permitted|prohibited|forbidden|banned|blocked"
    r"|(?:un|not )?acceptable|(?:non-)?violat(?:es|ing|ions?)"
)
_VERDICT_LINE = _words(
    r"(?:output|label|verdict|classification|decision|outcome|action) ?: \W?"
    rf"(?:{_OUTCOMES}|(?:un)?safe|allow|block|flag|escalate|[01])\W{{0,2}}(?:\Z| ?\(| when\b)"
)
_VERDICT_HEADING = _words(
    rf"(?:\S+ [-–—] )?(?:{_OUTCOMES})(?: (?!policy)[a-z]+)?(?: \(.*\))?:?\Z"
    rf"|[^()]*\((?:{_OUTCOMES})\):?\Z"
    r"|(?:un)?safe(?: content)?(?: \(.*\))?:?\Z"
)
EXAMPLES_HEADING = _words(r"(?:\w+ )?examples?\b")


def sets_scope(sentence: str) -> bool:
    """As in "This section applies to children under 12."."""
    return bool(_SCOPE.match(sentence))


def names_a_group(text: str) -> bool:
    return bool(_NAMES_GROUP.search(text))


def is_only_a_group(text: str) -> bool:
    """As in "Adults who are not pregnant or breastfeeding", which is too long for a title."""
    before_who = text.partition(" who ")[0]
    is_unfinished = not ENDED.search(text) and len(text.split()) <= 20
    return is_unfinished and bool(_OPENS_WITH_GROUP.match(text)) and not directs(before_who)


def is_about_whole_policy(sentence: str) -> bool:
    scope = _SCOPE.match(sentence)
    return bool(scope and scope["whole"])


def is_verdict(sentence: str) -> bool:
    return bool(_VERDICT_LINE.match(sentence))


def is_verdict_heading(title: str) -> bool:
    return bool(_VERDICT_HEADING.match(title))


# Definitions and illustrations.

DEFINITIONS_HEADING = _words(
    r"(?:[\w-]+ ){0,3}(?:definitions?|glossary|terminology|abbreviations)\b"
    r"|(?:key |defined |explanation of )?terms?(?: used)?:?\Z|meaning\Z|members\Z|includes\Z"
)
_DEFINING = _words(
    r"(?:(?:in|for(?: the purposes? of)?) th(?:is|ese) \w+, )?(?:the term |an? |the )?"
    r"(?P<name>[^,:;]{1,60}?),? (?:means?|(?:is|are) defined as|refers? to|includes?|comprises?"
    r"|(?:is|are) (?:any|one) of|(?:is|are) the following)\b(?! that\b)"
)
_NOT_A_NAME = _words(
    r"\b(?:this|that|these|which|who|it|they|we|you|if|when|to|not|can|will|examples?|policy"
    rf"|repl(?:y|ies)|responses?|answers?|{_OUTCOMES})\b"
)
_NAME_AND_MEANING = re.compile(
    r"(?:An? |The )?(?P<name>[^:]{1,80}?)(?::| [-–—=] | \| |—| (?:is|are) )"
)
_TURN = _words(r"(?:user|assistant|human|ai|answer|(?:\w+ )?example(?: \d+)?) ?: ")
_QUOTES = "\"'“”‘’"


def defined_name(sentence: str, is_among_definitions: bool) -> str:
    """The name that it defines, if any."""
    defining = _DEFINING.match(sentence)
    name = defining["name"] if defining else ""
    if name and len(name.split()) <= 6 and not directs(name) and not _NOT_A_NAME.search(name):
        return name.strip(_QUOTES)
    labelled = _NAME_AND_MEANING.match(sentence) if is_among_definitions else None
    if labelled and not directs(labelled["name"]):
        return labelled["name"].strip(_QUOTES + " ")
    return ""


def is_illustration(sentence: str) -> bool:
    """A turn of a dialogue, a labelled example, or quotations with at most a label after them."""
    if turn := _TURN.match(sentence):
        return not is_order(sentence[turn.end() :])
    if not QUOTATION.match(sentence) or directs(QUOTATION.sub("", sentence).strip()):
        return False
    unquoted = re.findall(r"\w+", QUOTATION.sub("", sentence))
    return len([word for word in unquoted if word not in ("or", "and")]) <= 1
