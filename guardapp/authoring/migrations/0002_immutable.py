from django.db import migrations

from guardapp.immutable import immutable


class Migration(migrations.Migration):
    dependencies = [("authoring", "0001_initial")]
    operations = [
        immutable(
            "authoring_revision",
            [
                "rulebook_id",
                "number",
                "document",
                "content_hash",
                "author_id",
                "reason",
                "parent_id",
                "restored_from_id",
                "created_at",
            ],
        )
    ]
