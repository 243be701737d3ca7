from django.db import migrations

from guardapp.immutable import immutable


class Migration(migrations.Migration):
    dependencies = [("rating", "0001_initial")]
    operations = [
        immutable("rating_rating", ["item_id", "rater_id", "rater_name", "answers", "created_at"]),
        immutable("rating_ruling", ["item_id", "by_id", "labels", "created_at"]),
    ]
