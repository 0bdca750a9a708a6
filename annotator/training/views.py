from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh, trigger_client_event

from annotator.accounts.models import SignedInRequest
from annotator.pages import errors_as_messages
from annotator.projects.access import get_project
from annotator.training import operations


@require_POST
def train(request: SignedInRequest, slug: str) -> HttpResponse:
    with errors_as_messages(request):
        operations.start_training(request.user, get_project(request.user, slug))
        return _changed()
    return HttpResponseClientRefresh()


@require_POST
def cancel_training(request: SignedInRequest, slug: str) -> HttpResponse:
    operations.cancel_training(request.user, get_project(request.user, slug))
    return _changed()


@require_POST
def make_live(request: SignedInRequest, slug: str, version: int) -> HttpResponse:
    model = get_object_or_404(get_project(request.user, slug).trained_models, version=version)
    with errors_as_messages(request):
        operations.make_live(request.user, model)
        return _changed()
    return HttpResponseClientRefresh()


def _changed() -> HttpResponse:
    """Have the dashboard refresh now, and not at its next poll."""
    return trigger_client_event(HttpResponse(status=204), "changed")
