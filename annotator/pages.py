"""What the pages share: form handling, self-refreshing parts and number formats."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

from django import forms, template
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.timesince import timesince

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
    query = request.GET.copy()
    query["seen"] = stamp
    context = context | {"live_html": html, "live_query": query.urlencode()}
    if "HX-Request" not in request.headers:
        return render(request, page, context)
    if request.GET.get("seen") == stamp:
        return HttpResponse(status=204)
    return render(request, "parts/live.html", context)


@register.filter
def roughly(seconds: float) -> str:
    """An estimate, no more exact than it is."""
    if seconds < 50:
        return f"{max(5, 5 * round(seconds / 5))} s"
    return f"{round(seconds / 60)} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


@register.filter
def age(moment: datetime) -> str:
    """To the minute, so that a polled page does not change every second."""
    recent = timezone.now() - moment < timedelta(minutes=1)
    return "just now" if recent else f"{timesince(moment, depth=1)} ago"


@register.filter
def points(share: float | None) -> str:
    """A score from 0 to 1, as people quote it: 0.8321 is 83.2."""
    return "–" if share is None else f"{100 * share:.1f}"
