import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("authoring", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="ApiKey",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("prefix", models.CharField(max_length=12)),
                ("hash", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("revoked_at", models.DateTimeField(null=True)),
                (
                    "rulebook",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="api_keys", to="authoring.rulebook"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Conversation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("call_id", models.CharField(max_length=200)),
                ("message", models.TextField()),
                ("replies", models.JSONField(default=list)),
                ("is_archived", models.BooleanField(default=False)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "revision",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="authoring.revision",
                    ),
                ),
                (
                    "rulebook",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="authoring.rulebook"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("rulebook", "call_id"), name="one_conversation_a_call")
                ],
            },
        ),
        migrations.CreateModel(
            name="LiveDecision",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("position", models.BigIntegerField()),
                ("request_key", models.CharField(db_index=True, max_length=32)),
                ("digest", models.CharField(max_length=32)),
                ("outcome", models.CharField(max_length=10)),
                ("urgent", models.BooleanField()),
                ("needs_clinician", models.BooleanField()),
                ("answer", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "resolution",
                    models.CharField(
                        blank=True,
                        choices=[("released", "Released"), ("replaced", "Replaced"), ("upheld", "Upheld")],
                        max_length=10,
                    ),
                ),
                ("replacement", models.TextField(blank=True)),
                ("resolved_at", models.DateTimeField(null=True)),
                (
                    "resolved_by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="authoring.revision",
                    ),
                ),
                (
                    "rulebook",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="decisions",
                        to="authoring.rulebook",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["rulebook", "created_at"], name="decisions_over_time"),
                    models.Index(
                        condition=models.Q(("needs_clinician", True)),
                        fields=["rulebook", "position"],
                        name="decisions_queued",
                    ),
                ],
            },
        ),
    ]
