from django.db import migrations


def store_uncompressed(apps, editor):
    """Unpacking PostgreSQL's compression would cost a replay more than deciding does."""
    if editor.connection.vendor == "postgresql":
        editor.execute("ALTER TABLE archive_blob ALTER COLUMN data SET STORAGE EXTERNAL")


class Migration(migrations.Migration):
    dependencies = [("archive", "0001_initial")]
    operations = [migrations.RunPython(store_uncompressed, migrations.RunPython.noop)]
