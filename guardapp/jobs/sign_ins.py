"""Deleting what signing in leaves behind. The audit log keeps who signed in, and when."""

from datetime import timedelta

from axes.models import AccessAttempt, AccessLog
from django.contrib.sessions.models import Session
from django.utils import timezone

from guardapp.jobs.pruning import delete_some

_ADDRESSES_KEPT_FOR = timedelta(days=90)


def prune_sign_ins() -> None:
    now = timezone.now()
    delete_some(Session.objects.filter(expire_date__lt=now))
    for log in (AccessLog, AccessAttempt):
        delete_some(log.objects.filter(attempt_time__lt=now - _ADDRESSES_KEPT_FOR))
