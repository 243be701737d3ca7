from django.db import models

from rulebase.formats.hashing import digest

NO_HASH = "0" * 64


class Entry(models.Model):
    """Holds ids and hashes, never patient text.

    It has no foreign keys, so that it outlives what it describes.
    """

    number = models.BigIntegerField(primary_key=True)
    at = models.DateTimeField()
    actor = models.CharField(max_length=150, blank=True)
    action = models.CharField(max_length=60)
    rulebook = models.BigIntegerField(null=True, db_index=True)
    details = models.JSONField()
    previous_hash = models.CharField(max_length=64)
    hash = models.CharField(max_length=64)

    class Meta:
        # A review's page looks for one rare action among a rulebook's entries.
        indexes = [models.Index(fields=["rulebook", "action"], name="entries_by_action")]

    def computed_hash(self) -> str:
        moment = [int(self.at.timestamp()), self.at.microsecond]
        content = [
            self.number,
            moment,
            self.actor,
            self.action,
            self.rulebook,
            self.details,
            self.previous_hash,
        ]
        return digest("audit/1", content)


class Head(models.Model):
    """The one row that names the latest entry.

    Writers queue on it, and it shows when the tail is cut off.
    """

    number = models.BigIntegerField(default=0)
    hash = models.CharField(max_length=64, default=NO_HASH)
