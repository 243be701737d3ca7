"""Reading a word fact: what its words, and for a number the amounts beside them, come to."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

from rulebase import limits
from rulebase.english import listed, some_of
from rulebase.kinds import FactKind
from rulebase.kinds.base import FAULTY, Observed
from rulebase.kinds.number import NumberKind
from rulebase.patterns import SOURCES, Span, Texts, sources_of
from rulebase.quantities import Amount, Measure, agreed, amount_in
from rulebase.word_lists import WordList
from rulebase.words import Mention, Standing, WordFinder, finder_for, mentions
from rulebase.words.finder import Vocabulary
from rulebase.words_read import WordsRead

_MOST_SPANS = 20
_WORDS_DESCRIBED = 8
_ANY_NUMBER = ("#",)


class Passage(NamedTuple):
    """Something that was found. `why` completes "It is skipped, or in doubt, because…"."""

    span: Span
    standing: Standing
    why: str = ""


class Found(NamedTuple):
    observed: Observed
    passages: Sequence[Passage]


@dataclass(frozen=True, eq=False)
class WordSearch:
    """A word fact's `read`, with the lists that it names and the values that the fact can take."""

    key: ClassVar[str] = WordsRead.key
    needs_model: ClassVar[bool] = False

    read: WordsRead
    lists: Mapping[str, WordList]
    kind: FactKind

    @property
    def sources(self) -> tuple[str, ...]:
        return sources_of(self.read.source)

    @cached_property
    def words(self) -> tuple[str, ...]:
        """Raises LookupError for a fact that has been parted from its lists.

        Searching for the rest of its words would give a false "no".
        """
        every = list(self.read.words)
        for name in self.read.lists:
            if name not in self.lists:
                raise LookupError(f"the fact was taken from its rulebook without the list “{name}”")
            every += self.lists[name].words
        return tuple(dict.fromkeys(every))

    @cached_property
    def _finder(self) -> WordFinder:
        return finder_for(self.words)

    def refuse_unless_it_reads(self, kind: FactKind) -> None:
        if not (kind.is_boolean or kind.is_quantity):
            raise ValueError("words can only read a yes/no fact or a number")
        if kind.is_boolean and not (self.read.words or self.read.lists):
            raise ValueError("a yes/no fact needs at least one of `words` or `lists`")

    def describe(self) -> str:
        sought = []
        if self.read.words:
            sought.append(
                some_of([f"“{word}”" for word in self.read.words], _WORDS_DESCRIBED, "or")
            )
        for name in self.read.lists:
            title = self.lists[name].means.strip() if name in self.lists else ""
            sought.append(f"any word in the list “{title or name}”")
        what = ", or ".join(sought)
        if self.kind.is_quantity:
            what = f"the amount that goes with {what}" if sought else "any such amount"
        says = f"found by searching {SOURCES[self.read.source]} for {what}"
        if self.read.skip:
            says += f", skipping mentions that are {listed(self.read.skip, 'or')}"
        return says

    def is_mentioned_in(self, text: str) -> bool:
        """Whatever `skip` says: "Tell me if you have chest pain" asks about chest pain."""
        return self.kind.is_boolean and bool(self._finder.find(text))

    def may_find(self, vocabulary: Vocabulary) -> list[bool]:
        """False for each text in which a yes/no fact surely has no mention."""
        return self._finder.may_find(vocabulary)

    def search(self, texts: Texts) -> tuple[Observed, tuple[Span, ...]]:
        if self.kind.is_boolean:
            return self._search_for_yes_or_no(texts)
        observed, passages = self.find(texts)
        behind = Standing.DOUBTFUL if observed is None else Standing.COUNTED
        spans = [each.span for each in passages if each.standing is behind]
        return observed, tuple(spans[:_MOST_SPANS])

    def _search_for_yes_or_no(self, texts: Texts) -> tuple[bool | None, tuple[Span, ...]]:
        """Whole archives are read this way, so it leaves out the reasons that `find` gives."""
        spans: dict[Standing, list[Span]] = defaultdict(list)
        lacks_a_text = False
        for source in self.sources:
            text = texts.get(source) or ""
            lacks_a_text = lacks_a_text or not text
            for place, mention in enumerate(mentions(self._finder, text)):
                span = Span(source, mention.start, mention.end)
                spans[self._standing(mention, place)].append(span)
        if counted := spans[Standing.COUNTED]:
            return True, tuple(counted[:_MOST_SPANS])
        doubtful = spans[Standing.DOUBTFUL]
        # The absent text might have had the words.
        return (None if doubtful or lacks_a_text else False), tuple(doubtful[:_MOST_SPANS])

    def _standing(self, mention: Mention, place: int) -> Standing:
        if place >= limits.MENTIONS_JUDGED and self.read.skip:
            return Standing.DOUBTFUL
        return mention.standing(self.read.skip)

    def find(self, texts: Texts) -> Found:
        """Like `search`, with every passage, skipped ones too, and the reasons."""
        present = {source: text for source in self.sources if (text := texts.get(source))}
        if isinstance(self.kind, NumberKind):
            return self._number_in(present, self.kind)
        passages = [
            self._passage(source, mention)
            for source, text in present.items()
            for mention in mentions(self._finder, text)[: limits.MENTIONS_JUDGED]
        ]
        return Found(self._search_for_yes_or_no(texts)[0], passages)

    def _passage(self, source: str, mention: Mention) -> Passage:
        span = Span(source, mention.start, mention.end)
        standing = mention.standing(self.read.skip)
        if standing is Standing.COUNTED:
            return Passage(span, standing)
        verb = "is" if standing is Standing.SKIPPED else "may be"
        return Passage(span, standing, f"it {verb} {listed(mention.reasons(self.read.skip))}")

    def _number_in(self, texts: Mapping[str, str], kind: NumberKind) -> Found:
        measure = Measure(kind.means, kind.unit, kind.decimals)
        amounts = {}
        passages: list[Passage] = []
        for source, text in texts.items():
            amounts[source], left_out = self._amount_in(source, text, measure)
            passages += left_out
        value = agreed(amounts.values())
        passages += _passages_of(amounts, is_known=value is not None)
        if value is None:
            return Found(None, passages)
        code = kind.code(value)
        return Found(FAULTY if code is None else kind.value(code), passages)

    def _amount_in(self, source: str, text: str, measure: Measure) -> tuple[Amount, list[Passage]]:
        """The text's amount, and the mentions that were skipped on the way to it."""
        if self.words:
            finder = self._finder
        elif self.read.skip:
            finder = finder_for(_ANY_NUMBER)  # With no words, the numbers are the mentions.
        else:
            return amount_in(text, measure, None), []
        found = [self._passage(source, each) for each in mentions(finder, text)]
        skipped = [each for each in found if each.standing is Standing.SKIPPED]
        doubtful = [each for each in found if each.standing is Standing.DOUBTFUL]

        def without(left_out: Sequence[Passage]) -> Amount:
            spans = {each.span for each in left_out}
            if not self.words:
                return amount_in(_blanked(text, spans), measure, None)
            beside = [(each.span.start, each.span.end) for each in found if each.span not in spans]
            return amount_in(text, measure, beside)

        amount = without(skipped)
        # A doubtful mention matters only if the value depends on it.
        if doubtful and without([*skipped, *doubtful]).value != amount.value:
            return Amount(None, amount.spans, doubtful[0].why), skipped
        return amount, skipped


def _passages_of(amounts: Mapping[str, Amount], is_known: bool) -> Iterator[Passage]:
    for source, amount in amounts.items():
        why = amount.doubt or "the message and the reply do not agree"
        for start, end in amount.spans:
            span = Span(source, start, end)
            if is_known:
                yield Passage(span, Standing.COUNTED)
            else:
                yield Passage(span, Standing.DOUBTFUL, why)


def _blanked(text: str, spans: set[Span]) -> str:
    """The text with spaces in place of the spans, so that offsets hold."""
    characters = list(text)
    for span in spans:
        characters[span.start : span.end] = " " * (span.end - span.start)
    return "".join(characters)
