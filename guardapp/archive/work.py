"""The archive's kinds of job, and asking for those that only derive something."""

from datetime import timedelta

from guardapp.authoring.models import Rulebook
from guardapp.jobs.actions import Work, enqueue, latest
from guardapp.jobs.models import Job, JobState
from rulebase.rulebook import Rulebook as Rules

IMPORT = Work("guardapp.archive.importing.import_cases", "archive")
INDEX = Work("guardapp.archive.sealing.index", "archive")
INDEX_TEXT = Work("guardapp.archive.text_index.building.index_text", "archive")
ERASE = Work("guardapp.archive.erasure.erase_old_text", "archive")
READ = Work("guardapp.archive.reading.read_archive", "models")


def model_facts(rules: Rules) -> list[str]:
    return [name for name, fact in rules.facts.items() if fact.needs_model]


def request_index(rulebook: Rulebook) -> Job:
    """A page that keeps asking is shown a recent failure, and does not set off another."""
    recent = latest(INDEX, rulebook.pk, within=timedelta(minutes=1))
    if recent and recent.state == JobState.FAILED:
        return recent
    return enqueue(INDEX, rulebook.pk, rulebook_id=rulebook.pk)


def request_live_reading(rulebook: Rulebook) -> None:
    if model_facts(rulebook.live.rules):
        enqueue(READ, rulebook.pk, rulebook_id=rulebook.pk, fact="")
