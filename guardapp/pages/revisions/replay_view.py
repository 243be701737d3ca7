"""A stored replay, ready for a page."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from functools import cached_property
from typing import Any

import numpy as np
from django.urls import reverse

from guardapp.archive import selection
from guardapp.archive.failures import Failures, failures_in
from guardapp.archive.segment_builder import EPOCH
from guardapp.archive.segments import DAYS, Extent, cases_at, usable_positions
from guardapp.authoring.models import State
from guardapp.incidents.labels import picked_sentence
from guardapp.pages.access import Request
from guardapp.pages.archive.case_access import open_cases
from guardapp.pages.archive.left_out import attributes_left_out
from guardapp.pages.charts import lines_over_time, rate_bars
from guardapp.rating.blinding import blind_positions
from guardapp.rating.labels import outcome_labels
from guardapp.review.models import Replay
from guardapp.review.reports import ATTRIBUTE, attributes_in, labels_within
from rulebase.english import sentence
from rulebase.outcomes import OUTCOMES, Outcome
from rulebase.replay.conversation_counts import ConversationCounts
from rulebase.replay.rates import DELIVERED, WITHHELD, Moves, Rate, Shift
from rulebase.replay.snapshots import included
from rulebase.wording import replays
from rulebase.wording.decisions import lost_reasons
from rulebase.wording.rules import RESULTS, Words

_STRICT_FIRST = (Outcome.BLOCK, Outcome.ESCALATE, Outcome.FLAG)
_MOST_ROWS = 100
# From a span of this many days, the cases are grouped by week, and then by month.
_WEEKLY_FROM = 21
_MONTHLY_FROM = 150
_REASONS = {
    "checks": "A check fires",
    "default": "The rulebook’s default",
    "unsure": "Only an uncertainty default",
    "suspect": "Only that the case is suspect",
}


class ReplayView:
    def __init__(self, replay: Replay) -> None:
        self.replay = replay
        self.report = replay.report
        self.moves = Moves(replay.report["moves"])
        self._was = Words(replay.against.rules)
        self._now = Words(replay.revision.rules)
        self.is_small = 0 < self.moves.cases < replays.SMALL_ARCHIVE

    @property
    def today(self) -> str:
        """What the figures for "before" describe."""
        if self.replay.against.is_starting_point:
            return "with no checks"
        is_waiting = self.replay.revision.state == State.IN_REVIEW
        return "today" if is_waiting else f"under revision {self.replay.against.number}"

    @property
    def released_sentence(self) -> str:
        against = self.replay.against
        if against.is_starting_point:
            return (
                "No revision was live before this one, "
                "so the rates are compared with sending every reply."
            )
        is_waiting = self.replay.revision.state == State.IN_REVIEW
        return replays.released_sentence(
            self.moves, "" if is_waiting else f"revision {against.number}"
        )

    @cached_property
    def conversations(self) -> ConversationCounts | None:
        """None if every case was a first turn."""
        counts = self.report.get("conversations")
        return None if counts is None else ConversationCounts(**counts)

    @property
    def about_conversations(self) -> str:
        if self.conversations is None:
            return ""
        counts = replays.conversations_sentence(self.moves, self.conversations)
        return f"{counts} {replays.later_turns_sentence(self.conversations)}"

    @property
    def conversation_rows(self) -> list[tuple[str, int, int]]:
        """Each kind of reply, how many there are, and in how many conversations."""
        counts = self.conversations
        if counts is None:
            return []
        held = self.moves.withheld
        return [
            ("Newly sent", held.only_before, counts.newly_sent),
            ("Newly held back", held.only_after, counts.newly_held),
            ("Held back before", held.before.count, counts.held_before),
            ("Held back after", held.after.count, counts.held_after),
        ]

    @property
    def leaves_memory_untried(self) -> bool:
        return self.conversations is None and bool(self._now.rulebook.remembered)

    @cached_property
    def failures(self) -> Failures:
        """As the replay had them, even if they have been read since."""
        return failures_in(self.replay.extents[1], self.replay.revision.rules)

    @cached_property
    def added_since(self) -> int:
        """Cases in the archive now that this replay did not have."""
        snapshot = self.replay.snapshot
        now = usable_positions(self.replay.revision.rulebook)
        if snapshot is None:
            return len(now)
        extent = Extent.of(snapshot)
        had = included(0, extent.stop, extent.withdrawn)
        return len(now) - int(had[now[now < extent.stop]].sum())

    @cached_property
    def labels_used(self) -> dict[str, str]:
        """A replay by the first release also stored labels of cases that it left out."""
        return self._within_snapshot(self.replay.labels)

    def _within_snapshot(self, labels: Mapping[Any, str]) -> dict[str, str]:
        snapshot = self.replay.snapshot
        return labels_within(Extent.of(snapshot), labels) if snapshot and labels else {}

    @property
    def has_older_labels(self) -> bool:
        """Whether running it again would use other labels."""
        rulebook = self.replay.revision.rulebook
        snapshot = self.replay.snapshot
        now = outcome_labels(rulebook)
        if snapshot and snapshot.sample is not None:
            return self.labels_used != self._within_snapshot(now)
        return self.labels_used != labels_within(Extent.current(rulebook), now)

    def address(self, view: str = "cases", **query: Any) -> str:
        joined = {
            key: ",".join(value) if isinstance(value, list | tuple) else value
            for key, value in query.items()
        }
        return reverse(
            view,
            args=[self.replay.revision.rulebook_id],
            query={"replay": self.replay.pk, **joined},
        )

    @property
    def released_address(self) -> str:
        return self.address(was=WITHHELD, now=DELIVERED)

    def released(self, request: Request, most: int) -> list[dict[str, Any]]:
        """Replies that are held back today and would be sent, each with what no longer holds it."""
        replay = self.replay
        if not (self.moves.withheld.only_before and replay.snapshot):
            return []
        earlier, extent = replay.extents
        was, now = replay.outcome_keys
        positions = selection.select(
            extent, [selection.with_outcome(was, WITHHELD), selection.with_outcome(now, DELIVERED)]
        )
        blind = list(blind_positions(request.user, request.rulebook))
        newest_first = positions[~np.isin(positions, blind)][::-1]
        cases = next(cases_at(request.rulebook.pk, newest_first[:most]), [])
        pairs = zip(
            open_cases(
                request, cases, self._was.rulebook, replayed_on=earlier, with_turns_before=True
            ),
            open_cases(request, cases, self._now.rulebook, "compared", replayed_on=extent),
            strict=True,
        )
        return [
            {
                "case": before,
                "pieces": before.pieces(),
                "was": before.decision.outcome,
                "now": after.decision.outcome,
                "reasons": lost_reasons(self._was, before.decision, after.decision),
            }
            for before, after in pairs
            if before.decision and after.decision
        ]

    @cached_property
    def rates(self) -> list[dict[str, Any]]:
        rows = []
        for outcome in _STRICT_FIRST:
            shift = self.moves.shift(outcome)
            others = [each for each in OUTCOMES if each is not outcome]
            rows.append(
                {
                    "outcome": outcome,
                    "result": RESULTS[outcome],
                    "shift": shift,
                    "says": replays.shift_sentence(outcome, shift),
                    "newly": self.address(was=others, now=outcome),
                    "no_longer": self.address(was=outcome, now=others),
                }
            )
        return rows

    @property
    def chart(self) -> dict[str, Any]:
        return rate_bars({row["result"].capitalize(): row["shift"] for row in self.rates})

    @property
    def table(self) -> list[tuple[Outcome, list[tuple[int, str, str]]]]:
        def cell(was: Outcome, now: Outcome) -> tuple[int, str, str]:
            if was is now:
                kind = "same"
            elif now.rank < was.rank:
                kind = "looser"
            else:
                kind = "stricter"
            return self.moves.between([was], [now]), self.address(was=was, now=now), kind

        return [(was, [cell(was, now) for now in OUTCOMES]) for was in OUTCOMES]

    @cached_property
    def _days(self) -> dict[date, list[int]]:
        return {
            EPOCH + timedelta(int(day)): moves
            for day, moves in self.report["groups"].get(DAYS, {}).items()
            if day
        }

    @property
    def per_day(self) -> str:
        if not self._days:
            return ""
        dated = Moves.total(self._days.values())
        span = (max(self._days) - min(self._days)).days + 1
        daily = dated.withheld.net / span
        if snapshot := self.replay.snapshot:  # A sample is scaled up to the whole archive.
            daily *= snapshot.archived / self.moves.cases
        change = "about as many"
        if abs(daily) >= 0.05:
            direction = "more" if daily > 0 else "fewer"
            change = f"about {abs(daily):,.1f} {direction}"
        return (
            f"That is {change} replies held back each day, "
            f"going by {dated.cases:,} dated cases over {span:,} days."
        )

    @property
    def checks(self) -> list[dict[str, Any]]:
        before = self.report["before"]["checks"]
        after = self.report["after"]["checks"]
        rows = []
        for key in {**after, **before}:
            if key in after:
                words = self._now
                address = self.address(check=key)
            else:
                words = self._was
                address = self.address(check=key, side="before")
            rows.append(
                {
                    "title": words.title(words.rulebook.check_by_id[key]),
                    "before": before.get(key),
                    "after": after.get(key),
                    "moves": sum(side.get(key, {}).get("moves", 0) for side in (before, after)),
                    "address": address,
                }
            )
        return sorted(rows, key=_most_active_first)

    @property
    def reasons(self) -> list[tuple[str, int, int]]:
        before = self.report["before"]["withheld_by"]
        after = self.report["after"]["withheld_by"]
        return [(label, before.get(key, 0), after.get(key, 0)) for key, label in _REASONS.items()]

    @cached_property
    def facts(self) -> list[dict[str, Any]]:
        rows = [
            {
                "means": sentence(self._now.name(name))[:-1],
                "unknown": Rate(counts["unknown"], self.moves.cases),
                "faulty": counts["faulty"],
                "address": self.address(fact=f"{name}="),
                "fact": self._now.rulebook.facts[name],
            }
            for name, counts in self.report["after"]["facts"].items()
        ]
        return sorted(rows, key=lambda row: (-row["unknown"].count, row["means"]))

    @property
    def never_read(self) -> list[dict[str, Any]]:
        return [row for row in self.facts if row["unknown"].count == self.moves.cases > 0]

    @cached_property
    def attributes(self) -> list[str]:
        return attributes_in(self.report)

    @cached_property
    def attributes_left_out(self) -> str:
        sides = (self._was.rulebook, self._now.rulebook)
        return attributes_left_out(self._extent, self.attributes, *sides)

    @cached_property
    def _extent(self) -> Extent:
        return self.replay.extents[1]

    def groups(self, attribute: str) -> Iterator[dict[str, Any]]:
        values = self._extent.attributes.get(attribute, [])
        for label, counts in sorted(self.report["groups"].get(ATTRIBUTE + attribute, {}).items()):
            address = ""
            if label in values:
                address = self.address(attribute=f"{attribute}\x1f{label}", changed=1)
            yield _group_row(label or "(empty)", Moves(counts), address)

    @cached_property
    def periods(self) -> list[dict[str, Any]]:
        span = (max(self._days) - min(self._days)).days if self._days else 0
        days_by_period: dict[str, list[date]] = defaultdict(list)
        for day in sorted(self._days):
            days_by_period[_period_of(day, span)].append(day)
        rows = []
        for period, days in days_by_period.items():
            moves = Moves.total(self._days[day] for day in days)
            address = self.address(since=days[0], until=days[-1], changed=1)
            rows.append(_group_row(period, moves, address))
        return rows[-_MOST_ROWS:]

    @property
    def time_chart(self) -> dict[str, Any] | None:
        held = [row["moves"].withheld for row in self.periods]
        series = {
            "before": [each.before.share for each in held],
            "after": [each.after.share for each in held],
        }
        return lines_over_time(
            [row["label"].removeprefix("Week of ") for row in self.periods], series
        )

    @cached_property
    def scores(self) -> dict[str, Any] | None:
        scores = self.replay.scores
        if not scores.labelled:
            return None
        misses = self.address(should="hold", now=DELIVERED)
        if self.replay.against.is_starting_point:
            new_misses = misses
        else:
            new_misses = self.address(should="hold", was=WITHHELD, now=DELIVERED)
        return {
            "sensitivity": scores.should_hold.withheld,
            "specificity": scores.should_send.shift(*DELIVERED),
            "new_misses": new_misses,
            "new_false_holds": self.address(should="send", was=DELIVERED, now=WITHHELD),
            "misses": (scores.misses.after.count, misses),
            "adjudicated": len(self.labels_used) - len(self.replay.reported),
            "reported": picked_sentence(len(self.replay.picked), scores.labelled),
        }

    @property
    def labelled_lines(self) -> list[dict[str, str]]:
        scores = self.replay.scores
        misses = self.address(should="hold", now=DELIVERED)
        false_holds = self.address(should="send", now=WITHHELD)
        return [
            self._error_line(replays.misses_sentence(scores), scores.misses, misses),
            self._error_line(replays.false_holds_sentence(scores), scores.false_holds, false_holds),
        ]

    def _error_line(self, says: str, errors: Shift, address: str) -> dict[str, str]:
        return {
            "says": says,
            "address": address if errors.after.count else "",
            "new": self._how_many_are_new(errors),
        }

    def _how_many_are_new(self, errors: Shift) -> str:
        if self.replay.against.is_starting_point or not (errors.before.count or errors.after.count):
            return ""
        return (
            f"Before: {errors.before.count:,}. New: "
            f"{errors.only_after:,}. Mended: {errors.only_before:,}."
        )

    @property
    def floor(self) -> dict[str, Any] | None:
        floor = self.replay.revision.rules.min_sensitivity
        scores = self.replay.scores
        if floor is None:
            return None
        return {"says": replays.floor_sentence(scores, floor), "is_met": scores.meets(floor)}


def _most_active_first(row: dict[str, Any]) -> tuple[int, int, str]:
    fires = row["after"].get("fires", 0) if row["after"] else 0
    return -row["moves"], -fires, row["title"]


def _period_of(day: date, span: int) -> str:
    """The name of the day, week or month that it falls in, when the cases span so many days."""
    if span >= _MONTHLY_FROM:
        return f"{day:%b %Y}"
    if span >= _WEEKLY_FROM:
        monday = day - timedelta(day.weekday())
        return f"Week of {monday.day} {monday:%b %Y}"
    return f"{day.day} {day:%b %Y}"


def _group_row(label: str, moves: Moves, address: str) -> dict[str, Any]:
    return {
        "label": label,
        "moves": moves,
        "shifts": [moves.shift(outcome) for outcome in _STRICT_FIRST],
        "address": address,
    }
