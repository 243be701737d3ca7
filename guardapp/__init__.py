"""The Django project: people, storage, jobs and pages."""
