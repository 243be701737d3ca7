import gc
import os
import sys

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "guardapp.settings")
application = get_wsgi_application()


def load_views() -> None:
    """Now, and not while the first caller waits."""
    _ = get_resolver().url_patterns
    # A full collection over all that is loaded would pause every request for a tenth of a second.
    gc.freeze()
    # After each of its queries, a call waits this long for a thread that is busy with a page or a
    # chore. Python's own 5 ms would add up to a fifth of a second.
    sys.setswitchinterval(0.0005)
