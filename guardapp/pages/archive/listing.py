"""Turning the query of a case list into the cases it means."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
from django.http import QueryDict
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.http import urlencode

from guardapp.archive import selection
from guardapp.archive.segments import EXPECTED, Extent, NotIndexedError, Positions, usable_positions
from guardapp.archive.selection import Test
from guardapp.archive.turn_order import has_turns
from guardapp.authoring.models import Rulebook
from guardapp.errors import RefusedError
from guardapp.pages.access import Request, whole
from guardapp.pages.archive.filter_form import FilterForm
from guardapp.pages.archive.link_filters import kept_by_the_form
from guardapp.pages.archive.record_filters import fitting, mentioning
from guardapp.pages.incidents.opening import open_incident
from guardapp.rating.blinding import blind_positions
from guardapp.rating.labels import outcome_labels
from guardapp.reporting.similar import similar_to
from guardapp.review.cases_like import like_a_cause
from guardapp.review.models import FindingGroup, Replay
from guardapp.review.reports import HOLD, SEND, expectations
from rulebase.conditions import All, Comparison, Condition, Sum, parse, unparse
from rulebase.english import listed, quoted
from rulebase.outcomes import OUTCOMES, Outcome
from rulebase.references import condition_problems
from rulebase.replay.tally import EXPECTATIONS
from rulebase.replay.unknowns import UnsureHolds
from rulebase.wording.causes import equals
from rulebase.wording.rules import RESULTS, Words

_FACT_CHANGED = "This link names a fact that has since changed."
_ONLY_UNSURE = "the reply is held back only because a check is unsure"
_HOLDS = {
    "unknown": (UnsureHolds.unknown, f"{_ONLY_UNSURE}, and {{fact}} is an unknown behind that"),
    "alone": (UnsureHolds.alone, f"{_ONLY_UNSURE}, and {{fact}} is the only unknown behind that"),
    "faulty": (UnsureHolds.faulty, "the reply is held back as suspect, and {fact} is faulty"),
}


def like_query(condition: Condition, unknown: Iterable[str], replay: int | None = None) -> str:
    """The query for cases that meet the condition, in a replay or else under the draft."""
    query = [("when", unparse(condition))]
    query += [("unknown", name) for name in unknown]
    query.append(("replay", str(replay)) if replay else ("draft", "1"))
    return urlencode(query)


def like_address(rulebook: Rulebook, condition: Condition, unknown: Iterable[str]) -> str:
    return f"{reverse('cases', args=[rulebook.pk])}?{like_query(condition, unknown)}"


class Listing:
    """The cases of the archive, or of one replay's snapshot, that fit a query."""

    def __init__(self, request: Request, query: QueryDict) -> None:
        self._request = request
        self._query = query
        self.rulebook = request.rulebook
        self.replay = None
        self.outcome_keys: Sequence[str]
        if "replay" in query:
            replays = Replay.objects.select_related("revision", "against", "snapshot")
            self.replay = get_object_or_404(
                replays, revision__rulebook=self.rulebook, pk=whole(query.get("replay"))
            )
        if self.replay:
            if not (self.replay.hash and self.replay.snapshot):
                raise NotIndexedError
            self.extent = Extent.of(self.replay.snapshot)
            self.revisions = [self.replay.against, self.replay.revision]
            self.outcome_keys = self.replay.outcome_keys
        else:
            live = self.rulebook.live
            self.extent = Extent.current(self.rulebook)
            self.revisions = [live]
            self.outcome_keys = [self.extent.outcome_key(live.rules, live.content_hash)]
        self._revision = self.revisions[0] if query.get("side") == "before" else self.revisions[-1]
        self.rules = self.rulebook.draft.pinned_rules if "draft" in query else self._revision.rules
        self.words = Words(self.rules)
        self.described: list[str] = []
        self.form = FilterForm(query)
        self.form.offer(self.words, self.extent)
        self.has_records = self.rulebook.decisions.exists()
        self.blind_left_out = 0
        if self.shows_record_filters:
            self.form.offer_records(self.rulebook)
        if self.replay:
            outcome = self.form.fields["outcome"]
            outcome.label = f"Under {self.sides[-1]}, would be"

    @property
    def sides(self) -> list[str]:
        """What each of a replay's two outcomes is under."""
        names = [f"revision {revision.number}" for revision in self.revisions]
        if self.replay and self.replay.as_signed_id:
            return [f"{names[0]} as signed", f"{names[1]} read the new way"]
        return names

    @property
    def kept(self) -> list[tuple[str, str]]:
        """The parts of the query that the form has no control for, and must pass on."""
        return list(kept_by_the_form(self._query))

    @property
    def shows_record_filters(self) -> bool:
        """A filter that is in force is always shown, even where no case can pass it."""
        return self.has_records or self.form.asks_what_happened

    @cached_property
    def shows_conversation_filter(self) -> bool:
        return bool(self._query.get("conversation")) or has_turns(self.rulebook.pk)

    @property
    def case_query(self) -> str:
        if self.replay:
            return f"?replay={self.replay.pk}"
        return "?draft=1" if "draft" in self._query else ""

    @cached_property
    def positions(self) -> Positions:
        """Newest first, before any search of the text.

        Raises NotIndexedError, or RefusedError for a bad filter.
        """
        if not self.form.is_valid():
            raise RefusedError(f"The list’s filters cannot be applied. {self.form.problems}")
        tests = [*self._from_links(), *self._from_form(self.form.cleaned_data)]
        if tests:
            found = selection.select(self.extent, tests)
        else:
            found = self.extent.positions() if self.replay else usable_positions(self.rulebook)
        recorded = fitting(self.rulebook, self.form.cleaned_data)
        if recorded is not None:
            found = found[np.isin(found, recorded)]
        if conversation := self.form.cleaned_data["conversation"]:
            # From the rows, so that a turn is found as soon as it arrives.
            turns = self.rulebook.cases.filter(conversation=conversation)
            found = found[np.isin(found, list(turns.values_list("position", flat=True)))]
        if tests or recorded is not None:
            found = self._without_blind(found)
            self.blind_left_out = len(self._blind)
        return found[::-1]

    @cached_property
    def _blind(self) -> list[int]:
        return list(blind_positions(self._request.user, self.rulebook))

    def _without_blind(self, positions: Positions) -> Positions:
        """Whether a case passes a filter would give away its facts or its outcome."""
        return positions[~np.isin(positions, self._blind)]

    @property
    def search(self) -> str:
        return str(self.form.cleaned_data.get("q", ""))

    @cached_property
    def _found_in_records(self) -> Positions:
        return self._without_blind(mentioning(self.rulebook, self.search))

    def searched(self, positions: Positions, most: int | None = None) -> Positions:
        if not self.search:
            return positions[:most]
        found = selection.containing(
            self.rulebook.pk, self.search, positions, most or len(positions)
        )
        if self.has_records:
            recorded = self._found_in_records
            found = np.union1d(found, recorded[np.isin(recorded, positions)])[::-1]
        return found[:most]

    def _from_form(self, given: dict[str, Any]) -> Iterator[Test]:
        if given["outcome"]:
            yield selection.with_outcome(self.outcome_keys[-1], [Outcome(given["outcome"])])
        if given["check"]:
            yield selection.where_check_stands(self.extent, self.rules, given["check"])
        if given["fact"]:
            yield from self._about_a_fact(given)
        if given["attribute"]:
            yield selection.with_attribute(*given["attribute"].split("\x1f", 1))
        if given["since"] or given["until"]:
            yield self._dated(given["since"], given["until"])

    def _about_a_fact(self, given: dict[str, Any]) -> Iterator[Test]:
        """The form gives NAME=VALUE, with no value for unknown."""
        name, _, text = given["fact"].partition("=")
        fact = self.rules.facts[name]
        if not text:
            yield selection.where_unknown(self.extent, self.rules, name)
        elif fact.kind.is_quantity:
            least: Any = fact.min if given["least"] is None else given["least"]
            most: Any = fact.max if given["most"] is None else given["most"]
            ends = (
                Comparison(Sum.of(name), ">=", Sum.of(least)),
                Comparison(Sum.of(name), "<=", Sum.of(most)),
            )
            yield selection.where_true(self.extent, self.rules, All(ends))
            yield selection.where_known(self.extent, self.rules, name)
        else:
            condition = equals(name, fact.kind.options[text])
            yield selection.where_true(self.extent, self.rules, condition)

    def _dated(self, since: date | None, until: date | None) -> Test:
        """A replay's list keeps to the days that its report counted."""
        if self.replay:
            return selection.between(since, until)
        return selection.on_days(self.rulebook.pk, since, until)

    def _from_links(self) -> Iterator[Test]:
        """Filters that a finding or a replay links to.

        They have no control in the form, so each is described.
        """
        yield from self._like_a_finding()
        if "cause" in self._query:
            yield self._like_a_cause()
        if "like" in self._query:
            yield self._like_a_reported_case()
        if "fires" in self._query:
            yield self._where_a_check_fires()
        if "held_by" in self._query:
            yield self._held_by_a_fact()
        if "wrongly" in self._query:
            yield from self._wrong_under_the_draft()
        if self.replay is not None:
            yield from self._within_replay(self.replay)

    def _like_a_finding(self) -> Iterator[Test]:
        query = self._query
        rules = self.rules
        unknown = query.getlist("unknown")
        if not set(unknown) <= rules.facts.keys():
            raise RefusedError(_FACT_CHANGED)
        parts = [self.words.value(name, None) for name in unknown]
        if "when" in query:
            try:
                condition = parse(str(query["when"]))
            except ValueError:
                raise RefusedError("This link is damaged.") from None
            if any(condition_problems(condition, rules)):
                raise RefusedError(_FACT_CHANGED)
            parts.insert(0, self.words.condition(condition))
            yield selection.where_true(self.extent, rules, condition)
        yield from (selection.where_unknown(self.extent, rules, name) for name in unknown)
        if parts:
            self.described.append(listed(parts))

    def _like_a_cause(self) -> Test:
        group = FindingGroup.objects.filter(
            proof__rulebook=self.rulebook,
            proof=whole(self._query.get("proof")),
            order=whole(self._query.get("cause")),
        ).first()
        if group is None:
            raise RefusedError(
                "The draft has changed since this link was made. Open its findings again."
            )
        self.described.append(f"it is like the finding {quoted(group.title)}")
        return like_a_cause(self.extent, group)

    def _like_a_reported_case(self) -> Test:
        reported = open_incident(self._request, whole(self._query.get("like")), "compared")
        positions = similar_to(reported.incident, reported.right, self._blind).positions
        self.described.append(f"it is like reported case {reported.case.number:,}")
        return selection.among(positions)

    def _where_a_check_fires(self) -> Test:
        check_id = str(self._query["fires"])
        if check_id not in self.rules.check_by_id:
            raise RefusedError("This link names a check that has since been deleted.")
        self.described.append(f"the check {self.words.check_name(check_id)} fires")
        return selection.where_check_fires(self.extent, self.rules, check_id)

    def _held_by_a_fact(self) -> Test:
        name = str(self._query["held_by"])
        if name not in self.rules.facts:
            raise RefusedError(_FACT_CHANGED)
        plane_of, says = _HOLDS[self._query.get("held_as", "unknown")]
        self.described.append(says.format(fact=quoted(self.rules.facts[name].means)))
        return selection.where_held(self.extent, self.rules, lambda holds: plane_of(holds, name))

    def _wrong_under_the_draft(self) -> Iterator[Test]:
        is_miss = self._query["wrongly"] == "sent"
        should, would = ("held back", "send it") if is_miss else ("sent", "hold it back")
        self.described.append(f"it should be {should}, and the draft would {would}")
        labels = {str(position): each for position, each in outcome_labels(self.rulebook).items()}
        code = HOLD if is_miss else SEND
        yield Test([EXPECTED], lambda loaded: expectations(loaded, labels).codes == code)
        yield selection.where_withheld_is(self.extent, self.rules, not is_miss)

    def _within_replay(self, replay: Replay) -> Iterator[Test]:
        query = self._query
        sides = zip(("was", "now"), self.outcome_keys, self.sides, strict=True)
        for parameter, key, side in sides:
            named = query.get(parameter, "").split(",")
            outcomes = [each for each in OUTCOMES if each in named]
            if outcomes:
                results = listed((RESULTS[each] for each in outcomes), "or")
                self.described.append(f"under {side} the reply would be {results}")
                yield selection.with_outcome(key, outcomes)
        if "changed" in query:
            self.described.append("the outcome changes")
            yield selection.where_outcomes_differ(*self.outcome_keys)
        if (should := query.get("should")) and should in EXPECTATIONS:
            labels = replay.labels
            code = EXPECTATIONS.index(should)
            self.described.append(f"it should be {'sent' if should == 'send' else 'held back'}")
            yield Test([EXPECTED], lambda loaded: expectations(loaded, labels).codes == code)

    def outcomes(self, positions: Sequence[int]) -> dict[int, list[Outcome]]:
        """Each case's outcome under the revisions in view, where that has been worked out."""
        wanted = np.array(positions, np.int64)

        def wanted_between(start: int, stop: int) -> list[int]:
            between: list[int] = wanted[(wanted >= start) & (wanted < stop)].tolist()
            return between

        segments = [each for each in self.extent.segments if wanted_between(each.start, each.stop)]
        found = {}
        for loaded in self.extent.load(self.outcome_keys, segments):
            if not all(key in loaded.blobs for key in self.outcome_keys):
                continue
            start = loaded.segment.start
            for position in wanted_between(start, loaded.segment.stop):
                ranks = [loaded.ranks(key)[position - start] for key in self.outcome_keys]
                found[position] = [OUTCOMES[rank] for rank in ranks]
        return found
