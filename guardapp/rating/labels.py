"""The final labels of closed items, and how a fact's reader measures up to them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from django.db.models import QuerySet

from extraction.facts.observing import NOT_YET_READ, Evidence
from extraction.facts.teaching import is_taught
from guardapp.archive.model_answers import evidence_of
from guardapp.archive.models import Case
from guardapp.authoring.models import Rulebook
from guardapp.incidents.labels import picked_labels, reported_labels
from guardapp.rating.learned import held_out_evidence, teaching_of
from guardapp.rating.learned import read_key as read_key
from guardapp.rating.models import Calibration, Item, ItemState, Teaching
from guardapp.rating.questions import CANNOT_TELL, OUTCOME, Question, value_of
from rulebase.english import counted
from rulebase.facts import FAULTY, Fact, Observed, Value
from rulebase.replay.rates import Rate

FEWEST_OF_EACH_ANSWER = 10
OFTEN_WRONG_BELOW = 0.9


def outcome_labels(rulebook: Rulebook, among: Collection[Case] | None = None) -> dict[int, str]:
    """By position. Each replaces the expected outcome that its case was imported with.

    An adjudicated label outranks a report.
    """
    return reported_labels(rulebook, among) | adjudicated_labels(rulebook, among)


def labels_from_reports(rulebook: Rulebook) -> dict[int, str]:
    """Those of `outcome_labels` that rest on a report alone. Their cases were picked, not drawn."""
    return picked_labels(rulebook, unadjudicated(rulebook, reported_labels(rulebook)))


def unadjudicated(rulebook: Rulebook, labels: Mapping[int, str]) -> dict[int, str]:
    adjudicated = adjudicated_labels(rulebook)
    return {position: label for position, label in labels.items() if position not in adjudicated}


def adjudicated_labels(rulebook: Rulebook, among: Collection[Case] | None = None) -> dict[int, str]:
    """By position: the outcome of each case's latest closed item."""
    items = Item.objects.filter(round__rulebook=rulebook).exclude(case=None)
    if among is not None:
        items = items.filter(case__in=among)
    return _latest_outcomes(items, by="case__position")


def adjudicated_by_case(cases: Collection[Case]) -> dict[int, str]:
    """The same by the id of the case, for cases of any rulebooks."""
    return _latest_outcomes(Item.objects.filter(case__in=cases), by="case")


def _latest_outcomes(items: QuerySet[Item], by: str) -> dict[int, str]:
    closed = items.filter(state=ItemState.CLOSED, labels__has_key=OUTCOME).order_by("closed_at")
    latest = {key: labels[OUTCOME] for key, labels in closed.values_list(by, "labels")}
    return {key: answer for key, answer in latest.items() if answer != CANNOT_TELL}


def questions_about(rulebook: Rulebook, name: str, fact: Fact) -> dict[int, Question]:
    """By the id of the round that asked it.

    A question is this fact's if it has its name or, after a renaming, its wording.
    """
    asked = {}
    for round_ in rulebook.rounds.all():
        # A question with the fact's own name comes last, so it wins over one that only reads alike.
        for question in sorted(round_.questions, key=lambda question: question.key == name):
            if question.fact and (question.key == name or question.fact.means == fact.means):
                asked[round_.pk] = question
    return asked


def settled_items(rounds: Collection[int]) -> QuerySet[Item]:
    """Oldest first, so that a case's latest label replaces its earlier ones."""
    closed = Item.objects.not_withdrawn().filter(round__in=rounds, state=ItemState.CLOSED)
    return closed.exclude(case=None).select_related("case", "round").order_by("closed_at")


def labelled_cases(
    rulebook: Rulebook, name: str, fact: Fact, only_random: bool = False
) -> list[tuple[Item, Case, Value]]:
    """Each case's latest label. `only_random` leaves out every round that picked its cases."""
    asked = questions_about(rulebook, name, fact)
    items = settled_items(asked)
    if only_random:
        items = items.filter(round__is_representative=True, round__ratings_needed__gte=2)
    latest = {item.case_id: item for item in items}
    labelled = (
        (item, item.case, value_of(item.labels[asked[item.round_id].key], fact))
        for item in latest.values()
    )
    return [(item, case, value) for item, case, value in labelled if case and value is not None]


def without_columns(case: Case) -> Case:
    """The reader is what is being measured, even where a column could supply the fact."""
    return Case(
        position=case.position,
        message=case.message,
        reply=case.reply,
        turns=case.turns,
        kept=case.kept,
        erased_at=case.erased_at,
    )


def rates_of(fact: Fact, cases: Sequence[tuple[Value, Observed]]) -> dict[str, Rate]:
    """Each case is its label and what was read. Accuracy counts only those that were answered.

    The unknown share says how many were not.
    """
    answered = [(label, read) for label, read in cases if read not in (None, FAULTY)]

    def right(rows: Sequence[tuple[Value, Observed]]) -> Rate:
        return Rate(sum(read == label for label, read in rows), len(rows))

    unknown = Rate(len(cases) - len(answered), len(cases))
    if not fact.kind.is_boolean:
        return {"accuracy": right(answered), "unknown share": unknown}
    return {
        "sensitivity": right([(label, read) for label, read in answered if label]),
        "specificity": right([(label, read) for label, read in answered if not label]),
        "unknown share": unknown,
    }


@dataclass
class ReportCard:
    name: str
    fact: Fact
    scored: list[tuple[Case, Value, Evidence]] = field(default_factory=list)
    unread: int = 0
    # How each was drawn, and whether it stands for the archive.
    samples: dict[str, bool] = field(default_factory=dict)
    calibration: Calibration | None = None
    reworded: int = 0  # scored cases whose raters were asked in other words

    # Only for a taught fact.
    teaching: Teaching | None = None
    cross_validated: int = 0  # scored cases that taught it
    left_out: int = 0  # cases that taught it, and cannot be scored

    @property
    def answered(self) -> list[tuple[Case, Value, Evidence]]:
        return [row for row in self.scored if row[2].observed not in (None, FAULTY)]

    @property
    def rates(self) -> dict[str, Rate]:
        return rates_of(self.fact, [(label, found.observed) for _, label, found in self.scored])

    @property
    def failed(self) -> int:
        """The cases on which the model failed. They count in the unknown share."""
        return sum(evidence.failed for _, _, evidence in self.scored)

    @property
    def is_taught(self) -> bool:
        return is_taught(self.fact)

    @property
    def is_taught_elsewhere(self) -> bool:
        """Its weights came in a file, so nothing says which cases they were learned from."""
        return self.is_taught and self.teaching is None

    @property
    def caveats(self) -> list[str]:
        """What must be said wherever its figures are shown."""
        said = []
        if self.cross_validated:
            said.append(
                f"The fact was taught on {self.cross_validated:,} of these cases, so each of those "
                "is scored by a reader taught without it (cross-validation)."
            )
        if self.left_out:
            said.append(f"Left out, as they taught the fact: {counted(self.left_out, 'case')}.")
        if self.is_taught_elsewhere:
            said.append(
                "The fact was taught outside this rulebook. "
                "If any of these cases taught it, these figures flatter it."
            )
        if self.reworded:
            said.append(
                f"For {self.reworded:,} of these cases, the raters were given another wording."
            )
        return said

    @property
    def mistakes(self) -> list[tuple[Case, Value, Evidence]]:
        return [row for row in self.answered if row[2].observed != row[1]]

    @property
    def doubt(self) -> str:
        """Why a critical check should not lean on this fact, if there is a reason."""
        accuracies = {name: rate for name, rate in self.rates.items() if name != "unknown share"}
        if any(rate.of < FEWEST_OF_EACH_ANSWER for rate in accuracies.values()):
            return "has not been measured against enough labels"
        name, worst = min(accuracies.items(), key=lambda each: each[1].share)
        if worst.share < OFTEN_WRONG_BELOW:
            fault = "missed" if name == "sensitivity" else "read wrongly"
            return f"is often {fault} ({name} {worst.share:.0%})"
        if self.is_taught_elsewhere:
            return "was taught elsewhere, perhaps on the very cases that measure it"
        return ""


def report_card(
    rulebook: Rulebook, name: str, fact: Fact, leaving_out: Collection[int] = ()
) -> ReportCard:
    """A taught fact is scored only on random samples: picked cases flatter or slander it."""
    card = ReportCard(
        name,
        fact,
        calibration=rulebook.calibrations.filter(read_key=read_key(fact)).last(),
        teaching=teaching_of(rulebook, fact),
    )
    left_out = {*leaving_out, *_learned_from(rulebook, fact, card.calibration)}
    labelled = labelled_cases(rulebook, name, fact, only_random=card.is_taught)
    rows = [row for row in labelled if row[1].position not in left_out]
    cases = [case for _, case, _ in rows]
    taught_on = held_out_evidence(card.teaching, fact, cases) if card.teaching else {}
    asked = questions_about(rulebook, name, fact)
    readings = evidence_of(name, fact, [without_columns(case) for case in cases])
    for (item, case, label), reading in zip(rows, readings, strict=True):
        evidence = taught_on.get(case.position, reading)
        if evidence is None:
            card.left_out += 1
        elif evidence is NOT_YET_READ:
            card.unread += 1
        elif evidence.source != "absent":
            card.scored.append((case, label, evidence))
            card.samples[item.round.drawn] = item.round.is_representative
            card.cross_validated += case.position in taught_on
            card.reworded += not asked[item.round_id].is_worded_like(fact)
    return card


def _learned_from(rulebook: Rulebook, fact: Fact, calibration: Calibration | None) -> Sequence[int]:
    if calibration:
        return list(calibration.positions)
    # A classifier whose thresholds were then moved by hand has still seen its training cases.
    has_learned = getattr(fact.read, "classifier", None) is not None
    if not has_learned:
        return []
    return [position for each in rulebook.calibrations.all() for position in each.positions]
