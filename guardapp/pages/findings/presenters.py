"""A stored proof, ready for a page."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from django.http import Http404

from guardapp.authoring.models import State
from guardapp.exact_json import read_json
from guardapp.pages.archive.listing import like_query
from guardapp.review.models import FindingGroup, Proof, Review
from guardapp.review.stored_findings import Marked, stored_finding, unpack
from rulebase.acceptance import changes_to_accept, memory_changed_by
from rulebase.conditions import all_of
from rulebase.english import counted, listed, sentence, word_count
from rulebase.facts import Value
from rulebase.findings import Change, Finding, Status
from rulebase.replay.rates import Moves
from rulebase.wording.causes import Causes, faults_in_short
from rulebase.wording.changes import verdict_sentence
from rulebase.wording.decisions import change_story
from rulebase.wording.findings import CLEAN, LEFT_OUT
from rulebase.wording.later_turns import later_turns_sentence
from rulebase.wording.proved import is_in_part
from rulebase.wording.stories import MOST_WORDS, Story
from rulebase.wording.time_limits import WHAT_HELPS, budget_sentence


def in_short(groups: Sequence[FindingGroup]) -> str:
    faults = [group for group in groups if group.status == Status.FAILS]
    sentences = [_of_faults(faults)] if faults else []
    undecided = sum(group.size for group in groups if group.status == Status.UNDECIDED)
    if undecided:
        questions = counted(undecided, "question is", "questions are")
        sentences.append(f"{questions} undecided, which is not a pass.")
    unchecked = [group.title for group in groups if group.status == Status.NOT_CHECKED]
    return " ".join([*(sentences or [CLEAN]), *unchecked])


def _of_faults(causes: Sequence[FindingGroup]) -> str:
    total = sum(group.size for group in causes)
    new = sum(group.new for group in causes)
    found = faults_in_short(len(causes), total)
    if new == total:
        return f"{found}; {'all' if total > 1 else 'it is'} new."
    if not new:
        return f"{found}; {'none' if total > 1 else 'it is not'} new."
    return f"{found}; {counted(new, 'fault is', 'faults are')} new."


class ProofView:
    left_out = LEFT_OUT
    what_helps = WHAT_HELPS

    def __init__(self, proof: Proof) -> None:
        self.proof = proof
        self.rules = proof.rules
        self.causes = Causes(proof.rules)
        review = Review.objects.filter(proof=proof).select_related("revision").first()
        self.review = review
        self.replay_id = review.replay_id if review else None
        is_past = review is not None and review.revision.state != State.IN_REVIEW
        self.not_new = f"Also in revision {proof.against.number}" if is_past else "Already live"

    @cached_property
    def _exact(self) -> Any:
        return self.proof.exact

    @property
    def base(self) -> dict[str, Value]:
        base: dict[str, Value] = self._exact["base"]
        return base

    @cached_property
    def groups(self) -> list[FindingGroup]:
        return list(self.proof.groups.defer("findings", "first"))

    @cached_property
    def faults(self) -> list[FindingGroup]:
        return [group for group in self.groups if group.status == Status.FAILS]

    @property
    def in_short(self) -> str:
        return in_short(self.groups)

    @property
    def has_undecided(self) -> bool:
        return any(group.status == Status.UNDECIDED for group in self.groups)

    @property
    def out_of_time(self) -> str:
        if self.proof.spent_budget:
            return budget_sentence(self.proof.spent_budget)
        return "Time ran out: there is a limit for each question."

    @property
    def compared_with(self) -> str:
        if self.proof.against.is_starting_point:
            return "having no checks"
        return f"revision {self.proof.against.number}"

    @cached_property
    def verdict(self) -> str:
        """How this compares with the revision before.

        Where the prover finds nothing milder, this also says what it could not see, since the
        replay may show otherwise.
        """
        verdict = self.proof.summary["verdict"]
        change = Change(verdict, self._exact["change"])
        says = verdict_sentence(change)
        later = later_turns_sentence(self.proof.against.rules, self.rules, change)
        says = f"{says} {later}".strip()
        if verdict not in ("same", "stricter"):
            return says
        changes = changes_to_accept(self.proof.against.rules, self.rules)
        reread = {
            each.key: None
            for each in changes
            if each.section == "facts"
            and each.key in self.rules.facts
            and each.key not in memory_changed_by(each)
        }
        milder = self._milder_in_the_replay
        if reread:
            names = listed(f"“{sentence(self.causes.name(name))[:-1]}”" for name in reread)
            unseen = f"The facts are not the same, though: this changes what counts as {names}."
        elif later:
            return f"{says} {milder}".strip()
        elif milder:
            unseen = (
                "That leaves out suspect cases, whose facts are faulty or cannot occur together."
            )
        else:
            return says
        if milder:
            return f"{says} {unseen} {milder}"
        return f"{says} {unseen} So real replies may still get a milder outcome."

    @property
    def _milder_in_the_replay(self) -> str:
        report = self.review.replay.report if self.review else None
        if report and (milder := Moves(report["moves"]).milder):
            return f"In the replay, {counted(milder, 'case gets', 'cases get')} a milder outcome."
        return ""

    @cached_property
    def changes(self) -> dict[str, str]:
        old = self.proof.against.rules
        return {
            direction: change_story(old, self.rules, view)
            for direction, view in self._exact["change"].items()
        }

    def members(self, group: FindingGroup) -> list[Marked]:
        return [
            unpack(data, group.kind, group.status, self.base) for data in read_json(group.findings)
        ]

    def finding(self, order: int, index: int) -> Finding:
        if (finding := stored_finding(self.proof, order, index)) is None:
            raise Http404
        return finding

    def firsts(self, groups: list[FindingGroup]) -> list[Marked]:
        """The first finding of each, without loading the rest."""
        stored = self.proof.groups.filter(pk__in=[group.pk for group in groups])
        firsts = dict(stored.values_list("pk", "first"))
        return [
            unpack(read_json(firsts[group.pk]), group.kind, group.status, self.base)
            for group in groups
        ]

    @property
    def proved(self) -> list[str]:
        return [line for line in self.proof.summary["proved"] if not is_in_part(line)]

    @property
    def not_proved(self) -> list[str]:
        """What holds only in part, and what was not asked. Neither is shown as a pass."""
        summary = self.proof.summary
        stored_as_proved = [line for line in summary["proved"] if is_in_part(line)]
        return [*stored_as_proved, *summary.get("in_part", ()), *summary.get("not_asked", ())]

    @property
    def releases(self) -> list[dict[str, str]]:
        return [self._release_row(release) for release in self._exact["releases"]]

    def _release_row(self, release: dict[str, Any]) -> dict[str, str]:
        """What one override lets through."""
        words = self.causes
        overrider = self.rules.check_by_id[release["overrider"]]
        overridden = self.rules.check_by_id[release["overridden"]]
        title = f"{words.check_name(overrider.id)} sets aside {words.check_name(overridden.id)}."
        row = {"title": title}
        if case := release["view"]:
            conditions = [overrider.condition, overridden.condition]
            names = self.rules.facts_in(*conditions)
            releases = "It releases replies that would otherwise be held back."
            story = Story(words, words.evaluator, case, names, names, conditions)
            room = MOST_WORDS - word_count(releases)
            example = (
                story.told("For example", room, False).text if names else "It does so in any case."
            )
            row["says"] = f"{releases} {example}"
            row["like"] = like_query(all_of(conditions), (), self.replay_id)
        elif release["undecided"]:
            row["says"] = "Undecided: the prover ran out of time on what it releases."
        else:
            row["says"] = (
                "It releases no reply: whenever it matters, something else holds the reply back."
            )
        return row
