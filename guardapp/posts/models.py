from django.db import models
from django.utils import timezone


class Receipt(models.Model):
    """A form that is being acted on, or has been. Whoever inserts the row does the work."""

    fingerprint = models.CharField(max_length=64, primary_key=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    answered_at = models.DateTimeField(null=True)
    encrypted_answer = models.BinaryField(null=True)


class HeldTyping(models.Model):
    """A form that could not be acted on until its author signed in, or opened its page again."""

    fingerprint = models.CharField(max_length=64, primary_key=True)  # of the browser and the form
    browser = models.CharField(max_length=64, db_index=True)
    user = models.BigIntegerField()
    rulebook = models.BigIntegerField(null=True)
    encrypted_typing = models.BinaryField()
    created_at = models.DateTimeField(default=timezone.now)


class TriedStep(models.Model):
    """A conversation on Try it, as it stood after one change."""

    fingerprint = models.CharField(max_length=64, primary_key=True)  # of the browser and the step
    user = models.BigIntegerField(db_index=True)
    rulebook = models.BigIntegerField()
    encrypted_conversation = models.BinaryField()
    created_at = models.DateTimeField(default=timezone.now)
