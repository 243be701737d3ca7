"""What the Overview and the Watching page both say."""

from datetime import timedelta
from typing import Any

from guardapp.pages.access import Request
from guardapp.rating.standing import RATINGS_NEEDED
from guardapp.watching.misses import is_blind_to_misses, live_misses
from guardapp.watching.models import open_alerts
from guardapp.watching.sampling import plan_of, raters_of
from guardapp.watching.tallying import lags_of, prediction_of

_LAG_WORTH_SAYING = timedelta(minutes=10)


def watching_summary(request: Request) -> dict[str, Any]:
    rulebook = request.rulebook
    prediction = prediction_of(rulebook.live)
    alerts = list(open_alerts(rulebook))
    plan = plan_of(rulebook)
    is_blind = is_blind_to_misses(request.user, rulebook)
    is_behind = prediction is not None and lags_of([rulebook])[rulebook] > _LAG_WORTH_SAYING
    return {
        "prediction": prediction,
        "is_behind": is_behind,
        "new_alerts": [alert for alert in alerts if not alert.acknowledged_at],
        "acknowledged_alerts": [alert for alert in alerts if alert.acknowledged_at],
        "plan": plan,
        "lacks_raters": plan and plan.is_running and raters_of(plan).count() < RATINGS_NEEDED,
        "is_blind_to_misses": is_blind,
        "misses": None if is_blind else live_misses(rulebook.live),
    }
