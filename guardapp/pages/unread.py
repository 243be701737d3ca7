"""Why a fact could not be read, in a clinician's words."""

from extraction.facts.evidence import WhyUnread

WHY_UNREAD = {
    WhyUnread.BUSY: "The model was too busy",
    WhyUnread.LATE: "The model did not read it in time",
    WhyUnread.UNAVAILABLE: "The model was not available",
    WhyUnread.TOO_LONG: "The text was longer than the model is set to take",
    WhyUnread.SLOW_SEARCH: "The search did not finish in time",
}
