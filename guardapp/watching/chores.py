"""What the scheduler does for watching. A backlog is spread over many sweeps."""

import logging
import time

from guardapp.authoring.models import Rulebook
from guardapp.watching import alerts, tallying
from guardapp.watching.sampling import keep_sampling
from guardapp.watching.totals import add_to_total

_SECONDS_A_SWEEP = 1  # of its own work, which leaves out the time that it gives to live calls
logger = logging.getLogger(__name__)


def watch() -> None:
    deadline = time.thread_time() + _SECONDS_A_SWEEP
    for rulebook in Rulebook.objects.order_by("pk"):
        try:
            _watch_rates(rulebook, deadline)
            keep_sampling(rulebook)
            add_to_total(rulebook)
        except Exception:
            logger.exception("watching rulebook %s failed", rulebook.pk)


def _watch_rates(rulebook: Rulebook, deadline: float) -> None:
    """Each rulebook gets one batch however late it is, so that none waits on another's backlog."""
    alerts.end_outdated_alerts(rulebook)
    watch = tallying.current_watch(rulebook) or tallying.start_watch(rulebook)
    if watch is None:
        return
    has_news = False
    while tallied := tallying.tally_some(watch):
        has_news = True
        if tallied < tallying.DECISIONS_AT_A_TIME:
            break
        if time.thread_time() > deadline and tallying.untallied(watch).exists():
            return
    if has_news or alerts.days_to_weigh(watch).exists():
        alerts.review_alerts(watch)
    alerts.announce_alerts(watch)
