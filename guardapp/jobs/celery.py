import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "guardapp.settings")
app = Celery("guardapp", include=["guardapp.jobs.worker"])
app.config_from_object("django.conf:settings", namespace="CELERY")
RUN_JOB = "guardapp.run_job"
HELP_JOB = "guardapp.help_job"
