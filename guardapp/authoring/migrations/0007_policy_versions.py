import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("authoring", "0006_responders")]

    operations = [
        migrations.AddField(
            model_name="policyreading",
            name="replaces",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="authoring.policyreading",
            ),
        ),
    ]
