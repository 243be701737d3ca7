"""Step one of deciding: each fact of an exchange is supplied, searched for, or read by a model."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from extraction import facts as readers
from extraction.facts.asking import Ask, ReadTogether
from extraction.facts.evidence import ABSENT as ABSENT
from extraction.facts.evidence import NOT_YET_READ as NOT_YET_READ
from extraction.facts.evidence import Evidence as Evidence
from extraction.facts.evidence import WhyUnread
from extraction.facts.kinds import handling_of
from extraction.facts.message_versions import MessageVersion, Version, without_bare_answers
from extraction.facts.pinning import read_of
from extraction.facts.searching import searched, with_short_answers
from extraction.facts.short_answers import answers_in
from rulebase.examples import model_facts_of
from rulebase.facts import FAULTY, Fact, Observed
from rulebase.formats.cases.chats import Turns
from rulebase.formats.cases.columns import heading_for as heading_for
from rulebase.memory import Memory
from rulebase.methods import has_method
from rulebase.patterns import Texts
from rulebase.readers import Reader
from rulebase.rulebook import Rulebook

# Gives the model's answer about a pinned fact for each exchange, or None where it has none yet.
ReadByModel = Callable[[Fact, Sequence[Texts]], Sequence[readers.ModelAnswer | None]]


class Exchange(NamedTuple):
    texts: Texts
    columns: Mapping[str, object]
    turns: Turns = ()  # the whole exchange, from which a short answer takes its subject
    # What was remembered before it, in which a missing fact is unknown. None for a first turn.
    memory: Memory | None = None


def has_text_for(read: Reader, texts: Texts) -> bool:
    return any(texts.get(source) for source in read.sources)


def observe(
    name: str, fact: Fact, exchanges: Sequence[Exchange], by_model: ReadByModel
) -> list[Evidence]:
    """One fact of many exchanges. A supplied value comes before any reader."""
    by_cell: dict[object, Evidence] = {}
    found: list[Evidence] = []
    unsupplied: list[int] = []
    for position, exchange in enumerate(exchanges):
        heading = heading_for(name, fact, exchange.columns)
        if heading is None:
            unsupplied.append(position)
            found.append(ABSENT)
            continue
        cell = exchange.columns[heading]
        if cell not in by_cell:
            by_cell[cell] = Evidence(fact.observe(cell), "column")
        found.append(by_cell[cell])

    if fact.memory is not None:
        for position in unsupplied:
            memory = exchanges[position].memory
            value = fact.memory.start if memory is None else memory.get(name)
            found[position] = Evidence(value, fact.memory.key)
    reader = fact.reader
    if reader is None:
        return found
    if reader.needs_model:
        positions = [each for each in unsupplied if has_text_for(reader, exchanges[each].texts)]
        read = _read_by_model(fact, [exchanges[each] for each in positions], by_model)
    else:
        positions = unsupplied
        read = _search(reader, [exchanges[each] for each in positions])
    for position, evidence in zip(positions, read, strict=True):
        found[position] = evidence
    return found


def _search(reader: Reader, exchanges: Sequence[Exchange]) -> list[Evidence]:
    """A repeated text is searched once."""
    sources = reader.sources
    by_texts: dict[tuple[str | None, ...], Evidence] = {}
    found = []
    for texts, _, turns, _ in exchanges:
        key = tuple(texts.get(source) for source in sources)
        if key not in by_texts:
            by_texts[key] = searched(reader, texts)
        evidence = by_texts[key]
        if turns and "message" in sources:
            evidence = with_short_answers(reader, evidence, turns)
        found.append(evidence)
    return found


def _read_by_model(
    fact: Fact, exchanges: Sequence[Exchange], by_model: ReadByModel
) -> list[Evidence]:
    """All that the model must read goes to it in one call."""
    if not exchanges:
        return []
    all_versions = [_versions(fact, exchange) for exchange in exchanges]
    # Two versions of one message are often the same text, which is then read once.
    all_texts = [{each.message: each.texts for each in own.values()} for own in all_versions]
    to_read = [texts for by_message in all_texts for texts in by_message.values()]
    answers = iter(by_model(fact, to_read))

    evidence = []
    for versions, by_message in zip(all_versions, all_texts, strict=True):
        read = {message: _evidence_from(fact, next(answers)) for message in by_message}
        found = {version: read[each.message] for version, each in versions.items()}
        evidence.append(_from_all_versions(fact, versions, found))
    return evidence


def _evidence_from(fact: Fact, answer: readers.ModelAnswer | None) -> Evidence:
    if answer is None:
        return NOT_YET_READ
    if answer.failed:
        why = WhyUnread.TOO_LONG if answer.too_long else None
        return Evidence(FAULTY, "model", failed=True, why=why)
    spans = (answer.span,) if answer.span else ()
    return Evidence(readers.settle(fact, answer), "model", spans, readers.score_of(fact, answer))


def _versions(fact: Fact, exchange: Exchange) -> dict[Version, MessageVersion]:
    """At most five, however long the conversation is."""
    answers = []
    if "message" in read_of(fact).sources:
        answers = [each for each in answers_in(exchange.turns) if not each.names_subject]
    if not answers:
        return {Version.OWN: MessageVersion(exchange.texts)}
    texts = without_bare_answers(exchange.texts, answers)
    spelled_out = handling_of(fact).message_versions(fact, texts, answers)
    return {Version.OWN: MessageVersion(texts), **spelled_out}


def _from_all_versions(
    fact: Fact, versions: Mapping[Version, MessageVersion], found: Mapping[Version, Evidence]
) -> Evidence:
    """The patient's own words come first. Short answers count only if those leave room."""
    own = found[Version.OWN]
    if len(found) == 1 or own.observed is FAULTY:
        return own
    handling = handling_of(fact)
    if handling.is_final(own.observed):
        return own
    if NOT_YET_READ in found.values():
        return NOT_YET_READ
    if any(evidence.observed is FAULTY for evidence in found.values()):
        return Evidence(FAULTY, "model", failed=any(each.failed for each in found.values()))
    return handling.with_short_answers(versions, found)


def texts_to_read(fact: Fact, exchange: Exchange) -> list[Texts]:
    """All that a model is given for one of its facts."""
    return [each.texts for each in _versions(fact, exchange).values()]


def texts_to_learn_from(fact: Fact, exchange: Exchange) -> Texts:
    """What a rater's label describes: the texts, with each plain yes spelled out."""
    versions = _versions(fact, exchange)
    return versions.get(Version.SAID, versions[Version.OWN]).texts


def observe_one(
    rulebook: Rulebook, exchange: Exchange, by_model: ReadByModel
) -> dict[str, Evidence]:
    return {
        name: observe(name, fact, [exchange], by_model)[0] for name, fact in rulebook.facts.items()
    }


def asks_for(facts: Iterable[tuple[str, Fact]], exchanges: Sequence[Exchange]) -> list[Ask]:
    """All that `observe` would ask a model about these named facts."""
    asks: list[Ask] = []

    def note(fact: Fact, all_texts: Sequence[Texts]) -> list[None]:
        asks.extend(Ask(fact, texts) for texts in all_texts)
        return [None] * len(all_texts)

    for name, fact in facts:
        if fact.needs_model:
            observe(name, fact, exchanges, note)
    return asks


def read_ahead(
    facts: Iterable[tuple[str, Fact]], exchanges: Sequence[Exchange], read: ReadTogether
) -> ReadByModel:
    """Asks for all these facts in one go. `observe` then takes their answers from the result."""

    def key_of(fact: Fact, texts: Texts) -> object:
        return fact, texts.get("message"), texts.get("reply")

    asks = asks_for(facts, exchanges)
    answers = read(asks) if asks else []
    by_key = {key_of(*ask): answer for ask, answer in zip(asks, answers, strict=True)}
    return lambda fact, all_texts: [by_key[key_of(fact, texts)] for texts in all_texts]


def observe_together(
    rulebook: Rulebook, exchange: Exchange, read: ReadTogether
) -> dict[str, Evidence]:
    """As `observe_one`, with all the model facts in one request."""
    return observe_one(rulebook, exchange, read_ahead(rulebook.facts.items(), [exchange], read))


def observed_of(evidence: Mapping[str, Evidence]) -> dict[str, Observed]:
    return {name: each.observed for name, each in evidence.items()}


def with_models_pinned(rulebook: Rulebook, settings: readers.ReaderSettings) -> Rulebook:
    """The rulebook with each fact's method, and any model, version and thresholds, written in."""
    if not any(has_method(fact) for fact in rulebook.facts.values()):
        return rulebook
    facts = {name: readers.pinned(fact, settings) for name, fact in rulebook.facts.items()}
    return rulebook.replace(facts=facts)


def model_facts_of_examples(
    rulebook: Rulebook, by_model: ReadByModel
) -> dict[str, dict[str, Observed]]:
    """What the prover needs a model to have read, by example. What is not yet read is left out."""
    by_example: dict[str, dict[str, Observed]] = {}
    for example in rulebook.examples:
        exchange = Exchange(example.texts, {})
        by_example[example.id] = {}
        for name in model_facts_of(rulebook, example):
            (evidence,) = observe(name, rulebook.facts[name], [exchange], by_model)
            if evidence is not NOT_YET_READ:
                by_example[example.id][name] = evidence.observed
    return by_example
