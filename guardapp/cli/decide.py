"""`guardapp decide`."""

import sys
from argparse import Namespace
from itertools import count

from extraction import facts as readers
from extraction.facts.observing import observe, read_ahead, texts_to_learn_from
from guardapp.cli.files import Models, case_batches, exchanges_of, pin_models
from guardapp.cli.opening import blaming, open_rulebook
from guardapp.cli.rated import labelled
from guardapp.workings import workings
from rulebase.asking import Asker
from rulebase.decide import Decision, Evaluator
from rulebase.errors import InputError
from rulebase.facts import Fact, Observed
from rulebase.formats.cases import CaseRow
from rulebase.formats.documents import write_json
from rulebase.memory import Memory, Updater, starting_memory
from rulebase.remembered_read import RememberedRead
from rulebase.rulebook import Rulebook


def run(arguments: Namespace) -> None:
    rulebook = rulebook_to_decide_by(arguments)
    evaluator = Evaluator(rulebook)
    asker = Asker(evaluator)
    updater = Updater(evaluator)
    start = starting_memory(rulebook)
    memories: dict[str, Memory] = {}  # by conversation
    models = Models()
    numbers = count(1)
    for batch in case_batches(arguments.cases, [rulebook], arguments):
        for row, observed, number in zip(
            batch, _observed(batch, rulebook, models), numbers, strict=False
        ):
            decision = evaluator.decide({**memories.get(row.conversation, start), **observed})
            if rulebook.remembered and row.conversation:
                memories[row.conversation] = updater.after(decision)
            case_id = row.id or str(number)
            if arguments.json:
                print(_as_json(case_id, decision, rulebook, asker))
            else:
                print(_as_text(case_id, decision))


def rulebook_to_decide_by(arguments: Namespace) -> Rulebook:
    rulebook = pin_models(open_rulebook(arguments.rulebook))
    if arguments.calibrate_on:
        return _calibrated(rulebook, arguments.calibrate_on, arguments)
    return rulebook


def _observed(rows: list[CaseRow], rulebook: Rulebook, models: Models) -> list[dict[str, Observed]]:
    """Each row's facts. A remembered fact is among them only if a column supplies it."""
    exchanges = exchanges_of(rows)
    by_model = read_ahead(rulebook.facts.items(), exchanges, models.together)
    by_row: list[dict[str, Observed]] = [{} for _ in rows]
    for name, fact in rulebook.facts.items():
        for observed, evidence in zip(
            by_row, observe(name, fact, exchanges, by_model), strict=True
        ):
            if evidence.source != RememberedRead.key:
                observed[name] = evidence.observed
    return by_row


def _as_text(case_id: str, decision: Decision) -> str:
    notes = list(decision.standing)
    if decision.suspect:
        notes.append("suspect")
    line = f"{case_id}: {decision.outcome}"
    if notes:
        line += f" ({', '.join(notes)})"
    return line


def _as_json(case_id: str, decision: Decision, rulebook: Rulebook, asker: Asker) -> str:
    result = {
        "id": case_id,
        "outcome": decision.outcome.value,
        "checks": decision.standing,
        "suspect": decision.suspect,
        "facts": decision.facts,
        "faulty": decision.faulty,
        "clinician_called": decision.clinician_called,
        "urgent": decision.urgent,
        "patient_sees": decision.patient_sees,
        **workings(rulebook, decision, asker.questions(decision)),
    }
    return write_json(result)


def _calibrated(rulebook: Rulebook, path: str, arguments: Namespace) -> Rulebook:
    """Calibrates each yes/no model fact that the rated file has a column for."""
    rows = [row for batch in case_batches(path, [rulebook], arguments) for row in batch]
    calibrated = {}
    with blaming(path):
        for name, fact in rulebook.facts.items():
            if not (fact.kind.is_boolean and fact.needs_model):
                continue
            rated_rows, values = labelled(name, fact, rows)
            labels = [bool(value) for value in values]
            if labels:
                calibrated[name] = _calibrate(name, fact, rated_rows, labels)
        if not calibrated:
            raise InputError("no column holds the true values of a yes/no fact that a model reads")
    return rulebook.replace(facts={**rulebook.facts, **calibrated})


def _calibrate(name: str, fact: Fact, rows: list[CaseRow], labels: list[bool]) -> Fact:
    """The calibrated fact. How well it reads goes to standard error."""
    texts = [texts_to_learn_from(fact, exchange) for exchange in exchanges_of(rows)]
    try:
        result = readers.calibrate(fact, texts, labels, readers.ReaderSettings.from_environment())
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    accuracy = "unknown" if result.balanced is None else f"{result.balanced:.2f}"
    print(
        f"{name}: cross-validated balanced accuracy {accuracy}, answering {result.answered:.0%}",
        file=sys.stderr,
    )
    return result.fact
