"""Django's settings. Environment variables choose between one person's set-up and a team's."""

from pathlib import Path
from urllib.parse import urlsplit

import environ
from django.conf import global_settings
from django.http.request import split_domain_port

from annotator.data_folder import open_data_folder, secret_key
from tagger.errors import TaggerError

env = environ.Env()

DATA_DIR = open_data_folder()
CACHE_DIR = Path(env.str("SPANLOOP_CACHE_DIR", "") or DATA_DIR / "cache")
BROKER_URL: str = env.str("SPANLOOP_BROKER_URL", "")
ENCODER: str = env.str("SPANLOOP_ENCODER", "")
VECTORS: str = env.str("SPANLOOP_VECTORS", "")
IDLE_SECONDS: int = env.int("SPANLOOP_IDLE_SECONDS", 900)

_bucket = urlsplit(env.str("SPANLOOP_STORAGE_URL", ""))
BUCKET = _bucket.netloc
if _bucket.geturl() and not (_bucket.scheme == "s3" and BUCKET):
    raise TaggerError("SPANLOOP_STORAGE_URL must be an address such as s3://bucket/folder.")
if BUCKET and len(env.str("SPANLOOP_SECRET_KEY", "")) < 50:
    raise TaggerError(
        "With a bucket, machines share a SPANLOOP_SECRET_KEY of 50 characters or more."
    )
STORAGES = global_settings.STORAGES | {
    "bucket": {
        "BACKEND": "storages.backends.s3.S3Storage",
        # Without a limit, each download would be held in memory.
        "OPTIONS": {
            "bucket_name": BUCKET,
            "location": _bucket.path.strip("/"),
            "max_memory_size": 2**22,
        },
    }
}

SECRET_KEY = env.str("SPANLOOP_SECRET_KEY", "") or secret_key(DATA_DIR)
OIDC_ISSUER: str = env.str("SPANLOOP_OIDC_ISSUER", "").rstrip("/")
OIDC_CLIENT_ID: str = env.str("SPANLOOP_OIDC_CLIENT_ID", "")
OIDC_CLIENT_SECRET: str = env.str("SPANLOOP_OIDC_CLIENT_SECRET", "")

_address = urlsplit(env.str("SPANLOOP_URL", ""))
if _address.geturl() and not (_address.scheme in ("http", "https") and _address.hostname):
    raise TaggerError("SPANLOOP_URL must be an address such as https://labels.example.org.")
LOCAL_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
ALLOWED_HOSTS = [*LOCAL_HOSTS, *env.list("SPANLOOP_ALLOWED_HOSTS", default=[])]
ALLOWED_HOSTS += [split_domain_port(_address.netloc)[0]] if _address.netloc else []

if env.str("SPANLOOP_DATABASE_URL", ""):
    _database = env.db_url("SPANLOOP_DATABASE_URL")
else:
    _database = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "spanloop.sqlite3"}
if _database["ENGINE"].endswith("sqlite3"):
    _database["ENGINE"] = "annotator.database.sqlite3"
    # A deferred transaction that comes to write fails at once if another has; this one queues.
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        # An import changes the same index pages again and again, so checkpoints are 64 MB apart.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; "
        "PRAGMA wal_autocheckpoint=16000; PRAGMA journal_size_limit=67108864",
    }
DATABASES = {"default": _database | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# A team's site is behind TLS unless its address says otherwise.
HTTPS = _address.scheme == "https" if _address.scheme else "sqlite" not in _database["ENGINE"]
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = HTTPS
SECURE_REDIRECT_EXEMPT = [""]  # `guard` redirects, since it can spare localhost
SECURE_HSTS_SECONDS = 365 * 24 * 3600 * HTTPS
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = HTTPS
CSRF_TRUSTED_ORIGINS = [f"{_address.scheme}://{_address.netloc}"] if _address.netloc else []

INSTALLED_APPS = [
    "annotator",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "ninja",
]
MIDDLEWARE = [
    "annotator.site.middleware.guard",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "annotator.accounts.middleware.SignInRequired",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "annotator.urls"

# The wheel carries frontend/ inside the package; a checkout has it alongside.
_package = Path(__file__).parent
_frontend = (_package if (_package / "frontend").is_dir() else _package.parent) / "frontend"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_frontend / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.i18n",
                "annotator.pages",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [_frontend / "static"]
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 0  # names carry no hash, so browsers must ask whether a file has changed

AUTH_USER_MODEL = "annotator.User"
AUTHENTICATION_BACKENDS = ["annotator.accounts.sessions.Backend"]
SESSION_ENGINE = "annotator.accounts.sessions"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"}
]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "projects"
LOGOUT_REDIRECT_URL = "login"
# Cookies are shared by all of localhost's ports, and other Django apps use the default name.
SESSION_COOKIE_NAME = "spanloop_session"

DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 2**20
DATA_UPLOAD_MAX_NUMBER_FILES = 500
DATA_UPLOAD_MAX_NUMBER_FIELDS = 2000  # a preview has three for each label
TIME_ZONE = "UTC"

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [_frontend / "locale"]
LANGUAGE_COOKIE_NAME = "spanloop_language"
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django.request": {"level": "ERROR"},
        "annotator": {"level": env.str("SPANLOOP_LOG_LEVEL", "WARNING").upper()},
        "huggingface_hub": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}
