"""What the pages share: form handling, self-refreshing parts and number formats."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms, template
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.template.loader import render_to_string

from tagger.errors import TaggerError

register = template.Library()


def submitted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


@contextmanager
def errors_shown_on(form: forms.BaseForm) -> Iterator[None]:
    try:
        yield
    except TaggerError as error:
        form.add_error(None, str(error))


@contextmanager
def errors_as_messages(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except TaggerError as error:
        messages.error(request, str(error))


def render_live(
    request: HttpRequest, page: str, part: str, context: dict[str, Any]
) -> HttpResponse:
    """A page with a part that htmx polls. The part is sent again only when it has changed."""
    html = render_to_string(part, context)
    stamp = hashlib.sha256(html.encode()).hexdigest()[:16]
    context = context | {"live_html": html, "live_stamp": stamp}
    if "HX-Request" not in request.headers:
        return render(request, page, context)
    if request.GET.get("seen") == stamp:
        return HttpResponse(status=204)
    return render(request, "parts/live.html", context)


@register.filter
def points(share: float | None) -> str:
    """A score from 0 to 1, as people quote it: 0.8321 is 83.2."""
    return "–" if share is None else f"{100 * share:.1f}"
