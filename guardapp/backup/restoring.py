"""Restoring a backup into an empty installation: all of it, or none."""

import json
import shutil
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from django.conf import settings
from django.core.management import call_command
from django.db import DataError, IntegrityError, connection, transaction
from django.db.models import Model

from guardapp.audit.verification import verify
from guardapp.backup import tables
from guardapp.backup.layout import MANIFEST, Manifest, file_member, table_member
from guardapp.backup.writing import is_kept
from guardapp.data_folder import SCRATCH
from guardapp.errors import RefusedError
from guardapp.room import database_folder, require_room
from guardapp.schema import Migrations, applied_migrations, known_migrations, migrate_back_to

# Migrating fills the first two, and a visit to the sign-in page can fill the others.
_NOBODYS_WORK = ("auth", "contenttypes", "sessions", "axes")
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    ValueError,
    TypeError,
    RuntimeError,
)


class DamagedError(RefusedError):
    def __init__(self, how: str) -> None:
        super().__init__(f"Nothing was restored: {how}.")


def restore_backup(file: IO[bytes]) -> Manifest:
    with _reading("its list of contents"):
        try:
            backup = zipfile.ZipFile(file)
            manifest = Manifest.model_validate_json(backup.read(MANIFEST))
        except OSError:  # A damaged offset can point before the start of the file.
            raise zipfile.BadZipFile from None
    migrations = frozenset(manifest.migrations)
    if not migrations <= known_migrations():
        raise RefusedError(
            "Nothing was restored: this backup is from a later version of Guardapp. Upgrade first."
        )
    _require_empty(applied_migrations())
    _require_room(backup, manifest)
    with TemporaryDirectory(dir=settings.DATA_FOLDER / SCRATCH) as scratch:
        unpacked = _unpack_files(backup, manifest, Path(scratch))
        with _schema_after(migrations), ExitStack() as undo:
            with _refusing_rows("a row that refers to another"), transaction.atomic():
                _load_tables(backup, manifest, tables.models_after(migrations))
                if faults := verify().faults:
                    raise DamagedError(f"the backup’s audit log is not whole ({faults[0]})")
                for place, copy in unpacked.items():
                    _put_in_place(copy, place, undo)
            undo.pop_all()
    with connection.cursor() as cursor:
        cursor.execute(
            "ANALYZE" if connection.vendor == "postgresql" else "PRAGMA wal_checkpoint(TRUNCATE)"
        )
    return manifest


@contextmanager
def _reading(part: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE:  # The error's own message may quote a row.
        raise DamagedError(f"the file is damaged in {part}, or is not a Guardapp backup") from None


@contextmanager
def _refusing_rows(what: str) -> Iterator[None]:
    try:
        yield
    except (DataError, IntegrityError) as error:
        raise DamagedError(
            f"the database refused {what} ({type(error.__cause__).__name__})"
        ) from None


def _require_empty(applied: Migrations) -> None:
    if not applied <= known_migrations():
        raise RefusedError(
            "Nothing was restored: this database belongs to a later version of Guardapp."
        )
    for model in tables.models_after(applied).values():
        if model._meta.app_label not in _NOBODYS_WORK and model._base_manager.exists():
            raise RefusedError(
                "Nothing was restored: this installation is not empty. "
                "Restore into a new data folder and database."
            )


def _require_room(backup: zipfile.ZipFile, manifest: Manifest) -> None:
    sizes = {member.filename: member.file_size for member in backup.infolist()}
    needed = Counter[Path]()
    for name in manifest.files:
        needed[settings.DATA_FOLDER] += sizes.get(file_member(name), 0)
    if connection.vendor == "sqlite":
        for name in manifest.tables:  # One transaction writes it all to the log, and then again.
            needed[database_folder()] += 2 * sizes.get(table_member(name), 0)
    for folder, size in needed.items():
        require_room(folder, size, "what the backup holds, so nothing was restored")


@contextmanager
def _schema_after(migrations: Migrations) -> Iterator[None]:
    """An older backup is loaded into the tables of its day, then upgraded like any database."""
    call_command("migrate", verbosity=0)
    migrate_back_to(migrations)
    try:
        yield
    finally:
        call_command("migrate", verbosity=0)


def _unpack_files(backup: zipfile.ZipFile, manifest: Manifest, scratch: Path) -> dict[Path, Path]:
    unpacked = {}
    for number, name in enumerate(manifest.files):
        place = (settings.DATA_FOLDER / name).resolve()
        if settings.DATA_FOLDER not in place.parents or not is_kept(place):
            raise DamagedError(
                f"the backup names a file that has no place in the data folder, “{name}”"
            )
        unpacked[place] = scratch / str(number)
        unpacked[place].touch(mode=0o600)
        with (
            _reading(f"the file {name}"),
            backup.open(file_member(name)) as member,
            unpacked[place].open("wb") as copy,
        ):
            shutil.copyfileobj(member, copy)
    return unpacked


def _put_in_place(copy: Path, place: Path, undo: ExitStack) -> None:
    if place.exists():  # Even an empty installation has a secret key.
        undo.callback(place.replace(copy.with_suffix(".earlier")).replace, place)
    place.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    undo.callback(copy.replace(place).unlink)


def _load_tables(
    backup: zipfile.ZipFile, manifest: Manifest, models: Mapping[str, type[Model]]
) -> None:
    expected = {name: sorted(tables.columns_of(model)) for name, model in models.items()}
    if {name: sorted(table.columns) for name, table in manifest.tables.items()} != expected:
        raise DamagedError("the backup’s tables are not those of its version")
    with connection.cursor() as cursor:
        for name in (
            name for name, model in models.items() if model._meta.app_label in _NOBODYS_WORK
        ):
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(name)}")
    for name, model in models.items():
        table = manifest.tables[name]
        places = [table.columns.index(column) for column in tables.columns_of(model)]
        with (
            _reading(f"the table {name}"),
            _refusing_rows(f"a row of {name}"),
            backup.open(table_member(name)) as rows,
        ):
            tables.insert(
                model, ([row[place] for place in places] for row in map(json.loads, rows))
            )
        if model._base_manager.count() != table.rows:
            raise DamagedError(f"the table {name} should have {table.rows:,} rows")
        if table.last_id:
            tables.continue_ids_after(model, table.last_id)
