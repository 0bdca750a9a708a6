"""The HTTP API: its routers, who may call it, and how refusals are answered."""

import logging
from functools import partial

from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext
from ninja import NinjaAPI
from ninja.errors import ValidationError

from annotator.accounts.api import Session, Token
from annotator.dictionaries.api import router as dictionaries
from annotator.errors import Conflict, Gone, Unavailable
from annotator.exchange.api import router as exchange
from annotator.labelling.api import router as labelling
from annotator.projects.api import router as projects
from annotator.projects.members_api import router as members
from annotator.review.api import router as review
from annotator.site.health import router as site
from annotator.training.api import router as training
from tagger.errors import TaggerError, printable

api = NinjaAPI(
    title="Spanloop",
    description="Get a token with `spanloop token NAME`. Offsets count Unicode code points.",
    auth=[Token(), Session()],
)
for router in (projects, labelling, training, dictionaries, exchange, review, members, site):
    api.add_router("", router)


def _refuse(status: int, request: HttpRequest, error: object) -> HttpResponse:
    return api.create_response(request, {"detail": str(error)}, status=status)


for kind, status in (
    (PermissionDenied, 403),
    (Conflict, 409),
    (Gone, 410),
    (RequestDataTooBig, 413),
    (TaggerError, 422),
    (Unavailable, 503),
):
    api.add_exception_handler(kind, partial(_refuse, status))


def _ask_to_retry(request: HttpRequest, error: object) -> HttpResponse:
    logging.getLogger(__name__).error("%s failed: %s", printable(request.path), error)
    return _refuse(503, request, gettext("The database or the disk is unavailable. Try again."))


for outage in (InterfaceError, OperationalError, OSError):
    api.add_exception_handler(outage, _ask_to_retry)


@api.exception_handler(ValidationError)
def _refuse_malformed(request: HttpRequest, error: ValidationError) -> HttpResponse:
    """One sentence, like every other refusal."""
    first = error.errors[0]
    field = ".".join(str(part) for part in first["loc"] if part not in ("body", "query", "path"))
    return _refuse(422, request, f"{field or 'The body'}: {first['msg']}.")
