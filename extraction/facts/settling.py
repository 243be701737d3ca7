"""From a stored reading to a value: thresholds, calibration and units. No model is involved."""

from collections.abc import Sequence
from fractions import Fraction

from extraction.facts.odds import probability
from extraction.facts.pinning import read_of, thresholds
from extraction.facts.quantities import value_of
from extraction.facts.reading import Candidate, Reading
from extraction.facts.units import unit_named
from rulebase.facts import FAULTY, Fact, Observed
from rulebase.model_read import Classifier


def settle(fact: Fact, reading: Reading) -> Observed:
    """A value, None for unknown, or FAULTY for a failed reading or a number that the fact cannot take."""
    if reading.failed:
        return FAULTY
    no_up_to, yes_from = map(float, thresholds(read_of(fact)))
    if fact.type != "yes_no":
        return _sole_value(fact, reading.candidates, no_up_to, yes_from)
    if reading.score is None:
        return None
    score = score_of(fact, reading)
    if score is None:
        return FAULTY
    if score >= yes_from:
        return True
    return False if score <= no_up_to and not reading.partial else None


def score_of(fact: Fact, reading: Reading) -> float | None:
    """The score that the thresholds apply to: the classifier's, where the fact has one that fits the reading."""
    classifier = read_of(fact).classifier
    if classifier is None or fact.type != "yes_no":
        return reading.score
    return _classified(classifier, reading)


def _classified(classifier: Classifier, reading: Reading) -> float | None:
    if len(classifier.score_weights) != len(reading.scores) or (classifier.embedder and reading.likeness is None):
        return None
    weighted = sum(float(weight) * each for weight, each in zip(classifier.score_weights, reading.scores, strict=True))
    return probability(float(classifier.bias) + weighted + (reading.likeness or 0 if classifier.embedder else 0))


def _sole_value(fact: Fact, candidates: Sequence[Candidate], no_up_to: float, yes_from: float) -> Observed:
    values = {_value(fact, candidate) for candidate in candidates if candidate.score >= yes_from}
    if values and fact.type == "number":
        values |= {_value(fact, candidate) for candidate in candidates if candidate.score > no_up_to} - {FAULTY}
    return values.pop() if len(values) == 1 else None


def _value(fact: Fact, candidate: Candidate) -> Observed:
    if fact.type == "choice":
        return fact.choices[int(candidate.value)]
    return value_of(fact, Fraction(candidate.value), unit_named(candidate.unit))
