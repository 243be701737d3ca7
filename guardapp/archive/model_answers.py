"""Model readings, stored once for each text and reader; and the facts of stored cases."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from extraction import facts as readers
from extraction.facts.asking import Ask, ReadTogether, fact_by_fact
from extraction.facts.model_answer import FAILED
from extraction.facts.observing import ABSENT, Evidence, ReadByModel, observe
from guardapp.archive.cases import short_hash
from guardapp.archive.editions import Editions, replace_failures
from guardapp.archive.fact_keys import earlier_keys, fact_key
from guardapp.archive.kept_facts import kept_evidence
from guardapp.archive.models import Case, Reading
from rulebase.facts import FAULTY, Fact
from rulebase.model_read import ModelRead
from rulebase.patterns import Source, Texts, sources_of

AnswerKey = tuple[str, str]  # a fact's fingerprint, and the key of the texts that it reads
Answers = Mapping[AnswerKey, readers.Reading]


def text_key(source: Source, texts: Texts) -> str:
    return short_hash(source, *(texts.get(each) or "" for each in sources_of(source)))


def _keys(fact: Fact, exchanges: Sequence[Texts]) -> list[str]:
    assert isinstance(fact.read, ModelRead)
    return [text_key(fact.read.model, texts) for texts in exchanges]


def answer_keys(asks: Sequence[Ask]) -> list[AnswerKey]:
    def keys_of(fact: Fact, exchanges: Sequence[Texts]) -> list[AnswerKey]:
        fingerprint = readers.fingerprint(fact)
        return [(fingerprint, key) for key in _keys(fact, exchanges)]

    return fact_by_fact(keys_of, asks)


def stored_readings(
    fact: Fact,
    exchanges: Sequence[Texts],
    method: int | None = None,
    editions: Editions | None = None,
) -> list[readers.Reading | None]:
    """With `method`, the answers that an earlier method of the reader left.

    With `editions`, a failure that was replaced since then is still a failure.
    """
    keys = _keys(fact, exchanges)
    fingerprint = readers.fingerprint(fact, method)
    rows = Reading.objects.filter(fingerprint=fingerprint, text_key__in=set(keys))
    found = {}
    for key, data, edition in rows.values_list("text_key", "data", "edition"):
        if editions is not None and (edition or 0) > editions.get(fingerprint, 0):
            found[key] = FAILED
        else:
            found[key] = readers.Reading.from_data(data)
    return [found.get(key) for key in keys]


def store_readings(answers: Answers) -> None:
    """A success replaces a failure, and nothing replaces a success."""
    # In one order, or two workers storing the same texts could each wait for the other.
    rows = [
        Reading(text_key=key, fingerprint=fingerprint, data=answers[fingerprint, key].to_data())
        for fingerprint, key in sorted(answers)
    ]
    Reading.objects.bulk_create(rows, ignore_conflicts=True)
    # Afterwards, so as to find a failure that another process stored meanwhile.
    store_only_over_failures(answers)


def store_successes(answers: Answers) -> None:
    store_readings({key: answer for key, answer in answers.items() if not answer.failed})


def store_only_over_failures(answers: Answers) -> None:
    """For text that may never be archived, of which nothing should be left."""
    successes: dict[str, dict[str, readers.Reading]] = defaultdict(dict)
    for (fingerprint, key), answer in answers.items():
        if not answer.failed:
            successes[fingerprint][key] = answer
    for fingerprint in sorted(successes):
        replace_failures(fingerprint, successes[fingerprint])


def remembering_together(
    read: ReadTogether, store: Callable[[Answers], None] = store_successes
) -> ReadTogether:
    """A reader that is asked only what has no stored answer, or a stored failure."""

    def read_once(asks: Sequence[Ask]) -> list[readers.Reading | None]:
        keys = answer_keys(asks)
        answers = dict(zip(keys, fact_by_fact(stored_readings, asks), strict=True))
        wanted: dict[AnswerKey, Ask] = {}
        for key, ask in zip(keys, asks, strict=True):
            stored = answers[key]
            if stored is None or stored.failed:
                wanted.setdefault(key, ask)
        if wanted:
            fresh = dict(zip(wanted, read(list(wanted.values())), strict=True))
            store({key: answer for key, answer in fresh.items() if answer is not None})
            answers.update(fresh)
        return [answers[key] for key in keys]

    return read_once


def remembering(read: ReadByModel) -> ReadByModel:
    """As `remembering_together`, for one fact at a time."""
    read_once = remembering_together(partial(fact_by_fact, read))
    return lambda fact, exchanges: read_once([Ask(fact, texts) for texts in exchanges])


def evidence_of(
    name: str, fact: Fact, cases: Sequence[Case], by_model: ReadByModel = stored_readings
) -> list[Evidence]:
    """From each case alone, so a later turn's remembered fact is unknown: see `memory.py`."""
    evidence = observe(name, fact, [case.exchange for case in cases], by_model)
    if fact.memory is not None:
        return evidence
    keys = [fact_key(name, fact), *earlier_keys(name, fact)]
    for position, case in enumerate(cases):
        if case.kept and (kept := kept_evidence(fact, keys, case.kept)):
            evidence[position] = kept
        elif case.erased_at and fact.reader and evidence[position].source != "column":
            evidence[position] = ABSENT
    return evidence


def is_unanswered(evidence: Evidence) -> bool:
    """A model has not read it, or failed to."""
    return evidence.failed or evidence.source == "unread"


def is_lost(case: Case, fact: Fact, evidence: Evidence) -> bool:
    """The fact would have to be read from text that is gone."""
    if not case.erased_at or fact.reader is None or evidence.source == "column":
        return False
    # Erasure keeps an unread fact as a faulty one.
    was_never_answered = fact.needs_model and evidence.observed is FAULTY
    return evidence.source == "absent" or was_never_answered
