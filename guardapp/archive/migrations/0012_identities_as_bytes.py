from django.db import migrations


def collating(name):
    def collate(apps, editor):
        if editor.connection.vendor == "postgresql":
            editor.execute(
                f'ALTER TABLE archive_case ALTER COLUMN identity TYPE varchar(32) COLLATE "{name}"'
            )
            editor.execute("ANALYZE archive_case (identity)")  # Its statistics were dropped.

    return collate


class Migration(migrations.Migration):
    """An identity is a hash, and ordering it by a language's rules doubled its index's work.

    This builds that index again, and does not rewrite the table.
    """

    dependencies = [("archive", "0011_text_index")]
    operations = [migrations.RunPython(collating("C"), collating("default"))]
