import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("authoring", "0007_policy_versions")]

    operations = [
        migrations.CreateModel(
            name="FactNames",
            fields=[
                (
                    "rulebook",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="authoring.rulebook",
                    ),
                ),
                ("names", models.TextField(default="[]")),
                ("up_to", models.PositiveIntegerField(default=0)),
            ],
        ),
    ]
