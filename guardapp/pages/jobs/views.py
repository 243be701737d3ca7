from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django_htmx.http import HttpResponseClientRefresh

from guardapp.authoring.models import Rulebook
from guardapp.authoring.permissions import Permission
from guardapp.jobs.models import Job, JobState
from guardapp.pages.access import Request, action, page
from guardapp.pages.jobs.listing import control_job


@page()
def progress(request: Request, rulebook: Rulebook, job_id: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=job_id, rulebook=rulebook.pk)
    if job.state == JobState.DONE:
        return HttpResponseClientRefresh()
    return render(request, "parts/job.html", {"job": job})


@action(Permission.RUN_JOBS)
def control(request: Request, rulebook: Rulebook, job_id: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=job_id, rulebook=rulebook.pk)
    control_job(request.user, job, retrying="retry" in request.POST)
    job.refresh_from_db()
    return render(request, "parts/job.html", {"job": job})
