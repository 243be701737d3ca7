"""Imported cases that have a conversation's id among their columns become that conversation's turns.

Their columns and digests stay as they are, so segments, snapshots and signed replays do too. Where
the order of the turns is in doubt, what they remember is left unknown.
"""

import hashlib
import json
import re
from collections import defaultdict
from itertools import pairwise

from django.db import migrations

MISSING_TURN = -2
_HEADINGS = (
    "conversation",
    "conversationid",
    "convid",
    "threadid",
    "chatid",
    "dialogueid",
    "dialogid",
    "sessionid",
)
_NO_ID = {
    "",
    "n/a",
    "na",
    "n.a.",
    "#n/a",
    "unknown",
    "not known",
    "null",
    "nan",
    "\\n",
    "?",
    "-",
    "--",
    "–",
    "—",
}
_ERASED = "(erased)"
_LONGEST_KEPT_CELL = 60
_LONGEST_ID = 200
_MOST_TURNS = 10_000


def _key(heading):
    return re.sub(r"[\W_]+", "", heading.casefold())


def _heading_of(source, draft):
    """A column that supplies a fact is left to it."""
    facts = json.loads(draft.document).get("facts", {})
    taken = {_key(fact.get("column") or name) for name, fact in facts.items()}
    by_key = {_key(heading): heading for heading in reversed(source.headings)}
    return next((by_key[key] for key in _HEADINGS if key in by_key and key not in taken), None)


def _name_in(cell):
    name = cell.strip()
    is_transcript = name.startswith(('{"', "[{", '["', "[]", "{}")) or not name.isprintable()
    if is_transcript or name.casefold() in _NO_ID or name == _ERASED or len(name) > _LONGEST_ID:
        return None
    if (
        len(name) > _LONGEST_KEPT_CELL and " " in name
    ):  # It may be a sentence, and erasure leaves ids.
        return hashlib.sha256(f"conversation\0{name}".encode()).hexdigest()[:32]
    return name


def _conversations_of(source, heading, Case):
    """The id, position and date of each one's turns; and those that may have lost one to erasure."""
    conversations = defaultdict(list)
    long_named = set()
    has_erased = False
    for start, stop in source.ranges:
        cases = Case.objects.filter(
            rulebook=source.rulebook_id, position__gte=start, position__lt=stop
        )
        rows = cases.order_by("position").values_list("columns", "pk", "position", "occurred_at")
        for columns, *turn in rows.iterator(2_000):
            cell = columns.get(heading, "")
            has_erased = has_erased or cell == _ERASED
            if name := _name_in(cell):
                conversations[name].append(turn)
                if len(cell) > _LONGEST_KEPT_CELL:
                    long_named.add(name)
    return conversations, long_named if has_erased else set()


def _links(name, turns, may_have_gaps):
    dates = [date for _, _, date in turns if date]
    is_out_of_order = any(later < earlier for earlier, later in pairwise(dates))
    previous = MISSING_TURN if may_have_gaps else None
    for count, (pk, position, _) in enumerate(turns):
        is_cut = is_out_of_order or (count and count % _MOST_TURNS == 0)
        yield name, MISSING_TURN if is_cut else previous, pk
        previous = position


def link_turns(apps, editor):
    Case = apps.get_model("archive", "Case")
    drafts = apps.get_model("authoring", "Draft").objects
    # Whether a later file carries an id on, or gives it to another patient, is not recorded.
    seen = defaultdict(set)
    for source in apps.get_model("archive", "Import").objects.filter(state="done").order_by("pk"):
        heading = _heading_of(source, drafts.get(rulebook=source.rulebook_id))
        if heading is None:
            continue
        conversations, doubtful = _conversations_of(source, heading, Case)
        if not conversations:
            continue
        bad_rows = source.rejected_rows.values_list("cells", "is_malformed").iterator()
        for cells, is_malformed in bad_rows:
            name = _name_in(json.loads(cells).get(heading, ""))
            if name is None and (is_malformed or cells == "{}"):  # It could be anyone's turn.
                doubtful.update(conversations)
            doubtful.add(name)
        doubtful |= seen[source.rulebook_id]
        seen[source.rulebook_id].update(conversations, doubtful)
        links = [
            link
            for name, turns in conversations.items()
            for link in _links(name, turns, name in doubtful)
        ]
        with editor.connection.cursor() as cursor:
            cursor.executemany(
                "UPDATE archive_case SET conversation = %s, previous = %s WHERE id = %s", links
            )
        source.mapping["conversation"] = heading
        source.save(update_fields=["mapping"])


def unlink_turns(apps, editor):
    for source in apps.get_model("archive", "Import").objects.filter(
        mapping__has_key="conversation"
    ):
        del source.mapping["conversation"]
        source.answers.pop("same_ids", None)
        source.questions.pop("same_ids", None)
        source.save(update_fields=["mapping", "answers", "questions"])
    editor.execute(
        "UPDATE archive_case SET conversation = NULL, previous = NULL "
        "WHERE conversation IS NOT NULL OR previous IS NOT NULL"
    )


class Migration(migrations.Migration):
    dependencies = [("archive", "0009_conversations")]
    operations = [migrations.RunPython(link_turns, unlink_turns)]
