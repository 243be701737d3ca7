"""`guardapp agreement`."""

from argparse import Namespace

from guardapp.cli.files import blaming, rereadable
from rulebase.agreement import agreement
from rulebase.errors import InputError
from rulebase.formats.documents import write_json
from rulebase.formats.ratings import categories_of, rating_rows
from rulebase.wording.agreement import NAMES, figure, meaning


def run(arguments: Namespace) -> None:
    raters = [name.strip() for name in arguments.raters.split(",")]
    if len(raters) < 2:
        raise InputError("--raters: name two or more columns, separated by commas")
    order = [name.strip() for name in arguments.order.split(",")] if arguments.order else []
    with blaming(arguments.ratings), rereadable(arguments.ratings) as path:
        *items, ordered = categories_of([*(cells for _, cells in rating_rows(path, raters)), order])
        result = agreement(items, list(dict.fromkeys(filter(None, ordered))))
    if order and len(result.categories) != len(order):
        raise InputError(f"--order: list each answer once; they are {', '.join(result.categories)}")
    if arguments.json:
        values = {name: estimate.value for name, estimate in result.estimates.items()}
        intervals = {name: estimate.interval for name, estimate in result.estimates.items()}
        table = {"categories": result.categories, "confusion": result.confusion}
        print(write_json({"items": result.items, **values, "intervals": intervals, **table, "says": meaning(result)}))
        return
    print(f"{result.items:,} items. {meaning(result)}")
    for name in result.estimates:
        print("  {:<18} {} ({})".format(NAMES[name], *figure(result, name)))
    width = max(map(len, result.categories), default=0)
    for category, row in zip(result.categories, result.confusion, strict=True):
        print(f"  {category:<{width}} {' '.join(f'{count:>6}' for count in row)}")
