"""What stands under the `read` of a remembered fact: its start, and the updates that change it."""

from decimal import Decimal
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, GetPydanticSchema
from pydantic_core import core_schema

from rulebase import exact, limits
from rulebase.conditions import Condition, Constant, Name, Sum, names_in, unparse
from rulebase.conditions.parser import parse_condition_or_sum
from rulebase.conditions.printer import unparse_sum
from rulebase.fields import Part, When
from rulebase.kinds import FactKind

IfReply = Literal["delivered", "withheld"]


def unparse_result(result: Condition | Sum) -> str:
    return unparse_sum(result) if isinstance(result, Sum) else unparse(result)


def _result(given: object) -> Condition | Sum:
    if isinstance(given, bool):
        return Constant(given)
    if isinstance(given, Condition | Sum):
        return parse_condition_or_sum(unparse_result(given))
    if isinstance(given, int | Decimal) and exact.is_writable(Decimal(given)):
        return parse_condition_or_sum(exact.plain(Decimal(given)))
    if isinstance(given, str):
        return parse_condition_or_sum(given)
    raise ValueError("must be a condition or a sum, written as text")


Result = Annotated[
    Condition | Sum,
    GetPydanticSchema(
        lambda *_: core_schema.no_info_plain_validator_function(
            _result, serialization=core_schema.plain_serializer_function_ser_schema(unparse_result)
        )
    ),
]


class Update(Part):
    when: When
    if_reply: IfReply | None = None
    to: Result  # a condition for a yes/no fact, and a sum for a number

    def fits(self, delivered: bool) -> bool:
        return self.if_reply is None or (self.if_reply == "delivered") == delivered

    @property
    def names_in_result(self) -> list[str]:
        if isinstance(self.to, Sum):
            return list(dict.fromkeys(each.name for each in self.to.addends if each.name))
        return names_in(self.to)

    @property
    def names(self) -> list[str]:
        """The facts, terms and calculations that it names itself, in order of first use."""
        return list(dict.fromkeys([*names_in(self.when), *self.names_in_result]))


class RememberedRead(Part):
    key: ClassVar[str] = "remembered"

    start: Any
    updates: tuple[Update, ...] = Field(default=(), max_length=limits.UPDATES)

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for update in self.updates for name in update.names))

    def suited_to(self, kind: FactKind) -> Self:
        """With its start and its results in the fact's own kind, however they were spelled.

        Raises ValueError, with the cause, if they do not suit it.
        """
        if not (kind.is_boolean or kind.is_quantity):
            raise ValueError("only a yes/no fact or a number can be remembered")
        code = kind.code(kind.parse(str(self.start)))
        if code is None:
            raise ValueError(f"it cannot start at “{self.start}”, which is not a value it can take")
        updates = tuple(
            update.model_copy(update={"to": _suited_result(update.to, kind, number)})
            for number, update in enumerate(self.updates, start=1)
        )
        return self.model_copy(update={"start": kind.value(code), "updates": updates})


def _suited_result(result: Condition | Sum, kind: FactKind, number: int) -> Condition | Sum:
    if kind.is_boolean:
        if isinstance(result, Sum):
            raise ValueError(f"update {number} gives a number, but the fact is yes or no")
        return result
    # Only the fact's kind tells whether a name by itself is a condition or a sum.
    if isinstance(result, Name):
        return Sum.of(result.name)
    if not isinstance(result, Sum):
        raise ValueError(f"update {number} gives yes or no, but the fact is a number")
    return result
