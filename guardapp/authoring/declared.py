"""The facts that a rulebook has ever declared, found without loading each of its revisions.

Loading checks a whole rulebook, and costs about a hundred times what reading its JSON does.
"""

import json
from collections.abc import Collection, Iterator

from django.db import connection

from guardapp.authoring.models import Draft, FactNames, Revision
from guardapp.exact_json import read_json
from rulebase.facts import Fact
from rulebase.parts import Contents


def never_declared(rulebook: int, names: Collection[str]) -> set[str]:
    """Those of the names that are no fact's, in any revision or in the draft."""
    unknown = set(names) - names_in_revisions(rulebook)
    return unknown - _names_in_draft(rulebook) if unknown else unknown


def names_in_revisions(rulebook: int) -> set[str]:
    """Also notes the names of any revisions that are newer than the rulebook's `FactNames`.

    It is written in SQL, since a live call may ask.
    """
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT names FROM {FactNames._meta.db_table} WHERE rulebook_id = %s AND up_to = "
            f"(SELECT max(number) FROM {Revision._meta.db_table} WHERE rulebook_id = %s)",
            [rulebook, rulebook],
        )
        row = cursor.fetchone()
    return set(json.loads(row[0] if row else _brought_up_to_date(rulebook).names))


def _brought_up_to_date(rulebook: int) -> FactNames:
    """It takes no lock: whichever writer is last, its names are those up to its number."""
    noted = FactNames.objects.filter(rulebook=rulebook).first() or FactNames(rulebook_id=rulebook)
    names = set(json.loads(noted.names))
    newer = Revision.objects.filter(rulebook=rulebook, number__gt=noted.up_to).order_by("number")
    for number, document in newer.values_list("number", "document"):
        names |= _names_in(document)
        noted.up_to = number
    noted.names = json.dumps(sorted(names))
    FactNames.objects.bulk_create(
        [noted], update_conflicts=True, unique_fields=["rulebook"], update_fields=["names", "up_to"]
    )
    return noted


def _names_in_draft(rulebook: int) -> set[str]:
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT document FROM {Draft._meta.db_table} WHERE rulebook_id = %s", [rulebook]
        )
        return _names_in(cursor.fetchone()[0])


def _names_in(document: str) -> set[str]:
    return set(json.loads(document).get("facts", ()))


def facts_read_in_revisions(rulebook: int) -> Iterator[tuple[str, Fact]]:
    """Each fact that has a `read`, once for each way in which a revision has declared it."""
    seen = set()
    revisions = Revision.objects.filter(rulebook=rulebook).order_by("number")
    for document in revisions.values_list("document", flat=True):
        data = read_json(document)
        for name, fact in data.get("facts", {}).items():
            if "read" not in fact:
                continue
            lists = {each: data["lists"][each] for each in fact["read"].get("lists", ())}
            alone = {"lists": lists, "facts": {name: fact}}
            if (declaration := repr(alone)) not in seen:
                seen.add(declaration)
                yield name, Contents.model_validate(alone).facts[name]
