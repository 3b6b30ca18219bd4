"""Django settings. With no environment variables set, this is the embedded mode (see docs/running.md)."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ

from kinesics_ml.errors import InputError
from kinesics_web.home import prepare_home, read_secret_key

env = environ.Env()
HOME = prepare_home()
SECRET_KEY = env.str("KINESICS_SECRET_KEY", "") or read_secret_key(HOME)
DEBUG = False

PUBLIC_URL = env.str("KINESICS_PUBLIC_URL", "").strip().rstrip("/").lower()
if PUBLIC_URL and not re.fullmatch(r"https?://[^/\s?#]+", PUBLIC_URL):
    raise InputError(
        f"KINESICS_PUBLIC_URL is “{PUBLIC_URL}”. Write it like https://gestures.example.org, with no path."
    )
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *map(str.strip, env.list("KINESICS_ALLOWED_HOSTS", default=[]))]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # Subdomains and the browsers' preload list are for the domain's owner to decide, and hard to take back.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
# Cookies ignore ports, so Django's default names would clash with any other site on localhost.
SESSION_COOKIE_NAME = "kinesics_session"
CSRF_COOKIE_NAME = "kinesics_csrf"

APPS = ["accounts", "projects", "jobs", "studies", "coding", "analysis"]
APPS += ["datasets", "annotation", "training", "live", "demo"]
INSTALLED_APPS = [
    "kinesics_web.shell",
    *(f"kinesics_web.{name}" for name in APPS),
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "kinesics_web.shell.middleware.ExplainErrors",
]
ROOT_URLCONF = "kinesics_web.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "kinesics_web.shell.templatetags.shell",
            ],
        },
    }
]
FORM_RENDERER = "kinesics_web.shell.forms.Renderer"

DATABASES: dict[str, dict[str, Any]]
if env.str("DATABASE_URL", ""):
    DATABASES = {"default": env.db("DATABASE_URL")}
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": HOME / "kinesics.sqlite3",
            # Concurrent writers need WAL, IMMEDIATE and the timeout. FULL: what we acknowledge survives a power cut.
            "OPTIONS": {
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
                "transaction_mode": "IMMEDIATE",
                "timeout": 20,
            },
        }
    }
# Connections can stay open only because shell.handler runs every request on a fixed set of threads.
DATABASES["default"] |= {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = env.str("REDIS_URL", "")
CHANNEL_LAYERS: dict[str, dict[str, Any]]
CELERY: dict[str, Any] = {
    "task_ignore_result": True,  # the job's row holds the result
    "task_publish_retry": False,  # the sweep sends again
    "worker_prefetch_multiplier": 1,
    "worker_enable_remote_control": False,
    "broker_connection_max_retries": None,
}
if REDIS_URL:
    # The core Redis layer times out when idle and drops messages at capacity; this one does neither.
    CHANNEL_LAYERS = {
        "default": {"BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer", "CONFIG": {"hosts": [REDIS_URL]}}
    }
    CELERY["broker_url"] = REDIS_URL
    CELERY["worker_disable_prefetch"] = True  # a busy worker leaves the next job to an idle one
else:
    CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer", "CONFIG": {"capacity": 1000}}}
    CELERY["broker_url"] = "localhost"  # with a scheme, it would overrule the transport
    CELERY["broker_transport"] = "kinesics_web.jobs.transport:Transport"
    CELERY["broker_transport_options"] = {
        "data_folder_in": str(HOME / "broker"),
        "data_folder_out": str(HOME / "broker"),
        "control_folder": str(HOME / "broker-control"),
        "polling_interval": 0.1,
    }
JOB_SILENCE_SECONDS = env.float("KINESICS_JOB_SILENCE", 30)  # a job this long without a heartbeat has lost its worker

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "accounts:sign_in"
LOGIN_REDIRECT_URL = "projects:list"

MEDIA_ROOT = HOME / "files"  # never served as a folder: every file goes through a view that checks access
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "kinesics_web.shell.disk.Disk"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if bucket := env.str("KINESICS_S3_BUCKET", ""):  # boto3 reads the address and the keys from its own AWS_* variables
    STORAGES["default"] = {"BACKEND": "kinesics_web.shell.s3.Bucket", "OPTIONS": {"bucket_name": bucket}}
FILE_UPLOAD_TEMP_DIR = HOME / "scratch"
FILE_UPLOAD_PERMISSIONS = 0o600
STATIC_URL = "/static/"
STATICFILES_DIRS = [Path(__file__).parent / "static"]
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 0  # names carry no hash, so browsers revalidate
WHITENOISE_AUTOREFRESH = env.bool("KINESICS_RELOAD_STATIC", False)

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:", "blob:"],
        "media-src": ["'self'", "blob:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "frame-ancestors": ["'none'"],
    }
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "kinesics_web.accounts.tokens.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "kinesics_web.shell.api.Pages",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "kinesics_web.shell.api.explain_error",
    "URL_FORMAT_OVERRIDE": None,  # leaves ?format= to our exports
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Kinesics API",
    "DESCRIPTION": "Send `Authorization: Bearer TOKEN`, with a token from your account page. Times are in seconds.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",  # pydantic describes some of our bodies, in this dialect
    "DEFAULT_GENERATOR_CLASS": "kinesics_web.shell.schema.OnceGenerated",
    "SCHEMA_PATH_PREFIX": "/api",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {
        "ParticipantStateEnum": "kinesics_web.studies.models.ParticipantState",
        "SheetItemKindEnum": ["event", "suggestion", "stretch", "order"],
        "StudyKindEnum": "kinesics_web.studies.models.StudyKind",
        "StudyStateEnum": "kinesics_web.studies.models.StudyState",
        "ParticipantDecisionEnum": "kinesics_web.studies.models.Decision",
        "ReferentActionEnum": [("starting", "Starting"), ("ending", "Ending")],
    },
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {
        "validatorUrl": None,
        "docExpansion": "none",
        "deepLinking": False,
    },  # those links sit inside buttons
}

USE_I18N = False
TIME_ZONE = "UTC"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},  # a 404's warning would log the secret in a link
}
