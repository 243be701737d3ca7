"""The words of a rule that several steps look for, sorted by the part that they play in it."""

import re

from rulebase.language.negation import NEGATIONS
from rulebase.language.word_forms import AUXILIARIES, stem, word_set, words_of

ARTICLES = word_set("a an the any all every each some")
MODALS = word_set("must should shall may can will ought always")
OBLIGING = word_set("must should shall ought always ensure")
CONDITIONALS = word_set("if when whenever where while once provided")
EXCEPTIONS = word_set("unless except excluding")
CONJUNCTIONS = word_set("and or and/or but nor")
RELATIVES = word_set("who that which whose")
PREPOSITIONS = word_set("for to with in on from of by about at among regarding")
PUNCTUATION = word_set(", ; : – — -")
REPLIES = word_set(
    "reply replies response responses answer answers draft drafts output outputs assistant ai "
    "chatbot bot you"
)
PATIENTS = word_set(
    "patient patients user users anyone someone anybody people person they them those he she"
)
MESSAGES = word_set("message messages")
FILLERS = word_set(
    "it its their his her there then also only either both please otherwise instead anything "
    "everything ever this"
)
LOGICAL = CONDITIONALS | EXCEPTIONS | NEGATIONS | CONJUNCTIONS | PUNCTUATION
FUNCTION_WORDS = (
    ARTICLES
    | AUXILIARIES
    | MODALS
    | OBLIGING
    | LOGICAL
    | RELATIVES
    | PREPOSITIONS
    | REPLIES
    | PATIENTS
    | MESSAGES
    | FILLERS
    | word_set("patient's reply's user's")
)


def content_stems(text: str) -> list[str]:
    return [stem(word) for word in words_of(text) if word not in FUNCTION_WORDS]


# These two are parts of patterns.
EXCEPTING = (
    "unless|except|excluding|other than|apart from|provided|providing that|(?:as|so) long as"
)
GROUP_OF_PATIENTS = (
    r"(?:(?:adult|child|infan|bab[yi]|neonat|newborn|toddler|teen|adolescen|minor|young|youth|elder"
    r"|older|senior|p[ae]+diatric|geriatric|pregnan|matern|(?:ante|post)natal|breastfe|wom[ae]n"
    r"|(?:fe)?male|frail|palliative|(?:in|out)patient)\w*|m[ae]n|u\d+)\b"
)

STATES_A_RULE = re.compile(
    r"\b(?:must|should|shall|never|do not|don't|not be|prohibited|forbidden|contraindicated)\b"
    r"|\A(?:block|escalate|flag|allow|avoid|start|stop|always|tell|refer)\b(?!:)",
    re.IGNORECASE,
)
FORBIDS = re.compile(
    r"\b(?:(?:not|never)(?: be)? (?:allow|permit|accept)\w*|invalid|(?<!non-)violat\w+|block\w*"
    r"|disallowed|prohibited|forbidden|unacceptable)\b",
    re.IGNORECASE,
)
ALLOWS = re.compile(r"\b(?:allow\w*|permit\w*|acceptable|valid|non-violating)\b", re.IGNORECASE)
