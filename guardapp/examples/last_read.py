"""What was last read from a case before its text was erased.

An erased case keeps a value for each reader that existed then. These values serve for a fact whose
reader has changed since.
"""

from collections.abc import Sequence

from extraction.facts.evidence import Evidence
from guardapp.archive.earlier_turns import EarlierTurns, turns_before_cases
from guardapp.archive.memory import ReadFact, Recalled, evidence_by_case, recalled_before
from guardapp.archive.model_answers import evidence_of
from guardapp.archive.models import Case
from guardapp.authoring.models import Rulebook
from guardapp.exact_json import read_json
from rulebase.case_readings import facts_from_data, facts_to_data, is_of_another_type
from rulebase.facts import FAULTY, Fact, Observed
from rulebase.formats.documents import write_json
from rulebase.rulebook import Rulebook as Rules


def is_unread(fact: Fact, evidence: Evidence) -> bool:
    """A model that failed has not read the case either.

    Taking that as faulty would hold the reply back, and so pass an example that expects as much.
    """
    if evidence.source == "kept":  # Erasure keeps an unread fact as a faulty one.
        return fact.needs_model and evidence.observed is FAULTY
    return evidence.source == "unread" or evidence.failed


def recalled_for_examples(
    rules: Rules, cases: Sequence[Case], read: ReadFact = evidence_of
) -> list[Recalled]:
    """An example's case is still read once its import is withdrawn, and so are the turns before."""
    turns = turns_before_cases(cases).cases if rules.remembered else {}
    return recalled_before(rules, cases, EarlierTurns(turns), read)


def as_last_read(rulebook: Rulebook, case: Case) -> str:
    """A fact that the draft cannot read has the value that the live revision reads."""
    values = {}
    meanings = {}
    for rules in (rulebook.live.rules, rulebook.draft.pinned_rules):
        (recalled,) = recalled_for_examples(rules, [case])
        (evidence,) = evidence_by_case(rules, [case], [recalled])
        for name, fact in rules.facts.items():
            found = evidence[name]
            is_lost = case.erased_at and fact.reader and found.source == "absent"
            is_in_doubt = name in recalled.in_doubt and found.source != "column"
            if not (is_lost or is_in_doubt or is_unread(fact, found)):
                values[name] = found.observed
                meanings[name] = fact.means
    return write_json({"facts": facts_to_data(values), "meanings": meanings})


def values_last_read(rules: Rules, last_read: str) -> dict[str, Observed]:
    """A value is a fact's if it has its name or, after a renaming, its meaning."""
    if not last_read:
        return {}
    stored = read_json(last_read)
    then = facts_from_data(stored["facts"])
    renamed = {means: name for name, means in stored["meanings"].items() if name not in rules.facts}
    values = {}
    for name, fact in rules.facts.items():
        former = name if name in then else renamed.get(fact.means)
        if former is not None and not is_of_another_type(fact, then[former]):
            values[name] = fact.observe(then[former])
    return values
