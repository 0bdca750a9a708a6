"""What the pages share: form handling, self-refreshing parts and filters."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

from django import forms, template
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict, StreamingHttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.safestring import SafeString
from django.utils.timesince import timesince
from django.utils.translation import gettext
from django_htmx.http import trigger_client_event
from markdown_it import MarkdownIt

from tagger.errors import TaggerError
from tagger.text.spans import Span

register = template.Library()


def submitted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def number_in(query: QueryDict, name: str) -> int:
    """0 where there is none."""
    given = query.get(name, "")[:18]
    return int(given) if given.isdecimal() else 0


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


def attachment(name: str, content: Iterable[bytes]) -> StreamingHttpResponse:
    kinds = {"zip": "application/zip", "spacy": "application/octet-stream"}
    return StreamingHttpResponse(
        content,
        content_type=kinds.get(name.rpartition(".")[2], "text/plain; charset=utf-8"),
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )


def marked_pieces(
    text: str, spans: Iterable[Span], labels: Mapping[str, object]
) -> list[dict[str, Any]]:
    """The text in pieces, of which those that are spans have a label and a confidence."""
    pieces, position = list[dict[str, Any]](), 0
    for span in spans:
        about = {"label": labels.get(span.label), "confidence": span.confidence}
        pieces += [
            {"text": text[position : span.start]},
            {"text": text[span.start : span.end]} | about,
        ]
        position = span.end
    return [*pieces, {"text": text[position:]}]


def changed() -> HttpResponse:
    """Have the page's polled part refresh now."""
    return trigger_client_event(HttpResponse(status=204), "changed")


@register.filter
def markdown(text: str) -> SafeString:
    """HTML in it stays text, and an image is not fetched. Its headings rank below the page's."""
    parser = MarkdownIt("js-default").disable("image")
    tokens, levels = parser.parse(text), list[int]()
    for token in tokens:
        if token.type == "heading_open":
            level = int(token.tag[1])
            levels = [*(outer for outer in levels if outer < level), level]
        if token.type.startswith("heading"):
            token.tag = f"h{min(6, 2 + len(levels))}"
    return SafeString(parser.renderer.render(tokens, parser.options, {}))


@register.filter
def roughly(seconds: float) -> str:
    """An estimate, no more exact than it is."""
    if seconds < 50:
        return gettext("{count} s").format(count=max(5, 5 * round(seconds / 5)))
    if seconds < 5400:
        return gettext("{count} min").format(count=round(seconds / 60))
    return gettext("{count} h").format(count=f"{seconds / 3600:,.{int(seconds < 36_000)}f}")


@register.filter
def duration(seconds: float) -> str:
    return gettext("{count} s").format(count=f"{seconds:.1f}") if seconds < 60 else roughly(seconds)


@register.filter
def age(moment: datetime) -> str:
    """To the minute, so that a polled page does not change every second."""
    if timezone.now() - moment < timedelta(minutes=1):
        return gettext("just now")
    return gettext("{time} ago").format(time=timesince(moment, depth=1))


@register.filter
def points(share: float | None) -> str:
    """A score from 0 to 1, as people quote it: 0.8321 is 83.2."""
    return "–" if share is None else f"{100 * share:.1f}"


@register.filter
def at(mapping: Mapping[str, Any], key: str) -> Any:
    return mapping.get(key)
