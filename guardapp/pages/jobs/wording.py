"""Background work, in a clinician's words."""

from guardapp.archive import work as archive
from guardapp.authoring.policies import READ_POLICY, READ_SAMPLE
from guardapp.jobs.heartbeats import unserved_queues
from guardapp.jobs.mail import SEND
from guardapp.jobs.models import Job
from guardapp.jobs.queues import QUEUES
from guardapp.rating.calibrating import MEASURE
from guardapp.remedies.actions import SEARCH, TRY_TEACHING
from guardapp.reporting.actions import READ_REPORTED
from guardapp.review import work as review
from guardapp.review.fix_actions import FIX
from guardapp.shadowing.work import TRY
from guardapp.teaching.work import SAVE, STUDY
from rulebase.english import listed

QUEUE_WORK = {"proofs": "proofs", "archive": "archive work", "models": "model readings"}
_TITLES = {
    SEND.handler: "Sending an email",
    FIX.handler: "Looking for fixes",
    SEARCH.handler: "Looking for a reported case’s fixes",
    TRY_TEACHING.handler: "Trying a fact’s teaching",
    MEASURE.handler: "Measuring a model fact",
    STUDY.handler: "Picking cases to teach a fact",
    SAVE.handler: "Saving a fact’s teaching to the draft",
    READ_POLICY.handler: "Reading a policy",
    READ_SAMPLE.handler: "Trying proposed checks on archived cases",
    review.PROVE.handler: "Proving",
    review.REPLAY.handler: "Replaying a revision",
    review.READ_THEN_REPLAY.handler: "Reading facts for a replay",
    review.TIDY.handler: "Tidying the archive",
    archive.IMPORT.handler: "Importing cases",
    archive.INDEX.handler: "Preparing the archive",
    archive.INDEX_TEXT.handler: "Making searches quicker",
    archive.ERASE.handler: "Erasing old text",
    archive.READ.handler: "Reading the archive",
    READ_REPORTED.handler: "Reading the reported cases",
    TRY.handler: "Trying a revision on live cases",
}


def title_of(job: Job) -> str:
    return _TITLES.get(job.handler, "Other work")


def worker_warning() -> str:
    unserved = unserved_queues()
    if len(unserved) == len(QUEUES):
        return "No worker is running, so proofs, imports and replays will wait."
    if unserved:
        return f"No worker is running for {listed(QUEUE_WORK[each] for each in unserved)}."
    return ""
