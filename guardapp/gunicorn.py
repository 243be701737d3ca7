"""For `gunicorn --config python:guardapp.gunicorn`.

WEB_CONCURRENCY sets the number of processes.
"""

import os
import socket
import sys

from django.core.exceptions import ImproperlyConfigured
from gunicorn.workers.gthread import ThreadWorker

from guardapp.accepting import let_another_process_accept
from guardapp.logs import log_what_python_would_print
from guardapp.web_threads import WebThreads

try:
    from guardapp.settings import LOGGING
except ImproperlyConfigured as refusal:
    sys.exit(str(refusal))

wsgi_app = "guardapp.wsgi:application"
worker_class = "guardapp.gunicorn.Worker"
workers = int(os.environ.get("WEB_CONCURRENCY") or 2)
timeout = 120
# Longer than a proxy keeps a connection, or it could send a request down one that is being closed.
keepalive = 75
limit_request_line = 8190  # The filters of a list of cases travel in its address.
control_socket_disable = True
# Gunicorn's access log would hold whole addresses, and its warnings quote malformed requests.
logconfig_dict = LOGGING | {
    "loggers": {
        **LOGGING["loggers"],
        "gunicorn.access": {"level": "CRITICAL", "handlers": [], "propagate": False},
        "gunicorn.error": {"level": "ERROR", "handlers": [], "propagate": True},
    }
}


class Worker(ThreadWorker):  # type: ignore[misc]
    def get_thread_pool(self) -> WebThreads:
        return WebThreads()

    def accept(self, listener: socket.socket) -> None:
        super().accept(listener)
        let_another_process_accept()


def post_worker_init(_: object) -> None:
    from guardapp.wsgi import load_views

    log_what_python_would_print()
    load_views()
