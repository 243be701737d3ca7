"""Which migrations this version has, and which the database has had."""

from functools import cache

from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

Migrations = frozenset[tuple[str, str]]


@cache
def known_migrations() -> Migrations:
    return frozenset(MigrationLoader(None).graph.nodes)


def applied_migrations() -> Migrations:
    return frozenset(MigrationRecorder(connection).applied_migrations())


def is_migrated() -> bool:
    return known_migrations() <= applied_migrations()


def migrate_back_to(migrations: Migrations) -> None:
    for app in {app for app, _ in applied_migrations() - migrations}:
        last = max((name for each, name in migrations if each == app), default=None)
        MigrationExecutor(connection).migrate([(app, last)])
