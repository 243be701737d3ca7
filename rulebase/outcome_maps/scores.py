"""Drawing along a score, by treating it as a number that is supplied."""

from collections.abc import Iterable

from rulebase.conditions import Condition
from rulebase.facts import Fact
from rulebase.rulebook import Rulebook


def scores_under(rulebook: Rulebook, condition: Condition) -> list[str]:
    return [
        name
        for name in rulebook.names_under(condition)
        if name in rulebook.calculations and rulebook.calculations[name].formula is None
    ]


def with_score_supplied(rulebook: Rulebook, name: str) -> Rulebook:
    """The rules with a number fact in place of the score.

    One total comes from many sets of measurements, so whatever also looks at those is taken out.
    """
    score = rulebook.calculations[name]
    bounds = rulebook.calculation_ranges[name]
    measurements = rulebook.facts_in(*(band.when for item in score.items for band in item.bands))
    total = Fact.model_validate(
        {
            "means": score.means.strip() or name.replace("_", " "),
            "type": "number",
            "unit": score.unit,
            "min": int(bounds.lowest),
            "max": int(bounds.highest),
        }
    )
    supplied = rulebook.replace(
        facts={**rulebook.facts, name: total},
        calculations={key: each for key, each in rulebook.calculations.items() if key != name},
        guarantees=(),  # An `always` may name the score, but not a fact that is supplied.
        examples=(),
    )

    def needs_none_of(names: Iterable[str], condition: Condition) -> bool:
        return set(supplied.facts_in(condition)).isdisjoint(names)

    kept = [check for check in supplied.checks if needs_none_of(measurements, check.condition)]
    kept_ids = {check.id for check in kept}
    return supplied.replace(
        checks=[
            check.model_copy(
                update={"overrides": tuple(each for each in check.overrides if each in kept_ids)}
            )
            for check in kept
        ]
    )
