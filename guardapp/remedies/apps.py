from django.apps import AppConfig
from django.db.models.signals import post_save


class RemediesConfig(AppConfig):
    name = "guardapp.remedies"

    def ready(self) -> None:
        from guardapp.authoring.models import Draft
        from guardapp.remedies.outdated import stop_outdated_work

        post_save.connect(stop_outdated_work, sender=Draft)
