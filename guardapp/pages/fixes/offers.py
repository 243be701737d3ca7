"""A finished search, ready for a page: the fixes on offer, and what was left out."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

from guardapp.archive.work import model_facts
from guardapp.authoring.documents import parsed
from guardapp.authoring.models import Rulebook
from guardapp.pages.fixes.replays import loosening_sentence, replay_sentences
from guardapp.pages.maps.presenters import MapView, drawn, drawn_changes
from guardapp.pages.remedies.effects import EffectView
from guardapp.review.fix_effects import Effect, effects_of
from guardapp.review.labelled_cases import Labelled
from rulebase.english import counted
from rulebase.facts import Value
from rulebase.findings import Change, Finding
from rulebase.repair.candidates import Way
from rulebase.rulebook import Rulebook as Rules
from rulebase.wording import fixes as wording
from rulebase.wording.causes import Causes
from rulebase.wording.changes import Difference, differences, verdict_sentence
from rulebase.wording.decisions import change_story
from rulebase.wording.fix_headings import what_it_does
from rulebase.wording.later_turns import later_turns_sentence
from rulebase.wording.rules import Words
from rulebase.wording.time_limits import SEARCH_RAN_OUT


class Search(Protocol):
    """A finished search, for a finding's fixes or for a reported case's."""

    @property
    def document(self) -> str: ...

    @property
    def found(self) -> Any: ...

    @property
    def with_model(self) -> bool: ...


@dataclass(frozen=True)
class FixCard:
    number: int  # its place among the stored fixes
    stored: dict[str, Any]
    rulebook: Rulebook
    proved: str  # the document that it fixes
    effect: Effect
    labels: EffectView
    finding: Finding | None

    @property
    def rules(self) -> Rules:
        return parsed(self.proved)

    @property
    def fixed(self) -> Rules:
        return parsed(self.stored["document"])

    @property
    def heading(self) -> str:
        return what_it_does(self.rules, self.fixed)

    @property
    def verdict(self) -> str:
        return str(self.stored["verdict"])

    @property
    def loosens(self) -> bool:
        return wording.loosens(self.verdict) or self.effect.released > 0

    @property
    def cost(self) -> str:
        """What it gives up, for its heading."""
        if self.loosens:
            return loosening_sentence(self.rulebook, self.effect)
        if wording.loses_a_call(self.stored["cases"]):
            return wording.LOSES_A_CALL
        return wording.PROMISES_LESS if wording.promises_less(self.rules, self.fixed) else ""

    @property
    def removes(self) -> str:
        # An earlier release stored no count.
        return wording.removes_sentence(int(self.stored.get("faults_removed", 0)))

    @property
    def by_model(self) -> bool:
        return bool(self.stored["way"] == Way.MODEL)

    @property
    def explanations(self) -> list[str]:
        return wording.remedy_explanations(self.rules, self.fixed)

    @property
    def collisions(self) -> list[str]:
        words = Words(self.rules)
        checks = (self.rules.check_by_id[each] for each in self.stored.get("collisions", ()))
        return [words.title(check) for check in checks]

    @property
    def differences(self) -> list[Difference]:
        return differences(self.rules, self.fixed)

    @property
    def may_outdate_a_title(self) -> bool:
        """As "Under 3 months" is, once the check applies at 3 months too."""
        now = self.fixed.check_by_id
        titled = [check for check in self.rules.checks if check.text and not check.readings]
        return any(now.get(was.id, was).condition != was.condition for was in titled)

    @cached_property
    def change(self) -> dict[str, Any]:
        stories = {
            direction: change_story(self.rules, self.fixed, case)
            for direction, case in self.stored["cases"].items()
        }
        change = Change(self.stored["verdict"], self.stored["cases"])
        later = later_turns_sentence(self.rules, self.fixed, change)
        return {"verdict": f"{verdict_sentence(change)} {later}".strip(), "changes": stories}

    @property
    def map(self) -> MapView | None:
        """The outcomes before and after, along the numbers or choices that show a difference."""
        if self.verdict == "same":
            return None
        maps = drawn_changes(self.proved, self.stored["document"])
        changed = next((each for each in maps if each.map.has_changes), None)
        if changed is None or self.finding is None or self.finding.witness is None:
            return changed
        # Around the finding's own case, the fault itself shows in the map before.
        axes = [axis.name for axis in (changed.map.across, changed.map.down) if axis]
        at_the_fault = drawn(self.fixed, axes, self._facts_at_fault(self.finding), self.rules)
        return at_the_fault if at_the_fault and at_the_fault.map.has_changes else changed

    def _facts_at_fault(self, finding: Finding) -> dict[str, Value | None]:
        witness = finding.witness or {}
        told = Causes(self.rules).facts_to_tell(finding)
        return {name: witness[name] for name in told} | dict.fromkeys(finding.unknown)

    @property
    def replay(self) -> list[str]:
        return replay_sentences(self.rulebook, self.rules, self.effect)


class Offer:
    """Labels and cases change after a search, so each fix is weighed against today's."""

    def __init__(
        self,
        labelled: Labelled,
        search: Search,
        finding: Finding | None = None,
        suggested_by: int | None = None,
    ) -> None:
        rulebook = labelled.cases.rulebook
        self.search = search
        self._found = search.found
        self._is_of_a_conversation = finding is not None and finding.turns is not None
        rules = parsed(search.document)
        stored = self._found["fixes"]
        fixed = [parsed(each["document"]) for each in stored]
        effects = effects_of(rulebook, rules, fixed)
        self.cards: list[FixCard] = []
        self._unsafe: list[FixCard] = []
        self._unchecked: list[FixCard] = []
        for number, effect in enumerate(effects):
            labels = EffectView(labelled, rules, fixed[number], suggested_by)
            card = FixCard(
                number, stored[number], rulebook, search.document, effect, labels, finding
            )
            if effect.unsafe_released:
                self._unsafe.append(card)
            elif effect.unsafe_unread and card.loosens:
                self._unchecked.append(card)
            else:
                self.cards.append(card)
        self.cards.sort(key=lambda card: card.loosens)

    @property
    def left_out(self) -> list[str]:
        sentences = [wording.left_out_sentence(len(self._unsafe))]
        if self._unchecked:
            fixes = counted(len(self._unchecked), "fix that loosens is", "fixes that loosen are")
            cases = counted(self._unchecked[0].effect.unsafe_unread, "case")
            until = "Open this page again shortly."
            if model_facts(parsed(self.search.document)):
                until = "Have the model read the archive, from the Facts page."
            sentences.append(
                f"{fixes} not offered yet, because the facts of {cases} labelled unsafe "
                f"have not been read. {until}"
            )
        return list(filter(None, sentences))

    @property
    def out_of_time(self) -> str:
        return SEARCH_RAN_OUT if self._found["ran_out_of_time"] else ""

    @property
    def none_found(self) -> str:
        if self._found["fixes"]:
            return "No other small fix passed the checks."
        says = wording.none_found_sentence(self._found["ran_out_of_time"])
        return f"{says} {wording.MEMORY_IS_UNTOUCHABLE}" if self._is_of_a_conversation else says

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.search.with_model and not self._found["proposed"]:
            notes.append("The model proposed no change.")
        has_own = bool(self._found.get("refused_suggestions"))  # They are told one by one.
        for key, origin in (
            ("refused_from_model", "from the model"),
            ("refused", wording.TRIED_TOO if has_own else wording.TRIED),
        ):
            refusals = {why: int(count) for why, count in self._found[key].items()}
            notes.append(wording.refusals_sentence(refusals, origin))
        return list(filter(None, notes))
