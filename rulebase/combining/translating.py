"""Writing one of their items with the names that things have here."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from rulebase.conditions import Condition, Sum, names_in, renamed
from rulebase.conditions.arithmetic import Formula, names_in_formula, renamed_in_formula
from rulebase.conditions.nodes import renamed_in_sum
from rulebase.formats.hashing import digest
from rulebase.formats.rulebooks import to_data
from rulebase.rulebook import Example, Guarantee

# No name can begin with this. Renaming goes by way of it, since one name's new spelling may be
# another's old one.
_IN_TRANSIT = "~"


def translated(item: BaseModel, names: Mapping[str, str]) -> dict[str, Any]:
    """The item as plain data. `names` must have every name that it uses."""
    data: dict[str, Any] = to_data(_with_names(item, names))
    if isinstance(item, Guarantee) and item.never_laxer_with:
        data["never_laxer_with"] = names[item.never_laxer_with]
    if isinstance(item, Example):
        for key in data.keys() & {"facts", "last_facts"}:
            data[key] = {names[name]: value for name, value in data[key].items()}
    return data


def fingerprint(data: Mapping[str, Any], *left_out: str) -> str:
    """Equal for two items that are alike in every other key."""
    return digest("item/1", {key: value for key, value in data.items() if key not in left_out})


def _with_names(part: Any, names: Mapping[str, str]) -> Any:
    """Finds conditions and formulas wherever they are, so a new key of the format is covered."""
    if isinstance(part, BaseModel):
        fields = type(part).model_fields
        return part.model_copy(
            update={key: _with_names(getattr(part, key), names) for key in fields}
        )
    if isinstance(part, tuple):
        return tuple(_with_names(each, names) for each in part)
    if isinstance(part, Condition):
        for old, new in _steps(names_in(part), names):
            part = renamed(part, old, new)
    elif isinstance(part, Sum):
        for old, new in _steps([each.name for each in part.addends if each.name], names):
            part = renamed_in_sum(part, old, new)
    elif isinstance(part, Formula):
        for old, new in _steps(names_in_formula(part), names):
            part = renamed_in_formula(part, old, new)
    return part


def _steps(used: list[str], names: Mapping[str, str]) -> list[tuple[str, str]]:
    moving = [name for name in used if names[name] != name]
    out = [(name, _IN_TRANSIT + name) for name in moving]
    back = [(_IN_TRANSIT + name, names[name]) for name in moving]
    return out + back
