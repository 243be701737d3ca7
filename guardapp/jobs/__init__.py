"""Background work. The job table is the truth; Celery only carries ids."""
