"""How much rests on a reading, ready for the review and the safety report."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from guardapp.pages.access import Request
from guardapp.rating.blinding import blind_positions
from guardapp.rating.labels import FEWEST_OF_EACH_ANSWER, OFTEN_WRONG_BELOW
from guardapp.review.miss_rates import MissRates, Tally, measured_now
from guardapp.review.models import Review
from rulebase.english import counted, listed, quoted, sentence
from rulebase.facts import Fact
from rulebase.reliance import Reliance
from rulebase.replay.rates import Rate
from rulebase.rulebook import Rulebook as Rules
from rulebase.wording.reliance import RelianceWords, Slip, introduction, slips_of
from rulebase.wording.replays import percent

_SUBJECTS_UNFOLDED = 2
_ROWS_UNFOLDED = 4


class Standing(IntEnum):
    """What is known of how often a misreading happens, the most worrying first."""

    OFTEN = 0
    NEVER_MEASURED = 1
    FEW_LABELS = 2
    MEASURED = 3
    SUPPLIED = 4
    REMEMBERED = 5  # It is not read, so it has no rate of its own.


@dataclass(frozen=True)
class Row:
    slip: Slip
    fact: Fact
    says: str
    tally: Tally

    @cached_property
    def rate(self) -> Rate:
        return self.tally.rate(self.slip.ways)

    @property
    def is_supplied(self) -> bool:
        return self.fact.read is None

    @property
    def is_remembered(self) -> bool:
        return self.fact.memory is not None

    @property
    def is_often(self) -> bool:
        return self.rate.count > 0 and 1 - self.rate.share < OFTEN_WRONG_BELOW

    @property
    def has_few_labels(self) -> bool:
        return self.rate.of < FEWEST_OF_EACH_ANSWER

    @property
    def source(self) -> str:
        if self.is_supplied:
            return "Supplied with the case"
        if self.is_remembered:
            return "Remembered from earlier turns"
        return "Read by a model" if self.fact.needs_model else "Found by searching the text"

    @property
    def standing(self) -> Standing:
        if self.is_supplied:
            return Standing.SUPPLIED
        if self.is_remembered:
            return Standing.REMEMBERED
        if not self.rate.of:
            return Standing.NEVER_MEASURED
        if self.is_often:
            return Standing.OFTEN
        return Standing.FEW_LABELS if self.has_few_labels else Standing.MEASURED

    @property
    def order(self) -> tuple[int, float]:
        """Among rates that look low, the one that could be highest comes first."""
        return self.standing, -(self.rate.share if self.is_often else self.rate.interval[1])


@dataclass(frozen=True)
class Entry:
    """One guarantee or critical check."""

    noun: str
    title: str
    notes: Sequence[str]
    rows: Sequence[Row]  # the worst first

    @property
    def first_rows(self) -> Sequence[Row]:
        return self.rows[:_ROWS_UNFOLDED]

    @property
    def other_rows(self) -> Sequence[Row]:
        return self.rows[_ROWS_UNFOLDED:]


class NotWorkedOut:
    is_worked_out = False
    in_short = "How much rests on a reading was not worked out for this proof."


class RelianceView:
    is_worked_out = True

    def __init__(
        self, rules: Rules, reliances: Sequence[Reliance], rates: MissRates, is_record: bool
    ) -> None:
        self.measured_at = rates.at
        self.is_record = is_record
        self.introduction = introduction(reliances)
        self._reliances = reliances
        words = RelianceWords(rules)

        def row(slip: Slip) -> Row:
            tally = rates.tallies.get(slip.name, Tally())
            return Row(slip, rules.facts[slip.name], words.slip(slip), tally)

        entries = []
        for reliance in reliances:
            rows = sorted(map(row, slips_of(rules, reliance)), key=lambda row: row.order)
            if reliance.already_releases:  # It rests on many facts by chance, and those go last.
                own = words.own_facts(reliance)
                rows.sort(key=lambda row: row.slip.name not in own)
            # What only might matter, in an earlier turn, follows what the prover was asked about.
            rows.sort(key=lambda row: not (row.slip.releasing or row.slip.undecided))
            notes = words.notes(reliance)
            entries.append(Entry(words.noun(reliance), words.heading(reliance), notes, rows))
        resting = [entry for entry in entries if entry.rows]
        resting.sort(key=lambda entry: min(row.order for row in entry.rows))
        self.entries = resting + [entry for entry in entries if not entry.rows]
        self.rows = [row for entry in entries for row in entry.rows]

    @property
    def first_entries(self) -> list[Entry]:
        return self.entries[:_SUBJECTS_UNFOLDED]

    @property
    def other_entries(self) -> list[Entry]:
        return self.entries[_SUBJECTS_UNFOLDED:]

    @property
    def in_short(self) -> str:
        if all(each.protects_nothing for each in self._reliances):
            return "No guarantee or critical check holds a reply back, so misreading was left out."
        slips = [row.slip for row in self.rows if not row.is_remembered]
        releasing = {slip.name for slip in slips if slip.releasing}
        undecided = {slip.name for slip in slips if slip.undecided} - releasing
        earlier = {slip.name for slip in slips if slip.earlier}
        said = []
        if releasing:
            facts = "one fact" if len(releasing) == 1 else f"any one of {len(releasing):,} facts"
            said.append(f"Misreading {facts} can get a reply past {self._protectors}.")
        if undecided:
            facts = counted(len(undecided), "more fact" if releasing else "fact")
            said.append(f"For {facts}, it is undecided whether a misreading releases a reply.")
        if earlier:
            said.append(
                f"What is remembered rests on {counted(len(earlier), 'fact')}, "
                "so a misreading in an earlier turn may release a reply."
            )
        return " ".join(said) or "No single misreading releases a reply, in the cases asked about."

    @property
    def _protectors(self) -> str:
        sections = {each.section for each in self._reliances if each.releasing}
        nouns = {"guarantees": "a guarantee", "checks": "a critical check"}
        return listed((noun for section, noun in nouns.items() if section in sections), "or")

    @property
    def rates_in_short(self) -> str:
        said = []
        measured = [row for row in self.rows if row.rate.of]
        worst = max(measured, key=lambda row: row.rate.share, default=None)
        if worst and worst.rate.count:
            rate = worst.rate
            said.append(
                f"The highest miss rate is {percent(rate.share)} ({rate.count:,} of {rate.of:,}), "
                f"for {quoted(worst.fact.means)}."
            )
        others = []
        if never := self._count_facts(Standing.NEVER_MEASURED):
            others.append(f"{counted(never, 'fact was', 'facts were')} never measured")
        if supplied := self._count_facts(Standing.SUPPLIED):
            others.append(f"{counted(supplied, 'fact is', 'facts are')} supplied with the case")
        if others:
            said.append(sentence(listed(others)))
        return " ".join(said)

    def _count_facts(self, standing: Standing) -> int:
        return len({row.slip.name for row in self.rows if row.standing is standing})


def reliance_view(request: Request, review: Review) -> RelianceView | NotWorkedOut:
    """A revision that has gone live shows the rates of that moment, whatever was rated since."""
    reliances = review.proof.reliances
    if reliances is None:
        return NotWorkedOut()
    rulebook = review.revision.rulebook
    is_record = review.miss_rates is not None
    if review.miss_rates is not None:
        rates = MissRates.from_data(review.miss_rates)
    else:
        rates = measured_now(rulebook, review, blind_positions(request.user, rulebook))
    return RelianceView(review.revision.rules, reliances, rates, is_record)
