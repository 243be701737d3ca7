from django.db import migrations

from guardapp.immutable import immutable


class Migration(migrations.Migration):
    dependencies = [("review", "0001_initial")]
    operations = [immutable("review_signature"), immutable("review_acceptance")]
