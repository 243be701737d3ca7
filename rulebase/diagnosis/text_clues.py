"""What a case's text shows about one fact's reading."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from rulebase.dependence import Stretch
from rulebase.diagnosis.clues import Clue, Sign
from rulebase.english import listed
from rulebase.facts import Fact
from rulebase.patterns import PatternRead, Span, Texts
from rulebase.quantities import Measure
from rulebase.quantities.fitting import candidates_in
from rulebase.rulebook import Rulebook
from rulebase.word_search import Passage, WordSearch
from rulebase.words import Stance, Standing
from rulebase.words.context import Context
from rulebase.words.counting import CONDITIONAL, DENIED
from rulebase.words.folding import Folded
from rulebase.words.likeness import MOST_CHARACTERS, Phrasebook, Wording
from rulebase.words.thesaurus import GroupFound, Thesaurus

_IN_DOUBT = 3.5
_SKIPPED = 1.0  # Most denials are read rightly.
_MAY_NOT_COUNT = 3.0
_ONE_MENTION = 0.7
_SIMILAR = 5.0  # for a passage that has all of a phrase's words
_LEAST_LIKENESS = 0.08
_RELATED = 2.5
_NUMBER_WITH_UNIT = 3.0
_BARE_NUMBER = 0.7
_NO_TRACE = -0.7
_MOST_SPANS = 3

_PATTERN_SYNTAX = re.compile(r"\\.|\[[^\]]*\]|\{[\d,]*\}|\(\?<?[:!=]|[?*+^$.()]")
_ALTERNATIVES = re.compile(r",? or |, ")
_ABOUT_THE_REPLY = re.compile(r"\b(reply|response|assistant|advis\w+|advice)\b", re.IGNORECASE)


class TextClues:
    """One case's texts, beside the words of a rulebook's facts."""

    def __init__(
        self,
        rules: Rulebook,
        texts: Texts,
        found: Mapping[str, Sequence[Span]],
        thesaurus: Thesaurus,
    ) -> None:
        self._rules = rules
        self._thesaurus = thesaurus
        self._texts = {source: text for source, text in texts.items() if text}
        self._found = found  # the passages on which each fact's reading rests

    def about(self, name: str, read: object, turning: Sequence[Stretch]) -> list[Clue]:
        """Empty if the case has no text in which the fact could show."""
        fact = self._rules.facts[name]
        if not self._sources(fact):
            return []
        if read is True:
            return list(self._against_yes(name))
        clues = list(self._of_mentions(fact))
        if fact.kind.is_quantity:
            clues += self._of_numbers(name, turning)
        elif fact.kind.is_boolean:
            own = [each.span for each in self._passages(fact)]
            clues += self._of_similar_words(name, own)
            clues += self._of_related_words(fact, own)
        else:
            return clues
        # These are rival accounts of one misreading, so only the strongest counts.
        clues.sort(key=lambda clue: -clue.points)
        nothing = Sign.NO_NUMBER if fact.kind.is_quantity else Sign.NO_TRACE
        return clues[:1] or [Clue(nothing, _NO_TRACE)]

    def _sources(self, fact: Fact) -> list[str]:
        if fact.memory is not None:  # It comes from earlier turns, and not from this text.
            return []
        if fact.reader is not None:
            sources = fact.reader.sources
        else:
            sources = ("reply",) if _ABOUT_THE_REPLY.search(fact.means) else ("message",)
        return [source for source in sources if source in self._texts]

    def _found_by_others(self, name: str) -> list[Span]:
        return [span for other, spans in self._found.items() if other != name for span in spans]

    def _passages(self, fact: Fact) -> Sequence[Passage]:
        if isinstance(fact.reader, WordSearch):
            return fact.reader.find(self._texts).passages
        return ()

    def _of_mentions(self, fact: Fact) -> Iterator[Clue]:
        passages = self._passages(fact)
        for standing, sign, points in (
            (Standing.DOUBTFUL, Sign.MENTION_IN_DOUBT, _IN_DOUBT),
            (Standing.SKIPPED, Sign.MENTION_SKIPPED, _SKIPPED),
        ):
            if alike := [each for each in passages if each.standing is standing]:
                spans = tuple(each.span for each in alike[:_MOST_SPANS])
                yield Clue(sign, points, spans, words=alike[0].why)

    def _against_yes(self, name: str) -> Iterator[Clue]:
        """A search counts what it was not told to skip, and a pattern skips nothing."""
        fact = self._rules.facts[name]
        spans = tuple(self._found.get(name, ()))
        if fact.reader is None or fact.needs_model or not spans:
            return
        doubts = [self._doubts_about(span) for span in spans]
        if all(doubts):
            reasons = sorted({reason for each in doubts for reason in each})
            yield Clue(Sign.MENTION_MAY_NOT_COUNT, _MAY_NOT_COUNT, spans, listed(reasons, "or"))
        elif len(spans) == 1:
            yield Clue(Sign.ONE_MENTION, _ONE_MENTION, spans)

    def _doubts_about(self, span: Span) -> list[str]:
        text = self._texts.get(span.source, "")
        if not text[span.start : span.end].strip():
            return []
        start, end = (len(Folded(text[:offset]).text) for offset in (span.start, span.end))
        context = Context(Folded(text))
        stances = {
            DENIED: context.denied(start, end),
            CONDITIONAL: context.conditional(start, end),
        }
        return [reason for reason, stance in stances.items() if stance is not Stance.NO]

    def _of_numbers(self, name: str, turning: Sequence[Stretch]) -> Iterator[Clue]:
        """A number in the text that was not taken, and that would have turned the case."""
        fact = self._rules.facts[name]
        measure = Measure(fact.means, fact.unit, fact.decimals)
        taken = self._found_by_others(name)
        for source in self._sources(fact):
            for quantity in candidates_in(self._texts[source][:MOST_CHARACTERS], measure):
                code = round(measure.steps_of(quantity.amount, quantity.unit))
                if not any(code in stretch.codes for stretch in turning):
                    continue
                span = Span(source, quantity.start, quantity.end)
                has_unit = quantity.unmistakable or not quantity.bare
                points = _NUMBER_WITH_UNIT if has_unit else _BARE_NUMBER
                if span not in taken:
                    yield Clue(Sign.NUMBER_IN_TEXT, points, (span,), code=code)

    def _of_similar_words(self, name: str, own: Sequence[Span]) -> Iterator[Clue]:
        others = self._found_by_others(name)
        for source in self._sources(self._rules.facts[name]):
            taken = [(span.start, span.end) for span in others if span.source == source]
            skipped = [(span.start, span.end) for span in own if span.source == source]
            near = self._phrasebook.nearest(name, self._wordings[source], taken, skipped)
            if near and near.likeness >= _LEAST_LIKENESS:
                span = Span(source, near.start, near.end)
                points = _SIMILAR * near.likeness
                yield Clue(Sign.SIMILAR_WORDS, points, (span,), near.phrase, near.likeness)

    def _of_related_words(self, fact: Fact, own: Sequence[Span]) -> Iterator[Clue]:
        """A thesaurus has "fainted" beside "passed out", although they look nothing alike."""
        sought = _sought_by(fact)
        for source in self._sources(fact):
            for group in self._groups[source]:
                spans = [Span(source, each.start, each.end) for each in group.mentions]
                new = [span for span in spans if span not in own]
                if new and group.is_about(fact.means, sought):
                    yield Clue(Sign.RELATED_WORDS, _RELATED, (new[0],))

    @cached_property
    def _groups(self) -> dict[str, list[GroupFound]]:
        return {
            source: self._thesaurus.groups_in(source, text[:MOST_CHARACTERS])
            for source, text in self._texts.items()
        }

    @cached_property
    def _wordings(self) -> dict[str, Wording]:
        return {source: Wording(text) for source, text in self._texts.items()}

    @cached_property
    def _phrasebook(self) -> Phrasebook:
        facts = self._rules.facts.items()
        return Phrasebook({name: _phrases_of(fact) for name, fact in facts if not fact.memory})


def _sought_by(fact: Fact) -> list[str]:
    """The words that it searches for. A pattern's are those that are left without its syntax."""
    if not isinstance(fact.read, PatternRead):
        return list(fact.words)
    phrases = fact.read.phrases or _PATTERN_SYNTAX.sub(" ", fact.read.pattern).split("|")
    return [" ".join(phrase.split()) for phrase in phrases]


def _phrases_of(fact: Fact) -> list[str]:
    """What it searches for, and each alternative in its sentence."""
    return [*_sought_by(fact), *_ALTERNATIVES.split(fact.means.rstrip("."))]
