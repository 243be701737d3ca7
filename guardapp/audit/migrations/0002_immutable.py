from django.db import migrations

from guardapp.immutable import immutable


class Migration(migrations.Migration):
    dependencies = [("audit", "0001_initial")]
    operations = [immutable("audit_entry")]
