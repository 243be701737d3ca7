"""`guardapp fix`."""

import sys
from argparse import Namespace
from collections.abc import Mapping, Sequence
from functools import partial

from extraction.facts.observing import model_facts_of_examples
from guardapp.cli.files import Models, pin_models
from guardapp.cli.labelled_cases import LabelledCases
from guardapp.cli.opening import open_rulebook
from rulebase.english import counted
from rulebase.errors import InputError
from rulebase.facts import Observed
from rulebase.findings import Finding
from rulebase.formats.documents import write_json
from rulebase.formats.rulebooks import to_data, to_yaml
from rulebase.proof.prover import prove
from rulebase.repair.candidates import can_be_fixed
from rulebase.repair.fixes import Fix, Repair, repair
from rulebase.repair.remedies import remedies
from rulebase.repair.vetting import ModelFacts
from rulebase.rulebook import Rulebook
from rulebase.wording import fixes as wording
from rulebase.wording.causes import Causes
from rulebase.wording.changes import differences, verdict_sentence
from rulebase.wording.fix_headings import what_it_does
from rulebase.wording.later_turns import later_turns_sentence
from rulebase.wording.time_limits import SEARCH_RAN_OUT


def run(arguments: Namespace) -> int:
    if arguments.apply is not None and not arguments.finding:
        raise InputError("--apply needs --finding")
    if not arguments.cases and (arguments.map or arguments.decimal):
        raise InputError("--map and --decimal need --cases")
    rulebook = open_rulebook(arguments.rulebook)
    models = Models()
    model_facts: ModelFacts = partial(_read_examples, models)
    cases = LabelledCases(rulebook, arguments, models) if arguments.cases else None
    if cases and not cases.unsafe:
        print(
            f"{arguments.cases}: no case is expected to be held back, so no fix is left out",
            file=sys.stderr,
        )

    def releases_unsafe(patched: Rulebook) -> bool:
        return cases is not None and cases.released_by(patched).unsafe > 0

    subjects = _subjects(rulebook, model_facts, arguments)
    report = _Report(rulebook, cases, arguments.remedies)
    for findings in subjects:
        if arguments.remedies:
            found = remedies(
                rulebook, findings, model_facts=model_facts, budget_seconds=arguments.budget
            )
        else:
            found = repair(
                rulebook,
                findings[0],
                model_facts=model_facts,
                releases_unsafe=releases_unsafe,
                budget_seconds=arguments.budget,
            )
        if found.ran_out_of_time:
            print(f"{findings[0].key}: {SEARCH_RAN_OUT}", file=sys.stderr)
        if arguments.apply is None:
            print((report.as_json if arguments.json else report.as_text)(findings, found))
        elif 1 <= arguments.apply <= len(found.fixes):
            print(to_yaml(found.fixes[arguments.apply - 1].rulebook), end="")
        else:
            left_out = wording.left_out_sentence(len(found.left_out))
            raise InputError(f"--apply: there is no fix {arguments.apply}. {left_out}".rstrip())
    if not subjects and not arguments.json:
        print("There is no finding that a fix could remove.")
    return 0


def _subjects(
    rulebook: Rulebook, model_facts: ModelFacts, arguments: Namespace
) -> list[list[Finding]]:
    """Each finding by itself or, for remedies, the findings of each cause."""
    proof = prove(rulebook, model_facts=model_facts(rulebook), budget_seconds=arguments.budget)
    if proof.ran_out_of_time:
        print(
            f"{arguments.rulebook}: Time ran out before every question was settled, so there may "
            "be other faults. Allow more time with --budget.",
            file=sys.stderr,
        )
    findings = [each for each in proof.findings if can_be_fixed(each)]
    if arguments.remedies:
        subjects = [group.findings for group in Causes(rulebook).groups(findings)]
    else:
        subjects = [[each] for each in findings]
    if not arguments.finding:
        return subjects
    for subject in subjects:
        if any(each.key == arguments.finding for each in subject):
            return [subject]
    raise InputError(f"--finding: “{arguments.finding}” is not a finding that a fix could remove")


def _read_examples(models: Models, rulebook: Rulebook) -> Mapping[str, Mapping[str, Observed]]:
    has_text = any(example.texts for example in rulebook.examples)
    return model_facts_of_examples(pin_models(rulebook), models) if has_text else {}


class _Report:
    def __init__(self, rulebook: Rulebook, cases: LabelledCases | None, of_remedies: bool) -> None:
        self._rulebook = rulebook
        self._cases = cases
        self._of_remedies = of_remedies

    def as_json(self, findings: Sequence[Finding], found: Repair) -> str:
        fixes = [
            {
                "way": fix.way.value,
                "heading": self._heading(fix),
                "change": fix.change.verdict,
                "faults_removed": fix.faults_removed,
                "released": self._cases.released_by(fix.rulebook).replies if self._cases else None,
                "differences": list(map(str, differences(self._rulebook, fix.rulebook))),
                "rulebook": to_data(fix.rulebook),
            }
            for fix in found.fixes
        ]
        subject = {"kind": findings[0].kind.value, "about": list(findings[0].about)}
        return write_json(subject | {"fixes": fixes, "left_out": len(found.left_out)})

    def as_text(self, findings: Sequence[Finding], found: Repair) -> str:
        lines = [findings[0].says]
        if len(findings) > 1:
            lines.append(f"The same cause has {counted(len(findings) - 1, 'more finding')}.")
        for number, fix in enumerate(found.fixes, 1):
            lines.append(f"{number}. {self._heading(fix)}")
            lines += [f"   {line}" for line in self._details(fix)]
        if found.left_out:
            lines.append(wording.left_out_sentence(len(found.left_out)))
        elif not found.fixes:
            refused = {reason.value: count for reason, count in found.refused.items()}
            lines.append(self._none_found(found))
            lines.append(wording.refusals_sentence(refused, wording.TRIED))
        return "\n".join([findings[0].key, *(f"  {line}".rstrip() for line in lines if line)])

    def _none_found(self, found: Repair) -> str:
        if self._of_remedies and not found.ran_out_of_time:
            return "This cause has no remedy. Without --remedies, fixes are tried."
        return wording.none_found_sentence(found.ran_out_of_time)

    def _heading(self, fix: Fix) -> str:
        does = what_it_does(self._rulebook, fix.rulebook)
        if wording.promises_less(self._rulebook, fix.rulebook):
            return f"{does} {wording.PROMISES_LESS}"
        if not wording.loosens(fix.change.verdict):
            return does
        if self._cases is None:
            return f"{does} {wording.uncounted_sentence('no file of cases was given')}"
        released = self._cases.released_by(fix.rulebook).replies
        of_which = f"the {counted(self._cases.size, 'reply', 'replies')} in the file"
        return f"{does} {wording.releases_sentence(released, of_which)}"

    def _details(self, fix: Fix) -> list[str]:
        removes = wording.removes_sentence(fix.faults_removed)
        return [
            f"{removes} {verdict_sentence(fix.change)}".strip(),
            later_turns_sentence(self._rulebook, fix.rulebook, fix.change),
            *([wording.LOSES_A_CALL] if wording.loses_a_call(fix.change.witnesses) else []),
            *wording.remedy_explanations(self._rulebook, fix.rulebook),
            *map(str, differences(self._rulebook, fix.rulebook)),
        ]
