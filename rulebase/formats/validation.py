"""Pydantic's errors, as problems that say where they are."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError

from rulebase.errors import Problem, RulebookError
from rulebase.formats.documents import Document
from rulebase.readers import READS

Model = TypeVar("Model", bound=BaseModel)

_MOST_PROBLEMS = 20
_MOST_DESCRIBED = 50_000
_NOT_PLACES = (*(f"by-{read.key}" for read in READS), "[key]")
_CAUSES = {
    "extra_forbidden": "unknown key",
    "missing": "this is required",
    "tuple_type": "must be a list",
    "dict_type": "must hold keys and values",
    "model_type": "must hold keys and values",
    "string_type": "must be text",
}


def validated(model: type[Model], document: Document) -> Model:
    try:
        return model.model_validate(document.data)
    except ValidationError as error:
        problems = problems_of(error)
    except RulebookError as error:
        problems = list(error.problems)
    raise RulebookError(map(document.locate, problems[:_MOST_PROBLEMS]))


def problems_of(error: ValidationError) -> list[Problem]:
    if error.error_count() > _MOST_DESCRIBED:
        return [
            Problem((), f"the file has {error.error_count():,} mistakes, which is too many to list")
        ]
    problems = []
    for detail in error.errors(include_url=False):
        cause = detail["msg"].removeprefix("Value error, ").replace("Input should", "should")
        if detail["type"] in ("enum", "literal_error") and isinstance(detail["input"], str):
            cause += f", not “{detail['input']}”"
        elif detail["type"] == "too_long":
            cause = f"there are more than {detail['ctx']['max_length']:,}"
        elif detail["type"] == "string_too_long":
            cause = f"is longer than {detail['ctx']['max_length']:,} characters"
        path = tuple(step for step in detail["loc"] if step not in _NOT_PLACES)
        problems.append(Problem(path, _CAUSES.get(detail["type"], cause)))
    return problems
