"""Evidence from a reader that needs no model, such as words or a pattern."""

from extraction.facts.evidence import ABSENT, Evidence, WhyUnread
from extraction.facts.short_answers import Bearing, answers_in, spans_of
from rulebase.facts import FAULTY
from rulebase.formats.cases.chats import Turns
from rulebase.patterns import Texts
from rulebase.readers import Reader


def searched(reader: Reader, texts: Texts) -> Evidence:
    try:
        value, spans = reader.search(texts)
    except TimeoutError:
        return Evidence(FAULTY, reader.key, why=WhyUnread.SLOW_SEARCH)
    lacks_a_text = not all(texts.get(source) for source in reader.sources)
    if value is None and not spans and lacks_a_text:
        return ABSENT
    return Evidence(value, reader.key, spans)


def with_short_answers(reader: Reader, own: Evidence, turns: Turns) -> Evidence:
    """A short answer can make the fact yes or unknown, unless the patient's `own` words say yes.

    The fact is the subject of each question that mentions it.
    """
    if own.observed is True or own.observed is FAULTY:
        return own
    try:
        answers = answers_in(turns, reader.is_mentioned_in)
    except TimeoutError:
        return Evidence(FAULTY, reader.key, why=WhyUnread.SLOW_SEARCH)
    affirming = [answer for answer in answers if answer.bearing is Bearing.YES]
    if affirming:
        return Evidence(True, reader.key, spans_of(affirming))
    doubtful = [answer for answer in answers if answer.bearing is Bearing.DOUBT]
    if doubtful:
        return Evidence(None, reader.key, spans_of(doubtful))
    return own
