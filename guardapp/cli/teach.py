"""`guardapp teach`."""

import sys
from argparse import Namespace
from collections.abc import Sequence

from extraction.facts import ReaderSettings
from extraction.facts.observing import heading_for, texts_to_learn_from
from extraction.facts.teaching import Lesson, TooFewLabels, can_be_taught, teach
from guardapp.cli.files import case_batches, exchanges_of
from guardapp.cli.opening import blaming, open_rulebook
from guardapp.cli.rated import labelled
from rulebase.english import listed
from rulebase.errors import InputError
from rulebase.facts import Fact, Value
from rulebase.formats.cases import CaseRow
from rulebase.formats.rulebooks import to_json, to_yaml
from rulebase.rulebook import Rulebook

# A page can teach from fewer, since its user goes on labelling. A file is all that there will be.
_FEWEST_LABELS = 10
_ENOUGH_OF_EACH = 15


def run(arguments: Namespace) -> None:
    rulebook = open_rulebook(arguments.rulebook)
    batches = case_batches(arguments.rated, [rulebook], arguments)
    rows = [row for batch in batches for row in batch]
    headings = {heading for row in rows for heading in row.columns}
    taught = {}
    refusals = []
    for name, fact in rulebook.facts.items():
        has_column = heading_for(name, fact, headings) is not None
        if has_column and can_be_taught(fact):
            with blaming(arguments.rated):
                rated_rows, labels = labelled(name, fact, rows)
            try:
                taught[name] = _teach(name, fact, rated_rows, labels)
            except TooFewLabels as error:
                refusals.append(f"{name}: not taught. {error}")
        elif has_column:
            _note(f"{name}: left as it is. Only a model’s yes/no facts and choices can be taught.")
        elif can_be_taught(fact):
            _note(f"{name}: left as it is, since no column labels it.")

    if not taught:
        with blaming(arguments.rated):
            raise InputError("\n".join(refusals) or _nothing_to_teach(rulebook))
    for refusal in refusals:
        _note(refusal)
    rulebook = rulebook.replace(facts={**rulebook.facts, **taught})
    if arguments.json:
        print(to_json(rulebook, indent=None))
    else:
        print(to_yaml(rulebook), end="")


def _teach(name: str, fact: Fact, rows: Sequence[CaseRow], labels: Sequence[Value]) -> Fact:
    if len(labels) < _FEWEST_LABELS:
        raise TooFewLabels(
            f"Teaching needs at least {_FEWEST_LABELS} labelled cases, and there are "
            f"{len(labels)}. Label more cases."
        )
    texts = [texts_to_learn_from(fact, exchange) for exchange in exchanges_of(rows)]
    lesson = teach(fact, texts, labels, ReaderSettings.from_environment())
    _note(f"{name}: {_what_was_learned(lesson)} {_how_well(lesson)}")
    if left_out := len(labels) - lesson.labels:
        _note(f"{name}: labelled cases left out, with no text or too much: {left_out:,}.")
    if min(lesson.counts.values()) < _ENOUGH_OF_EACH:
        _note(f"{name}: with under {_ENOUGH_OF_EACH} cases of one answer, trust it little.")
    return lesson.fact


def _what_was_learned(lesson: Lesson) -> str:
    kind = lesson.fact.kind
    counts = [f"{lesson.counts[value]:,} {kind.say(value)}" for value in kind.options.values()]
    return f"taught from {lesson.labels:,} labelled cases, {listed(counts, 'and')}."


def _how_well(lesson: Lesson) -> str:
    estimate = lesson.estimate
    if estimate is None or estimate.balanced is None:
        return "They come from too few different messages to estimate its accuracy."
    return (
        f"Cross-validated balanced accuracy {estimate.balanced:.2f}, "
        f"answering {estimate.answered:.0%}."
    )


def _nothing_to_teach(rulebook: Rulebook) -> str:
    columns = [fact.column or name for name, fact in rulebook.facts.items() if can_be_taught(fact)]
    if not columns:
        return "nothing to teach: the rulebook has no yes/no fact or choice that a model reads"
    return f"no labels to teach from: give them in a column named {listed(columns, 'or')}"


def _note(sentence: str) -> None:
    print(sentence, file=sys.stderr)
