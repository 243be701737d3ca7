"""The jobs page: all the background work that someone may see, and the workers that do it."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Case, QuerySet, When
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from guardapp.accounts.models import User
from guardapp.audit.actions import record
from guardapp.authoring.models import Rulebook, visible_to
from guardapp.authoring.permissions import (
    Permission,
    denied,
    permissions_of,
    roles_of,
    where_permitted,
)
from guardapp.jobs import actions
from guardapp.jobs.heartbeats import live_workers
from guardapp.jobs.models import ACTIVE, Job, JobState
from guardapp.pages.access import Request
from guardapp.pages.jobs.wording import QUEUE_WORK, title_of

_JOBS_A_PAGE = 50


def _jobs_of(user: User) -> QuerySet[Job]:
    if user.is_administrator:
        return Job.objects.all()
    return Job.objects.filter(rulebook__in=visible_to(user).values("pk"))


def _may_control(user: User, rulebook: Rulebook | None) -> bool:
    return user.is_administrator or (
        rulebook is not None and Permission.RUN_JOBS in permissions_of(user, rulebook)
    )


def jobs(request: Request) -> HttpResponse:
    user = request.user
    only_failed = "failed" in request.GET
    listed = _jobs_of(user).filter(state=JobState.FAILED) if only_failed else _jobs_of(user)
    listed = listed.order_by(Case(When(state__in=ACTIVE, then=0), default=1), "-pk")
    shown = Paginator(listed, _JOBS_A_PAGE).get_page(request.GET.get("page"))
    rulebooks = Rulebook.objects.in_bulk({job.rulebook for job in shown if job.rulebook})
    may_control = where_permitted(user, roles_of(user, rulebooks.values()), Permission.RUN_JOBS)
    may = dict.fromkeys([None, *rulebooks], user.is_administrator)
    may |= {each.pk: True for each in may_control}
    context = {
        "page": shown,
        "rows": [
            (job, title_of(job), rulebooks.get(job.rulebook), may.get(job.rulebook))
            for job in shown
        ],
        "is_busy": any(job.is_active for job in shown),
        "only_failed": only_failed,
        "workers": [
            (each, [QUEUE_WORK.get(queue, queue) for queue in each.queues])
            for each in live_workers()
        ],
    }
    return render(request, "jobs/list.html", context)


@require_POST
def change(request: Request, job_id: int) -> HttpResponse:
    job = get_object_or_404(_jobs_of(request.user), pk=job_id)
    retrying = "retry" in request.POST
    if not _may_control(request.user, Rulebook.objects.filter(pk=job.rulebook or 0).first()):
        raise denied(Permission.RUN_JOBS)
    control_job(request.user, job, retrying)
    messages.success(request, f"{title_of(job)}: {'started again' if retrying else 'cancelled'}.")
    return redirect("jobs")


def control_job(actor: User, job: Job, retrying: bool) -> None:
    (actions.retry if retrying else actions.cancel)(job=job)
    record(actor, "job.retried" if retrying else "job.cancelled", job.rulebook, job=job.pk)
