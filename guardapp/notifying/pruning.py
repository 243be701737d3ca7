"""Deleting the record of old deliveries."""

from datetime import timedelta

from django.db.models import Exists, OuterRef
from django.utils import timezone

from guardapp.jobs.pruning import delete_some
from guardapp.notifying.models import Delivery, DeliveryState, Notice, Webhook, open_mentions

KEPT_FOR = timedelta(days=30)


def prune() -> None:
    cutoff = timezone.now() - KEPT_FOR
    ended = Delivery.objects.exclude(state=DeliveryState.PENDING)
    delete_some(ended.filter(notice__created_at__lt=cutoff).exclude(tried_at__gte=cutoff))
    # An alert's key and a waiting reply's mention are what stop each from being told again.
    spent = Notice.objects.filter(created_at__lt=cutoff, key="", deliveries=None)
    delete_some(spent.exclude(Exists(open_mentions().filter(notice=OuterRef("pk")))))
    delete_some(Webhook.objects.filter(removed_at__lt=cutoff, deliveries=None))
