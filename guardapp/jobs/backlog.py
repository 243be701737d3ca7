"""Work that has waited far longer than it should."""

from datetime import timedelta

from django.utils import timezone

from guardapp.jobs.models import Job, JobState

# Nothing should wait for a proof. On the other queues, a job waits for the whole of the one before.
_LONGEST_WAIT_MINUTES = {"proofs": 5, "archive": 30, "models": 30}


def long_waits() -> list[str]:
    """A sentence for each queue that has such work."""
    sentences = []
    for queue, minutes in _LONGEST_WAIT_MINUTES.items():
        long_ago = timezone.now() - timedelta(minutes=minutes)
        if Job.objects.filter(state=JobState.QUEUED, queue=queue, created_at__lt=long_ago).exists():
            sentences.append(f"work has waited over {minutes} minutes in the {queue} queue")
    return sentences
