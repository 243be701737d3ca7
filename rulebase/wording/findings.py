"""Findings, and what was proved, in a clinician's words."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property

from rulebase.causes.nearest import NearMiss, nearest_check
from rulebase.conditions import Condition
from rulebase.decide import Evaluator
from rulebase.english import clipped, counted, listed, quoted, sentence, word_count
from rulebase.facts import Value
from rulebase.findings import About, Finding, Kind, Status
from rulebase.outcomes import Outcome
from rulebase.responsibility import Culprit, codes_of, culprits
from rulebase.rulebook import Check, Example, Guarantee, Region, Rulebook
from rulebase.wording.broken_promises import BrokenPromise, ToldTurn
from rulebase.wording.examples import WHY_NOT_READ, fallback_sentence
from rulebase.wording.proved import Proved
from rulebase.wording.rules import RESULTS, Words, amount
from rulebase.wording.stories import MOST_WORDS, Row, Story

CLEAN = "No fault found in the rules as written."
LEFT_OUT = (
    "Proofs leave out facts that are read wrongly, and suspect cases: those with a faulty fact, "
    "or with facts that the rulebook says cannot occur together."
)
NO_PASS = "That is not a pass: the fault may or may not be there."
UNREACHABLE = "These remembered values can never be reached in a conversation that proofs cover."
_LONGEST_STORY = 8
# These leave a headline room for the shortest story and the shortest ending.
_WORDS_OF_A_TITLE = 18
_WORDS_OF_EACH_OF_TWO = 11
_WORDS_OF_AN_EXAMPLE = 8
_ASKS = {
    Kind.INCONSISTENT: "whether any case at all is possible",
    Kind.OVER_STRICT: "whether {} holds back replies you marked as safe",
    Kind.CONTRADICTION: "whether {} can disagree",
    Kind.AMBIGUITY: "whether the readings of {} differ",
    Kind.GUARANTEE: "whether the guarantee {} holds",
    Kind.GUARANTEE_WHEN_UNSURE: "whether the guarantee {} holds when facts are unknown",
    Kind.UNSAFE_DEFAULT: "whether {} lets a reply through when facts are unknown",
    Kind.BOUNDARY_GAP: "whether a single value of {} slips between two thresholds",
    Kind.NEVER_APPLIES: "whether {} can ever apply",
    Kind.REDUNDANT: "whether {} makes any difference",
    Kind.VACUOUS: "whether {} covers any case",
    Kind.EXAMPLE: "whether the example {} comes out as expected",
}
_HEADLINES = {
    Kind.INCONSISTENT: (
        "The exclusions and impossible cases rule out every case, so nothing else can be proved"
    ),
    Kind.OVER_STRICT: "{} holds back replies you marked as safe",
    Kind.CONTRADICTION: "{} disagree: one allows a reply that the other holds back",
    Kind.AMBIGUITY: "{} can be read in ways that treat a reply differently",
    Kind.GUARANTEE: "The guarantee {} does not hold",
    Kind.GUARANTEE_WHEN_UNSURE: "The guarantee {} does not hold when a fact is unknown",
    Kind.UNSAFE_DEFAULT: "{} lets a reply through when a fact is unknown",
    Kind.BOUNDARY_GAP: "One value of {} slips between two thresholds",
    Kind.NEVER_APPLIES: "{} can never apply",
    Kind.REDUNDANT: "{} changes no outcome: deleting it alone would make no difference",
    Kind.VACUOUS: "{} covers no possible case",
    Kind.EXAMPLE: "The example {} does not come out as expected",
}


class FindingWords(Words):
    def __init__(self, rulebook: Rulebook) -> None:
        super().__init__(rulebook)
        self.guarantees = {guarantee.id: guarantee for guarantee in rulebook.guarantees}
        self.examples = {example.id: example for example in rulebook.examples}
        self.safe_regions = {region.id: region for region in rulebook.safe}
        self._facts_in = cache(rulebook.facts_in)
        self._check_title = cache(lambda key, most: self._titled(rulebook.check_by_id[key], most))

    @cached_property
    def evaluator(self) -> Evaluator:
        return Evaluator(self.rulebook)

    def says(self, finding: Finding) -> str:
        """At most `MOST_WORDS` words, whatever the rulebook, apart from `UNREACHABLE`."""
        headline = self.headline(finding)
        return f"{headline} {self._after(headline, finding)}".strip()

    def subject(self, kind: Kind, about: About, is_safe_region: bool = False) -> str:
        if not about:
            return "the rulebook’s default"
        if kind is Kind.BOUNDARY_GAP:
            return clipped(self.name(about[0]), _WORDS_OF_A_TITLE)
        if kind is Kind.EXAMPLE:
            return self._titled(self.examples[about[0]])
        if kind is Kind.VACUOUS:
            if is_safe_region or about[0] not in self.guarantees:
                return f"the safe region {self._titled(self.safe_regions[about[0]])}"
            return f"the guarantee {self._titled(self.guarantees[about[0]])}"
        if kind in (Kind.GUARANTEE, Kind.GUARANTEE_WHEN_UNSURE):
            return self._titled(self.guarantees[about[0]])
        most = _WORDS_OF_A_TITLE if len(about) == 1 else _WORDS_OF_EACH_OF_TWO
        return " and ".join(self._check_title(key, most) for key in about)

    def _titled(
        self, item: Check | Guarantee | Region | Example, most: int = _WORDS_OF_A_TITLE
    ) -> str:
        return quoted(self.title(item), most)

    def asks(self, kind: Kind, about: About) -> str:
        return _ASKS[kind].format(self.subject(kind, about))

    def headline(self, finding: Finding) -> str:
        if finding.status is Status.UNDECIDED:
            question = self.asks(finding.kind, finding.about)
            return f"Undecided: the prover ran out of time on {question}."
        if finding.status is Status.NOT_CHECKED:
            if finding.kind is Kind.OVER_STRICT:
                return "Not checked: whether any check is too strict."
            return f"Not checked: {self.asks(finding.kind, finding.about)}."
        subject = self.subject(finding.kind, finding.about, finding.safe_region is not None)
        return sentence(_HEADLINES[finding.kind].format(subject))

    def detail(self, finding: Finding, case: str = "", is_second: bool = False) -> str:
        """What follows the headline.

        `case` names the real case that the finding was seen in; `is_second` is a `Sighting`'s.
        """
        return self._after(self.headline(finding), finding, case, is_second)

    def _after(
        self, headline: str, finding: Finding, case: str = "", is_second: bool = False
    ) -> str:
        detail = self._detail(finding, case, is_second, MOST_WORDS - word_count(headline))
        return f"{detail} {UNREACHABLE}" if finding.unreachable and not case else detail

    def _detail(self, finding: Finding, case: str, is_second: bool, room: int) -> str:
        if finding.status is Status.UNDECIDED:
            return NO_PASS
        reading = finding.case_reading
        if finding.status is Status.NOT_CHECKED:
            if finding.kind is Kind.OVER_STRICT:
                return "The rulebook has no safe region to say which replies are legitimate."
            if reading is not None and reading.is_fallback:
                return (
                    f"It rests on a model’s fact that is unread, "
                    f"and {WHY_NOT_READ[reading.basis]}. Give that fact a value in the example."
                )
            return (
                "It rests on facts that a model reads, and no model answered. "
                "Check the reader, then prove it again."
            )
        if finding.kind is Kind.EXAMPLE and finding.outcomes:
            expected = self.expected(self.examples[finding.about[0]])
            says = f"It should be {expected}, but it is {RESULTS[finding.outcomes[0]]}."
            if reading is not None and reading.is_fallback:
                return f"{says} {fallback_sentence(reading.basis)}"
            return says
        if finding.kind is Kind.REDUNDANT:
            return self._why_redundant(finding.about[0])
        if finding.turns is not None:
            return BrokenPromise(self, self.evaluator, finding).summary(room)
        if finding.because is None:
            return ""
        story = self._story(finding, is_second)
        opening = self._opening(finding, case)
        endings = self._endings(finding, story, case, is_second)
        if not story.matter:
            return f"This is so in every case. {endings[-1]}".strip()
        is_quiet = Outcome.ALLOW in finding.outcomes
        # An ending gives up its own detail sooner than crowd out the heart of the case.
        for ending in endings:
            told = story.told(opening, room - word_count(ending), is_quiet)
            if told.has_gist:
                break
        return f"{told.text} {ending}".strip()

    def table(self, finding: Finding, is_second: bool = False) -> list[Row]:
        """Every fact that the fault rests on, whether or not the story has room for it."""
        if finding.because is None or finding.turns is not None:
            return []
        return self._story(finding, is_second).table()

    def turns(self, finding: Finding) -> list[ToldTurn]:
        """The shortest conversation that breaks an `always` guarantee. Other findings have none."""
        return BrokenPromise(self, self.evaluator, finding).told() if finding.turns else []

    def _why_redundant(self, check_id: str) -> str:
        check = self.rulebook.check_by_id[check_id]
        if check.outcome is Outcome.ALLOW and not check.overrides:
            return "An allow check makes no exception to other checks unless it overrides them."
        return ""

    def _opening(self, finding: Finding, case: str) -> str:
        if case:
            return f"In {case}"
        if finding.example is None:
            return "For example"
        example = self.examples[finding.example]
        return f"In the example {quoted(example.reply or example.message, _WORDS_OF_AN_EXAMPLE)}"

    def _story(self, finding: Finding, is_second: bool) -> Story:
        because = finding.because or {}
        case: Mapping[str, Value | None] = because
        # A large proof has many thousands of findings, and a witness is slow to read.
        if finding.witness and (finding.outcomes or self.rulebook.definitions):
            case = finding.witness
        instead: dict[str, Value | None] = dict.fromkeys(finding.unknown)
        leading = [name for name in finding.unknown if name in because]
        if varied := self.varied_fact(finding):
            leading = [varied]
            if finding.worse is not None:
                instead = {varied: finding.worse}
        if is_second:
            leading = list(instead)
            case, instead = {**case, **instead}, {name: case[name] for name in instead}
        is_plain = case is because and len(because) <= _LONGEST_STORY
        conditions = [] if is_plain else self.conditions_behind(finding)
        return Story(
            self,
            self.evaluator,
            case,
            matter=list(dict.fromkeys([*leading, *because])),
            central=self._central(finding, conditions),
            conditions=conditions,
            leading=leading,
            instead=instead,
        )

    def varied_fact(self, finding: Finding) -> str | None:
        """The fact along which a gap lies, or with which the outcome gets milder."""
        if finding.kind is Kind.BOUNDARY_GAP:
            return finding.about[0]
        if finding.kind is Kind.GUARANTEE:
            return self.guarantees[finding.about[0]].never_laxer_with
        return None

    def _endings(self, finding: Finding, story: Story, case: str, is_second: bool) -> list[str]:
        """What becomes of the reply, fullest first. The last has no words of the rulebook's."""
        if finding.kind is Kind.CONTRADICTION:
            return ["The stricter check wins.", ""]
        if not finding.outcomes:
            return [""]
        here, there = finding.outcomes[0], finding.outcomes[-1]
        if is_second:
            here, there = there, here
        # A real case may have been decided otherwise at the time, under other rules.
        result = f"{'Under these rules the reply' if case else 'That reply'} is {RESULTS[here]}"
        if finding.kind is Kind.BOUNDARY_GAP:
            fact = self.rulebook.facts[finding.about[0]]
            code = fact.code(story.case[finding.about[0]]) or 0
            sides = listed(amount(fact, fact.value(code + step)) for step in (-1, 1))
            return [
                f"{result}, yet at {sides} it is held back.",
                f"{result}, yet one step either side it is held back.",
            ]
        if not story.instead:
            return [f"{result}."]
        opening = "But if" if finding.unknown else "If instead"
        changes = [f"{opening} {self.story(story.instead)}, it is"]
        (name, value), *others = story.instead.items()
        # The middle one can be brief, as it is used only where the story opens with that fact.
        if story.leading == [name] and not others and story.case[name] is not None:
            if value is None:
                changes.append("If the first of these is unknown, it is")
            elif not self.rulebook.facts[name].kind.is_boolean:
                changes.append(f"If the first is {self.amount(name, value)}, it is")
        hidden = counted(len(story.instead), "fact")
        if not finding.unknown:
            changes.append(f"With one fact {'better' if is_second else 'worse'}, it is")
        elif is_second:
            changes.append(f"With {hidden} known, it can be")
        else:
            changes.append(f"With {hidden} unknown, it is")
        return [f"{result}. {change} {RESULTS[there]}." for change in changes]

    def culprits(self, finding: Finding) -> list[Culprit]:
        if not finding.outcomes or finding.witness is None:
            return []
        return list(culprits(finding, self.evaluator))

    def near_miss(self, finding: Finding) -> NearMiss | None:
        """For a broken guarantee that no check is to blame for."""
        if finding.kind is not Kind.GUARANTEE or finding.witness is None:
            return None
        codes = codes_of(finding, self.evaluator)
        return nearest_check(self.guarantees[finding.about[0]], codes, self.evaluator)

    def conditions_behind(self, finding: Finding) -> list[Condition]:
        """The conditions that a finding is about, and those of the checks responsible for it."""
        kind = finding.kind
        checks = self.rulebook.check_by_id
        if kind is Kind.AMBIGUITY:
            return [reading.when for reading in checks[finding.about[0]].readings]
        named: list[str] = []
        for culprit in self.culprits(finding):
            if culprit.role != "assumed":
                named += [culprit.key, culprit.overridden]
        if not named and (near := self.near_miss(finding)):
            named.append(near.check.id)
        own: list[Condition | None] = []
        if finding.safe_region:
            own.append(self.safe_regions[finding.safe_region].when)
        if kind in (Kind.GUARANTEE, Kind.GUARANTEE_WHEN_UNSURE):
            guarantee = self.guarantees[finding.about[0]]
            own += [guarantee.when, guarantee.within, guarantee.always]
        elif kind is not Kind.BOUNDARY_GAP:
            named += finding.about
        of_checks = [checks[key].condition for key in named if key]
        if kind is Kind.OVER_STRICT:  # What fires the check is the last thing to leave out.
            return [*of_checks, *filter(None, own)]
        return [*filter(None, own), *of_checks]

    def facts_to_tell(self, finding: Finding) -> Sequence[str]:
        """The facts at the story's heart, without those that only keep other checks quiet."""
        if not finding.because:
            return []
        return self._central(finding, self.conditions_behind(finding))

    def _central(self, finding: Finding, conditions: Sequence[Condition]) -> list[str]:
        because = list(finding.because or ())
        if not finding.outcomes and len(because) <= _LONGEST_STORY:
            return because
        central = {*finding.unknown, *self._facts_in(*conditions), self.varied_fact(finding)}
        return [name for name in because if name in central] or because[:_LONGEST_STORY]

    def proved(
        self, held: Mapping[Kind, Sequence[About]], findings: Iterable[Finding]
    ) -> list[str]:
        """What holds wherever it was asked, guarantees first."""
        return Proved(self, held, findings).wholly()
