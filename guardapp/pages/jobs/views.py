from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django_htmx.http import HttpResponseClientRefresh

from guardapp.audit.actions import record
from guardapp.authoring.models import Rulebook
from guardapp.authoring.permissions import Permission
from guardapp.jobs import actions
from guardapp.jobs.models import Job, JobState
from guardapp.pages.access import Request, action, page


@page()
def progress(request: Request, rulebook: Rulebook, job_id: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=job_id, rulebook=rulebook.pk)
    if job.state == JobState.DONE:
        return HttpResponseClientRefresh()
    return render(request, "parts/job.html", {"job": job})


@action(Permission.RUN_JOBS)
def control(request: Request, rulebook: Rulebook, job_id: int) -> HttpResponse:
    job, retrying = get_object_or_404(Job, pk=job_id, rulebook=rulebook.pk), "retry" in request.POST
    (actions.retry if retrying else actions.cancel)(job=job)
    record(request.user, "job.retried" if retrying else "job.cancelled", rulebook.pk, job=job.pk)
    job.refresh_from_db()
    return render(request, "parts/job.html", {"job": job})
