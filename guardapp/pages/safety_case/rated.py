"""Misses by the facts that raters settled, as those ratings stand today.

A case that was misread is not one that its control concerns by the facts as read. Only a rated
fact can show that the control should have applied.
"""

from collections.abc import Collection, Iterator, Mapping

import numpy as np

from guardapp.archive.segments import Extent
from guardapp.authoring.models import Rulebook
from guardapp.pages.safety_case.controls import Control, Place, facts_under, promise_of
from guardapp.pages.safety_case.figures import Figure
from guardapp.pages.safety_case.labelled import share
from guardapp.pages.safety_case.misses import why_no_misses
from guardapp.rating.labels import ReportCard, questions_about, report_card
from guardapp.review.case_columns import CaseColumns
from guardapp.review.miss_rates import PICKED, tally_of
from guardapp.review.models import Replay
from rulebase.reliance import OF_A_NO, OF_A_YES, OF_ANY_VALUE, families_of
from rulebase.replay.columns import Column, Mask, unpack
from rulebase.replay.conditions import ColumnConditions
from rulebase.rulebook import Check

_ALL_SUPPLIED = "Its facts are all supplied with the case, and are taken as they come."
_NONE_READ = "Its facts are remembered or supplied, and raters are not asked about those."
_AS_REMEMBERED = "What is remembered from earlier turns is taken as it was read, and not as rated."
_NONE_RATED = "In no replayed case do rated facts show that it should apply."
_TAUGHT = "A fact may have been taught on some of these cases, which would flatter it."
_MISREADINGS = {
    OF_A_YES: "A “yes” misread or left unknown",
    OF_A_NO: "A “no” misread or left unknown",
    OF_ANY_VALUE: "Misread or left unknown",
}


class RatedFacts:
    def __init__(
        self, replay: Replay, controls: Mapping[Place, Control], blind: Collection[int]
    ) -> None:
        self._rules = rules = replay.revision.rules
        self._controls = controls
        # Each fact looks through every round's questions, so they are fetched and parsed once.
        rulebook = Rulebook.objects.prefetch_related("rounds").get(pk=replay.revision.rulebook_id)
        self._cards = {
            name: report_card(rulebook, name, fact, blind)
            for name, fact in rules.facts.items()
            if fact.reader and questions_about(rulebook, name, fact)
        }
        _, extent = replay.extents
        positions = self._rated_positions(extent)
        read = CaseColumns(rulebook, extent, np.array(positions, np.int64), 0).read(rules)
        self._size = read.size
        self._is_counted = read.counted
        self._is_sent = ~read.decisions.withheld_mask
        self._columns = {
            name: self._as_rated(name, positions) if fact.reader else read.columns[name]
            for name, fact in rules.facts.items()
        }
        self._conditions = ColumnConditions(rules, self._columns, read.size, assuming=False)

    def _facts(self, places: Collection[Place]) -> set[str]:
        controls = (self._controls[place] for place in places)
        return {name for control in controls for name in facts_under(self._rules, control)}

    def _read_facts(self, places: Collection[Place]) -> set[str]:
        return {name for name in self._facts(places) if self._rules.facts[name].reader}

    def _remembers(self, places: Collection[Place]) -> bool:
        return not self._facts(places).isdisjoint(self._rules.remembered)

    def _rated_positions(self, extent: Extent) -> list[int]:
        rated = [case.position for card in self._cards.values() for case, _, _ in card.scored]
        return [int(position) for position in np.intersect1d(rated, extent.positions())]

    def _as_rated(self, name: str, positions: list[int]) -> Column:
        """Where nobody rated the fact it is unknown, so that no reading vouches for itself."""
        scored = self._cards[name].scored if name in self._cards else []
        labels = {case.position: label for case, label, _ in scored}
        return Column.of(self._rules.facts[name], map(labels.get, positions))

    def misses(self, places: Collection[Place]) -> Figure:
        """Of the replies that these controls should hold by the rated facts, those sent."""
        holding = [place for place in places if promise_of(self._controls[place]).withholds]
        if not holding:
            return Figure.missing(why_no_misses(self._controls[place] for place in places))
        if not self._read_facts(holding):
            return Figure.missing(_NONE_READ if self._remembers(holding) else _ALL_SUPPLIED)
        should_hold = np.logical_or.reduce([self._should_hold(place) for place in holding])
        return Figure(share(self._is_sent, of=should_hold & self._is_counted), _NONE_RATED)

    def _should_hold(self, place: Place) -> Mask:
        control = self._controls[place]
        truth = self._conditions.truth
        if isinstance(control, Check):
            applies = truth(control.condition).sure
            for key in self._rules.overriders[control.id]:
                applies = applies & ~truth(self._rules.check_by_id[key].condition).possible
        else:
            assert control.when is not None
            applies = truth(control.when).sure
        was_rated = self._conditions.none
        for name in self._read_facts([place]):
            was_rated = was_rated | self._columns[name].known
        return unpack(applies & was_rated, self._size)

    def caveats(self, places: Collection[Place]) -> Iterator[str]:
        cards = [self._cards[name] for name in self._read_facts(places) if name in self._cards]
        if not all(is_random for card in cards for is_random in card.samples.values()):
            yield PICKED
        if any(map(_may_know_its_cases, cards)):
            yield _TAUGHT
        if self._remembers(places):
            yield _AS_REMEMBERED

    def misreadings(self, name: str) -> dict[str, Figure]:
        """How often one fact is misread, in all its rated cases. Empty if it has none."""
        if name not in self._cards:
            return {}
        tally = tally_of(self._cards[name])
        rates = {family: tally.rate(family) for family in families_of(self._rules.facts[name])}
        return {_MISREADINGS[family]: Figure(rate) for family, rate in rates.items() if rate.of}


def _may_know_its_cases(card: ReportCard) -> bool:
    return bool(card.cross_validated) or card.is_taught_elsewhere
