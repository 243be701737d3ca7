"""With no environment this is a complete embedded installation.

`docs/operating.md` lists the variables.
"""

import os
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from guardapp.data_folder import SCRATCH, data_folder, secret_key
from guardapp.environment import Environment, unsafe_for_production, unusable_for_sign_on

_env = Environment(os.environ)
_PACKAGE = Path(__file__).resolve().parent
# A wheel carries templates and assets inside the package; a checkout has them beside it.
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

DATA_FOLDER = data_folder()
SECRET_KEY = _env.text("GUARDAPP_SECRET_KEY") or secret_key(DATA_FOLDER)
DEBUG = _env.switch("GUARDAPP_DEBUG")
PRODUCTION = _env.switch("GUARDAPP_PRODUCTION")

PUBLIC_URL = _env.address("GUARDAPP_URL", ("https", "http"), "http://127.0.0.1:8000").rstrip("/")
# By these a caller on this machine or a private network reaches the gateway without TLS. Compose's
# name is "web".
INTERNAL_HOSTS = ["127.0.0.1", "localhost", "[::1]", *_env.hosts("GUARDAPP_INTERNAL_HOSTS", "web")]
ALLOWED_HOSTS = [*INTERNAL_HOSTS, urlsplit(PUBLIC_URL).hostname or ""]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
CSRF_FAILURE_VIEW = "guardapp.pages.posts.middleware.csrf_failure"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https:")
if PRODUCTION:
    # The proxy in front ends TLS, and must be the only way in.
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    # The gateway has its own rule, in pages/gateway/middleware.py.
    SECURE_REDIRECT_EXEMPT = ["^health$", "^ready$", "^metrics$", "^beta/", "^api/(?!v1/docs$)"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_htmx",
    "guardapp.audit",
    "guardapp.accounts",
    "guardapp.sign_on",
    "guardapp.jobs",
    "guardapp.authoring",
    "guardapp.archive",
    "guardapp.incidents",
    "guardapp.rating",
    "guardapp.examples",
    "guardapp.teaching",
    "guardapp.trials",
    "guardapp.review",
    "guardapp.remedies",
    "guardapp.gateway",
    "guardapp.shadowing",
    "guardapp.notifying",
    "guardapp.watching",
    "guardapp.reporting",
    "guardapp.posts",
    "guardapp.pages",
]
MIDDLEWARE = [
    "guardapp.middleware.log_requests",
    "django.middleware.security.SecurityMiddleware",
    "guardapp.pages.gateway.middleware.fail_closed",
    "guardapp.middleware.limit_uploads",
    "guardapp.pages.gateway.middleware.straight_to_the_gateway",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "guardapp.pages.middleware.PageMiddleware",
    "guardapp.pages.posts.middleware.FormMiddleware",
    "guardapp.pages.hazards.middleware.warn_of_lost_controls",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "guardapp.pages.urls"
WSGI_APPLICATION = "guardapp.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "guardapp.pages.sign_on.context.provider_name",
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "guardapp.pages.filters",
                "guardapp.pages.posts.tags",
            ],
        },
    }
]
FORM_RENDERER = "guardapp.pages.forms.Renderer"
STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        **{
            kind: ["'self'"]
            for kind in ("script-src", "style-src", "img-src", "connect-src", "form-action")
        },
        **{kind: ["'none'"] for kind in ("default-src", "base-uri", "frame-ancestors")},
    }
}

DATABASES: dict[str, Any] = {
    "default": _env.database("DATABASE_URL")
    or {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_FOLDER / "guardapp.sqlite3"}
}
DATABASES["default"]["CONN_MAX_AGE"] = 300
if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["OPTIONS"] = {
        # A deferred transaction that later writes fails at once if another writer got in; an
        # immediate one waits.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        # Without a limit, the log would keep the disk space of its largest moment.
        "init_command": (
            "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON; PRAGMA journal_size_limit=8000000"
        ),
    }
else:
    DATABASES["default"]["ENGINE"] = "guardapp.postgresql"
    DATABASES["default"]["CONN_HEALTH_CHECKS"] = True
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 10)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = _env.address("REDIS_URL", ("redis", "rediss", "redis+socket"))
CELERY_BROKER_URL = REDIS_URL or f"sqla+sqlite:///{DATA_FOLDER / 'queue.sqlite3'}"
# Left alone, Celery would accept any certificate. Options in the address take the place of these.
CELERY_BROKER_USE_SSL = (
    {"ssl_cert_reqs": "required"} if urlsplit(REDIS_URL).scheme == "rediss" else False
)
# The SQLite transport passes options it does not know to SQLAlchemy, which refuses them.
CELERY_BROKER_TRANSPORT_OPTIONS = (
    # A page that starts a job does not wait for Redis to come back: the sweep will send the job.
    {"max_retries": 0, "socket_connect_timeout": 2, "socket_timeout": 5}
    if REDIS_URL
    else {"connect_args": {"timeout": 30}}
)
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
JOB_LEASE = timedelta(seconds=_env.number("GUARDAPP_LEASE_SECONDS", 60))
# Run with every sweep.
CHORES = [
    "guardapp.shadowing.chores.keep_trials_going",
    "guardapp.watching.chores.watch",
    "guardapp.archive.leftovers.delete_leftovers",
    "guardapp.archive.erasure.request_due_erasures",
    "guardapp.archive.text_index.building.request_due_text_indexes",
    "guardapp.review.work.request_due_tidying",
    "guardapp.gateway.litellm.archive_quiet_conversations",
    "guardapp.posts.forgetting.forget_old_posts",
    "guardapp.sign_on.attempts.forget_old_attempts",
    "guardapp.notifying.pruning.prune",
    "guardapp.remedies.outdated.prune_outdated_work",
    "guardapp.jobs.pruning.prune_jobs",
    "guardapp.jobs.sign_ins.prune_sign_ins",
]
# Run as often as the sweep, but apart from it, so that a slow chore delays none of them.
PUNCTUAL_CHORES = [
    "guardapp.notifying.chores.chase_overdue",
    "guardapp.notifying.following_up.follow_up_calls",
]
# Run every second, apart from both.
QUICK_CHORES = ["guardapp.notifying.chores.call_and_deliver"]
PROOF_SECONDS = _env.number("GUARDAPP_PROOF_SECONDS", 10)
PROOF_BUDGET_SECONDS = _env.number("GUARDAPP_PROOF_BUDGET_SECONDS", 600)
READER_URL = _env.address("GUARDAPP_READER_URL", ("http", "https"))
READER_SECONDS = _env.number("GUARDAPP_READER_SECONDS", 20)
METRICS_TOKEN = _env.token("GUARDAPP_METRICS_TOKEN")

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": 12},
    },
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign_in"
LOGIN_REDIRECT_URL = "home"
IDLE_SIGN_OUT = timedelta(minutes=_env.number("GUARDAPP_IDLE_MINUTES", 30))
# A hospital's staff share one address, so lockout goes by account. That is what axes.W006 warns
# about.
AXES_LOCKOUT_PARAMETERS = ["username"]
SILENCED_SYSTEM_CHECKS = ["axes.W006"]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"

# Single sign-on is on when there is an issuer.
OIDC_ISSUER = _env.text("GUARDAPP_OIDC_ISSUER")
OIDC_CLIENT_ID = _env.text("GUARDAPP_OIDC_CLIENT_ID")
OIDC_CLIENT_SECRET = _env.text("GUARDAPP_OIDC_CLIENT_SECRET")
OIDC_NAME = _env.text("GUARDAPP_OIDC_NAME")

EMAIL_HOST = _env.text("GUARDAPP_SMTP_HOST")
EMAIL_PORT = int(_env.number("GUARDAPP_SMTP_PORT", 587))
EMAIL_HOST_USER = _env.text("GUARDAPP_SMTP_USER")
EMAIL_HOST_PASSWORD = _env.text("GUARDAPP_SMTP_PASSWORD")
EMAIL_USE_TLS = _env.switch("GUARDAPP_SMTP_TLS", True)
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = _env.text("GUARDAPP_EMAIL_FROM", "guardapp@localhost")

UPLOAD_BYTES = 2 * 1024**3
FILE_UPLOAD_TEMP_DIR = DATA_FOLDER / SCRATCH
FILE_UPLOAD_HANDLERS = [
    "django.core.files.uploadhandler.MemoryFileUploadHandler",
    "guardapp.uploads.ScratchFileHandler",
]
IMPORT_ROWS = 10_000_000
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000

LANGUAGE_CODE = "en-gb"
TIME_ZONE = _env.time_zone("GUARDAPP_TIME_ZONE")
USE_TZ = True

_LOG_FORMAT = _env.choice(
    "GUARDAPP_LOG_FORMAT", ("json", "plain"), "json" if PRODUCTION else "plain"
)
_LOG_LEVEL = _env.choice(
    "GUARDAPP_LOG_LEVEL", ("info", "warning", "error"), "info" if PRODUCTION else "warning"
)
LOGGING: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "()": "guardapp.logs.WithoutMessages",
            "format": "%(asctime)s %(name)s: %(message)s",
        },
        "json": {"()": "guardapp.logs.JsonLines"},
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": _LOG_FORMAT}},
    "root": {"handlers": ["console"], "level": "ERROR" if _LOG_LEVEL == "error" else "WARNING"},
    "loggers": {
        # Only Guardapp's own log goes below warnings: what libraries say there has not been checked
        # for patient text.
        "guardapp": {"level": _LOG_LEVEL.upper()},
        "django": {"handlers": [], "level": "ERROR"},
        "axes": {"level": "ERROR"},  # It would log whatever was typed as a username.
        "waitress.queue": {"level": "ERROR"},
    },
}

_env.problems += unusable_for_sign_on(globals())
if PRODUCTION:
    _env.problems += unsafe_for_production(globals())
_env.refuse_problems()
