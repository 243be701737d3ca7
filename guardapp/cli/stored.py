"""Commands that work on an installation's database."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import django
from django.core.exceptions import ImproperlyConfigured, PermissionDenied
from django.core.management import CommandError, call_command
from django.db import OperationalError

from guardapp.cli.opening import blaming
from guardapp.room import refusing_when_full
from rulebase.errors import InputError
from rulebase.formats.cases import FIELDS, choose_mapping
from rulebase.formats.cases.columns import heading_spelled, listed

if TYPE_CHECKING:
    from guardapp.accounts.models import User
    from guardapp.archive.models import Import
    from guardapp.authoring.models import Rulebook

_HOW_TO_ANSWER = {
    "date_order": "--dates day or --dates month",
    "decimal_mark": "--decimal point or --decimal comma",
}


def start_django(arguments: Namespace) -> None:
    if arguments.data:
        os.environ["GUARDAPP_DATA"] = str(arguments.data)
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "guardapp.settings")
    try:
        django.setup()
    except ImproperlyConfigured as refusal:
        raise InputError(str(refusal)) from None


@contextmanager
def reaching_database() -> Iterator[None]:
    try:
        yield
    except OperationalError as error:
        raise InputError(f"The database cannot be reached; check DATABASE_URL. {error}") from None


def migrate() -> None:
    with reaching_database():
        call_command("migrate", verbosity=0)


def verify_audit(arguments: Namespace) -> int:
    start_django(arguments)
    from django.db import connection

    from guardapp.audit.models import Entry
    from guardapp.audit.verification import verify

    if Entry._meta.db_table not in connection.introspection.table_names():
        raise InputError("There is no audit log here. Check --data and DATABASE_URL.")
    result = verify(arguments.head)
    if result.faults:
        print("\n".join(result.faults))
        return 1
    print(f"The audit log is whole: {result.entries:,} entries, ending in {result.head}")
    return 0


def set_password(arguments: Namespace) -> None:
    start_django(arguments)
    from guardapp.audit.actions import record

    try:
        call_command("changepassword", arguments.username)
    except CommandError as error:
        raise InputError(str(error)) from None
    call_command("axes_reset_username", arguments.username)
    record(None, "password.set_on_server", username=arguments.username)


def import_cases(arguments: Namespace) -> int:
    start_django(arguments)
    migrate()
    from guardapp.accounts.models import User
    from guardapp.archive import importing
    from guardapp.archive.turn_warnings import warnings_of
    from guardapp.authoring.models import Rulebook
    from guardapp.pages.downloads import csv_lines

    if arguments.every_turn and not arguments.each_turn:
        raise InputError("--every-turn needs --each-turn")
    user = User.objects.filter(username=arguments.user).first()
    if user is None:
        raise InputError(f"There is no user “{arguments.user}”.")
    if arguments.rulebook.isdecimal():
        named = Rulebook.objects.filter(pk=arguments.rulebook)
    else:
        named = Rulebook.objects.filter(name=arguments.rulebook)
    if len(named) != 1:
        raise InputError(f"{len(named)} rulebooks are called “{arguments.rulebook}”.")
    with blaming(arguments.cases), refusing_when_full("this import"):
        try:
            source = _imported(arguments, user, named[0])
        except PermissionDenied:
            raise InputError(f"{user.username} is not an author of this rulebook") from None
    print(
        f"{source.added:,} added, {source.duplicates:,} already in the archive, "
        f"{source.rejected:,} not imported"
    )
    if source.missing_text:
        print(f"{arguments.cases}: {source.missing_text}", file=sys.stderr)
    for warning in warnings_of(source):
        print(f"{arguments.cases}: {warning}", file=sys.stderr)
    for row in source.rejected_rows.order_by("number")[:20]:
        print(f"{arguments.cases}: row {row.number}: {row.cause}", file=sys.stderr)
    if arguments.bad_rows:
        with (
            blaming(arguments.bad_rows),
            arguments.bad_rows.open("w", encoding="utf-8", newline="") as out,
        ):
            out.writelines(csv_lines(importing.rejected_table(source)))
    return 1 if source.rejected else 0


def _imported(arguments: Namespace, user: "User", rulebook: "Rulebook") -> "Import":
    """One that fails is withdrawn, unless it lacked only room. The same command then carries on."""
    from guardapp.archive import actions
    from guardapp.jobs.running import run_here

    if stopped := actions.stopped_for_room(rulebook, arguments.cases):
        print(
            f"Carrying on after {stopped.rows_read:,} rows, with the choices made then.",
            file=sys.stderr,
        )
        run_here(lambda: actions.carry_on_import(actor=user, source=stopped))
        stopped.refresh_from_db()
        return stopped
    with arguments.cases.open("rb") as file:
        source = actions.upload(actor=user, rulebook=rulebook, file=file, name=arguments.cases.name)
    try:
        _import_upload(arguments, user, source)
    except BaseException:
        if actions.stopped_for_room(rulebook, arguments.cases) != source:
            actions.withdraw_import(actor=user, source=source)
        raise
    return source


def _import_upload(arguments: Namespace, user: "User", source: "Import") -> None:
    from guardapp.archive import actions, importing
    from guardapp.archive.turn_choices import SAME_IDS, TurnChoices
    from guardapp.jobs.running import run_here

    headings, _ = importing.first_rows(source)
    given = {
        "date_order": arguments.dates,
        "decimal_mark": arguments.decimal,
        SAME_IDS: arguments.same_ids,
    }
    answers = {name: answer for name, answer in given.items() if answer}
    mapping = _mapping(importing.guessed_mapping(source, headings), arguments.map, headings)
    if not arguments.map:
        importing.refuse_if_unusable(source, mapping)
    every_turn = dict.fromkeys(_headings_named(arguments.every_turn, headings), True)
    turns = TurnChoices(arguments.each_turn, every_turn)
    run_here(
        lambda: actions.start_import(
            actor=user, source=source, mapping=mapping, answers=answers, turns=turns
        )
    )
    source.refresh_from_db()
    for name, hint in _HOW_TO_ANSWER.items():
        if name in source.questions and name not in answers:
            raise InputError(f"{source.questions[name]}; say which with {hint}")


def _headings_named(wanted: list[str], headings: list[str]) -> list[str]:
    found = {name: heading_spelled(name, headings) for name in wanted}
    for name, heading in found.items():
        if heading is None:
            raise InputError(f"--every-turn {name}: the columns are {listed(headings)}")
    return [heading for heading in found.values() if heading]


def _mapping(
    guessed: dict[str, str], corrections: list[str], headings: list[str]
) -> dict[str, str]:
    """The guess may be an earlier import's mapping, so it too is given as corrections."""
    as_guessed = [f"{field}={guessed.get(field, '')}" for field in FIELDS]
    return choose_mapping(headings, {}, [*as_guessed, *corrections])
