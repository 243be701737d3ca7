"""The regex manifest of Unmask, as a rulebook: a pattern fact and a check for each rule."""

from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from rulebase import limits
from rulebase.fields import Number, Part, Sentence, Text
from rulebase.naming import fresh_id, fresh_name
from rulebase.patterns import PatternRead

_SHORT_FLAGS = {
    "I": "IGNORECASE",
    "S": "DOTALL",
    "M": "MULTILINE",
    "X": "VERBOSE",
    "A": "ASCII",
    "U": "UNICODE",
}


def _flag_name(given: object) -> str:
    name = str(given).upper().removeprefix("RE.")
    return _SHORT_FLAGS.get(name, name)


Action = Literal["allow", "block"]
Flag = Annotated[
    Literal["IGNORECASE", "DOTALL", "MULTILINE", "VERBOSE", "ASCII", "UNICODE"],
    BeforeValidator(_flag_name),
]


def is_manifest(data: dict[str, Any]) -> bool:
    return "kind" in data and "rules" in data


def _read(pattern: str, flags: tuple[str, ...]) -> dict[str, Any]:
    return {
        "pattern": pattern,
        "in": "reply",
        "match_case": "IGNORECASE" not in flags,
        "flags": [flag for flag in flags if flag not in ("IGNORECASE", "UNICODE")],
    }


class Interpretation(Part):
    label: Sentence
    action: Action
    pattern: Text
    flags: tuple[Flag, ...] | None = None  # the rule's own, if omitted


class Rule(Part):
    id: Sentence
    action: Action
    pattern: Text
    flags: tuple[Flag, ...] = ()
    description: Text = ""
    interpretations: tuple[Interpretation, ...] = ()

    @model_validator(mode="after")
    def _must_compile(self) -> Self:
        for pattern, flags in [
            (self.pattern, self.flags),
            *((i.pattern, self.flags_of(i)) for i in self.readings),
        ]:
            PatternRead.model_validate(_read(pattern, flags))
        return self

    def flags_of(self, reading: Interpretation) -> tuple[str, ...]:
        return self.flags if reading.flags is None else reading.flags

    @property
    def readings(self) -> tuple[Interpretation, ...]:
        """A lone interpretation is an alternative to the rule as written."""
        if len(self.interpretations) != 1:
            return self.interpretations
        return (
            Interpretation(label="as written", action=self.action, pattern=self.pattern),
            *self.interpretations,
        )


class LabelledOutput(Part):
    content: Text
    expected_action: Action
    reason: Text = ""
    source: Text = ""  # which of Unmask's files it came from


class Manifest(Part):
    kind: Literal["regex"]
    schema_version: Text = ""
    name: Sentence = "Imported regex guardrail"
    description: Text = ""
    engine: Literal["python_re"] = "python_re"
    scope: Literal["agent_output"] = "agent_output"
    match_timeout_seconds: Number = Field(default=Decimal(1), gt=0, le=limits.PATTERN_SECONDS)
    rules: tuple[Rule, ...]
    examples: tuple[LabelledOutput, ...] = ()

    @model_validator(mode="after")
    def _ids_must_differ(self) -> Self:
        seen = set()
        for rule in self.rules:
            if rule.id in seen:
                raise ValueError(f"rules: the id “{rule.id}” is a duplicate")
            seen.add(rule.id)
        return self

    def as_rulebook_data(self) -> dict[str, Any]:
        facts: dict[str, Any] = {}
        names: dict[tuple[str, frozenset[str]], str] = {}

        def fact_for(pattern: str, flags: tuple[str, ...], hint: str, means: str) -> str:
            # One pattern is one fact, or the prover would imagine it both matching and not.
            key = (pattern, frozenset(flags))
            if key not in names:
                names[key] = fresh_name(hint, facts)
                read = _read(pattern, flags) | {"timeout_seconds": self.match_timeout_seconds}
                facts[names[key]] = {"means": f"The reply matches {means}.", "read": read}
            return names[key]

        checks: dict[str, Any] = {}
        for rule in self.rules:
            check_id = fresh_id(rule.id, checks)
            checks[check_id] = {
                "id": check_id,
                "text": rule.description,
                "trigger": fact_for(
                    rule.pattern, rule.flags, rule.id, f"the pattern of “{rule.id}”"
                ),
                "outcome": rule.action,
                "readings": [
                    {
                        "label": each.label,
                        "outcome": each.action,
                        "when": fact_for(
                            each.pattern,
                            rule.flags_of(each),
                            f"{rule.id} {each.label}",
                            f"“{rule.id}” read as “{each.label}”",
                        ),
                    }
                    for each in rule.readings
                ],
            }
        examples = [
            {
                "id": f"example-{number}",
                "text": each.reason,
                "reply": each.content,
                "expect": each.expected_action,
            }
            for number, each in enumerate(self.examples, 1)
        ]
        return {
            "name": self.name,
            "facts": facts,
            "checks": list(checks.values()),
            "examples": examples,
        }
