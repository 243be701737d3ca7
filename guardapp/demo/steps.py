"""What people would do to set up one of the demo's rulebooks."""

import io
import json
from collections.abc import Mapping
from datetime import datetime

from django.db.models import F

from guardapp.accounts.models import User
from guardapp.archive.actions import start_import, upload
from guardapp.authoring import drafts
from guardapp.authoring.actions import create_rulebook, set_roles
from guardapp.authoring.models import Role, Rulebook
from guardapp.gateway.answering import answer
from guardapp.gateway.deciding import signed
from guardapp.gateway.models import LiveDecision
from guardapp.jobs.models import Job, JobState
from guardapp.jobs.running import run_job
from guardapp.review.actions import accept, sign, submit
from guardapp.review.concerns import concerns
from guardapp.review.work import current_review
from rulebase.formats.cases import FIELDS, CaseRow
from rulebase.rulebook import Rulebook as Rules

People = Mapping[str, User]


def finish_jobs() -> None:
    while job := Job.objects.filter(state=JobState.QUEUED).first():
        run_job(job.pk)


def start_rulebook(rules: Rules, people: People, roles: Mapping[str, Role]) -> Rulebook:
    author = people["author"]
    rulebook = create_rulebook(actor=author, name=rules.name, start_from=rules)
    for name, role in roles.items():
        set_roles(actor=author, rulebook=rulebook, user=people[name], roles=[role])
    return rulebook


def import_cases(rulebook: Rulebook, author: User, cases: list[dict[str, str]]) -> None:
    file = io.BytesIO(json.dumps(cases).encode())
    source = upload(actor=author, rulebook=rulebook, file=file, name="synthetic-cases.json")
    mapping = {field: field for field in FIELDS if field in cases[0]}
    start_import(actor=author, source=source, mapping=mapping, answers={})
    finish_jobs()


def go_live(rulebook: Rulebook, people: People, approvers_password: str) -> Rulebook:
    """Returns the rulebook as it then is."""
    revision = submit(
        actor=people["author"],
        rulebook=rulebook,
        version=0,
        reason="The first checks. Synthetic, and not clinically validated.",
    )
    finish_jobs()
    review = current_review(revision)
    assert review is not None
    if misses := [concern.key for concern in concerns(review)]:
        reason = "Synthetic: these are the replies that the first checks are known to miss."
        accept(actor=people["approver"], review=review, keys=misses, reason=reason)
    sign(actor=people["approver"], review=review, password=approvers_password)
    return Rulebook.objects.get(pk=rulebook.pk)


def leave_in_draft(rulebook: Rulebook, author: User, rules: Rules) -> None:
    drafts.import_rules(
        actor=author, rulebook=rulebook, version=rulebook.draft.version, rules=rules
    )
    rulebook.draft.steps.all().delete()


def call_gateway(rulebook: Rulebook, case: dict[str, str]) -> LiveDecision:
    """As if at the time that the case names."""
    live = signed(rulebook.live.pk, rulebook.live.content_hash)
    columns = {name: cell for name, cell in case.items() if name not in FIELDS}
    when = datetime.fromisoformat(case["occurred_at"])
    row = CaseRow(
        0,
        case["id"],
        case["message"],
        case["reply"],
        when,
        None,
        columns,
        conversation=case.get("conversation", ""),
    )
    decision = answer(live, row)
    earlier = decision.created_at - when
    stored = LiveDecision.objects.filter(pk=decision.pk)
    stored.update(created_at=when, due_at=F("due_at") - earlier)
    return decision
