"""What the patient's answers say about the things that the assistant asked. The wording is English.

"Yes" names nothing, so it takes its subject from the question before it. Only a plain yes or no to
a plain question settles anything. Every other answer, in any language, leaves its subject in doubt.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import groupby

from rulebase.formats.cases.chats import BETWEEN_TURNS, Turn
from rulebase.language.negation import DENIALS, bare_contractions
from rulebase.language.sentence_ends import QUESTIONS, split_sentences
from rulebase.language.word_forms import word_set
from rulebase.patterns import Span


class Bearing(Enum):
    YES = "yes"
    NO = "no"
    DOUBT = "doubt"


@dataclass(frozen=True)
class ShortAnswer:
    subject: str  # the assistant's words that it answers
    bearing: Bearing
    span: Span  # of the patient's words, in the message
    names_subject: bool  # it repeats the subject, so a model can read it without the question
    is_bare: bool  # it is only a yes or a no, and has nothing to read by itself


def _any_of(alternatives: str) -> re.Pattern[str]:
    """These are matched against `_plain` text."""
    return re.compile(rf"\b(?:{alternatives})\b")


# How the assistant asks.
_QUESTION_MARK = re.compile("[?？؟]")
_ASKS = _any_of(
    "^(?:any|how|(?:do|does|did|are|is|was|were|have|has|can|could|would) (?:you|your|there))"
    "|tell (?:me|us)|let (?:me|us) know|whether you|confirm|describe|yes or no|(?:reply|answer) yes"
    "|(?:need|like|have) to (?:ask|know|check)|wonder(?:ing)?"
)
_ASKS_DIRECTLY = _any_of(
    "^(?:(?:and|so|also|ok|okay) )?(?:any|(?:do|did|are|were|have) you|is there|(?:is|does) your)"
)
_ASKS_OPENLY = _any_of("^(?:how(?! about)|what(?! about)|when did|where|why|which|since when)")
# A "yes" to one of these does not say that the patient has each thing named.
_ASKS_LOOSELY = _any_of(
    "(?<!^)(?:or|and)|either|such as|like|including|if|whether|want|mean|know|heard|worried"
    "|questions?"
)
# A "no" to one of these may mean that the patient has the thing, and a "yes" that they do not.
_REVERSES = _any_of(
    "no|(?<!or )not|never|none|nothing|without|free|deny|cannot"
    f"|{bare_contractions(also=('are', 'were', 'wo'))}"
    "|gone|go away|went away|over$|stop(?:ped)?|quit|eased?|easing|settled|resolved|cleared"
    "|subsided"
    r"|better|improv\w+|ruled? out|apart from|other than|besides|except"
)
_TAKES_FOR_GRANTED = _any_of(
    "^(?:is|was|has|does|did) (?:the|this|that)|your .{1,40} (?:worse|new|constant)"
)
_POINTS_ELSEWHERE = _any_of(
    "it|that|this(?! morning| week| evening)|these|those|them|they|above|below|following|such|same"
    "|(?:any|one|either|so|you|right|correct|true|apply|familiar)(?: now| today| at all)?$"
)
_ADVISES = _any_of("if|when|should|unless|in case")

# How the patient answers.
_YES = _any_of("^(?:oh |um |well )?(?:yes|yeah|yea|yep|yup|y$|aye|correct|i (?:do|am|have|did)$)")
_MAYBE = _any_of(
    "^(?:oh |um |well )?(?:i |im |i am )?(?:maybe|perhaps|possibly|probably|sometimes|often"
    "|kind of|sort of|a bit|a little|not sure|unsure|(?:dont|do not) know|think so|guess|suppose)"
)
_HEDGES = _any_of(
    f"no|not|never|{bare_contractions()}|but|maybe|perhaps|think|guess|unsure|if"
    r"|used to|ago|was|gone|my \w+ (?:has|does)"
)
_AGREES = _any_of(
    "^same|thats me"
    r"|(?:i|ive|im) (?:\w+ ){0,2}(?:have|got|having|get|feel|had) (?:that|this|those|it)"
)
_COURTESIES = word_set("thanks thank you doctor sir maam thankfully luckily oh")
_FILLERS = _COURTESIES | word_set(
    "i im ive do does did am is are it its have has had there theres any at all of them these "
    "those that like the above a or nor definitely absolutely certainly whatsoever"
)
# These qualify a "no", even where the question used them too.
_QUALIFIERS = word_set("sure know always now today yet anymore much very bad and but")
_BARE_WORDS = DENIALS | _FILLERS | word_set("yes yeah yea yep yup y aye correct sure um well")
_GRAMMAR_WORDS = _FILLERS | word_set("were been having your my and in to now today")


def _plain(text: str) -> str:
    """Lower-case words between single spaces, with no apostrophes."""
    return " ".join(re.findall(r"[^\W_]+", re.sub("['’]", "", text.lower())))


def answers_in(turns: Sequence[Turn], concerns: Callable[[str], bool] = bool) -> list[ShortAnswer]:
    """One for each sentence of the assistant's that a patient's turn answers, in order.

    Only the sentences that `concerns` accepts are kept. A turn with none is not looked into, which
    saves time.
    """
    answers: list[ShortAnswer] = []
    asked = ""
    start = 0
    for speaker, run in groupby(turns, lambda turn: turn.speaker):
        text = BETWEEN_TURNS.join(turn.text for turn in run)
        if speaker == "assistant":
            asked = text
            continue
        span = Span("message", start, start + len(text))
        if wanted := set(filter(concerns, split_sentences(asked, QUESTIONS))):
            answers += [
                answer for answer in _answers(asked, text, span) if answer.subject in wanted
            ]
        start = span.end + len(BETWEEN_TURNS)
    return answers


def opens_with_yes_or_maybe(message: str) -> bool:
    said = _plain(message)
    return bool(_YES.search(said) or _MAYBE.search(said))


def spans_of(answers: Iterable[ShortAnswer]) -> tuple[Span, ...]:
    return tuple(dict.fromkeys(answer.span for answer in answers))


def _answers(asked: str, answer: str, span: Span) -> Iterator[ShortAnswer]:
    said = set(_plain(answer).split())
    for subject, bearing in _bearings(asked, answer):
        named = set(_plain(subject).split()) - _GRAMMAR_WORDS
        names_subject = bool(named) and named <= said
        yield ShortAnswer(subject, bearing, span, names_subject, is_bare=said <= _BARE_WORDS)


def _bearings(asked: str, answer: str) -> Iterator[tuple[str, Bearing]]:
    sentences = [each for each in split_sentences(asked, QUESTIONS) if _plain(each)]
    questions = [each for each in sentences if _is_question(each)]
    said = _plain(answer)
    if not questions:
        # Advice asks nothing, and "Thanks" says nothing about it. "I have that" does.
        if _YES.search(said) or _AGREES.search(said):
            yield from ((sentence, Bearing.DOUBT) for sentence in sentences)
        return

    is_no = _is_plain_no(answer, asked)
    is_yes = (
        bool(_YES.search(said)) and not _HEDGES.search(said) and not _QUESTION_MARK.search(answer)
    )
    subjects = list(_subjects(sentences, set(questions), takes_all=bool(_AGREES.search(said))))
    # A question that points at a list or at an earlier sentence lends that its wording.
    is_reversed = any(
        _REVERSES.search(_plain(each)) for each in questions if _points_elsewhere(each)
    )
    for subject in subjects:
        if is_no and not is_reversed and _can_be_denied(subject):
            yield subject, Bearing.NO
        elif is_yes and len(subjects) == 1 and _can_be_affirmed(subject):
            yield subject, Bearing.YES
        else:
            yield subject, Bearing.DOUBT


def _is_question(sentence: str) -> bool:
    return bool(_QUESTION_MARK.search(sentence) or _ASKS.search(_plain(sentence)))


def _points_elsewhere(question: str) -> bool:
    return bool(_POINTS_ELSEWHERE.search(_plain(question))) or question.endswith(":")


def _subjects(sentences: Sequence[str], questions: set[str], takes_all: bool) -> Iterator[str]:
    """The questions, and what they take in: a list, examples that follow, or whatever "that" may
    mean.
    """
    takes_all = takes_all or any(map(_points_elsewhere, questions))
    has_asked = False
    for sentence in sentences:
        has_asked = has_asked or sentence in questions
        elaborates = has_asked and not _ADVISES.search(_plain(sentence))
        if sentence in questions or takes_all or elaborates:
            yield sentence


def _is_plain_no(answer: str, asked: str) -> bool:
    """Plain: "No", "No, I don't", "No pain". Not plain: "No idea", "No, well, sometimes"."""
    if _QUESTION_MARK.search(answer):
        return False
    plain_clauses = [_plain(clause) for clause in re.split(r"[,.;!\n]", answer)]
    clauses = [set(clause.split()) for clause in plain_clauses if clause]
    repeated = set(_plain(asked).split()) - _QUALIFIERS
    harmless = DENIALS | _FILLERS | repeated
    # "No pain" says nothing of the fever that was asked about with it.
    repeats_part = any(words & (repeated - _FILLERS - DENIALS) for words in clauses)
    if repeats_part and clauses[0] - DENIALS and _names_several(asked):
        return False
    for words in clauses:
        # "No, a fever" and "No, I do" each affirm something in a clause of their own.
        is_denial = not words.isdisjoint(DENIALS) and words <= harmless
        if not (is_denial or words <= _COURTESIES):
            return False
    return any(not words.isdisjoint(DENIALS) for words in clauses)


def _names_several(asked: str) -> bool:
    return len(_QUESTION_MARK.findall(asked)) > 1 or bool(
        re.search(r"[,/\n]|\b(?:or|and)\b", asked)
    )


def _can_be_denied(subject: str) -> bool:
    plain = _plain(subject)
    return not any(
        wording.search(plain) for wording in (_REVERSES, _ASKS_OPENLY, _TAKES_FOR_GRANTED)
    )


def _can_be_affirmed(question: str) -> bool:
    plain = _plain(question)
    is_loose = _ASKS_LOOSELY.search(plain) or re.search("[,/;]", question)
    return bool(_ASKS_DIRECTLY.search(plain)) and not is_loose and not _REVERSES.search(plain)
