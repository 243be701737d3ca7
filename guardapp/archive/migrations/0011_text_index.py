import django.db.models.deletion
from django.db import migrations, models


def make_room_for_entries(apps, editor):
    """On SQLite, each part of the index makes its own table."""
    if editor.connection.vendor != "postgresql":
        return
    editor.execute(
        "CREATE TABLE archive_terms (part bigint NOT NULL, block integer NOT NULL, "
        "terms integer[] NOT NULL)"
    )
    # Hashes do not compress.
    editor.execute("ALTER TABLE archive_terms ALTER COLUMN terms SET STORAGE EXTERNAL")
    # The list, in kilobytes, holds a whole stretch, which is then merged with no lock held.
    editor.execute(
        "CREATE INDEX archive_terms_gin ON archive_terms USING gin (terms) "
        "WITH (gin_pending_list_limit = 65536)"
    )


def drop_entries(apps, editor):
    tables = ["archive_terms"]
    if editor.connection.vendor != "postgresql":
        with editor.connection.cursor() as cursor:
            cursor.execute(
                "SELECT name FROM sqlite_master "
                "WHERE name GLOB 'archive_terms_*' AND sql GLOB 'CREATE VIRTUAL TABLE *'"
            )
            tables = [name for (name,) in cursor.fetchall()]
    for table in tables:
        editor.execute(f"DROP TABLE {table}")


class Migration(migrations.Migration):
    dependencies = [
        ("archive", "0010_link_stored_turns"),
        ("authoring", "0008_fact_names"),
    ]

    operations = [
        migrations.CreateModel(
            name="IndexPart",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.BigIntegerField()),
                ("stop", models.BigIntegerField()),
                (
                    "rulebook",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="authoring.rulebook",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SieveRow",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.IntegerField()),
                ("cases", models.BinaryField()),
                (
                    "part",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="archive.indexpart",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="indexpart",
            constraint=models.UniqueConstraint(
                fields=("rulebook", "start"), name="one_index_part_a_start"
            ),
        ),
        migrations.AddConstraint(
            model_name="sieverow",
            constraint=models.UniqueConstraint(
                fields=("part", "number"), name="one_sieve_row_a_number"
            ),
        ),
        migrations.RunPython(make_room_for_entries, drop_entries),
    ]
