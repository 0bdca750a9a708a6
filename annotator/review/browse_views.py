"""Browsing and searching, and what can be done with the result."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.db.models import F, Q
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from pydantic import ValidationError

from annotator.accounts.models import SignedInRequest, User
from annotator.accounts.operations import user_named
from annotator.labelling.queries import published_sentences
from annotator.pages import errors_as_messages, marked_pieces, number_in, render_live
from annotator.projects.access import get_project
from annotator.projects.labels import Labels
from annotator.projects.models import Project, Role
from annotator.review import bulk, rulings
from annotator.review.assigning import assign
from annotator.review.forms import STATES, as_query, read_search
from annotator.review.history import versions_of
from annotator.review.phrases import phrases_of
from annotator.review.search import matching, page_of
from annotator.review.surveys import current_survey
from tagger.errors import TaggerError
from tagger.text.spans import Span

_A_PAGE = 50
_CHARACTERS_SHOWN = 600


def browse(request: SignedInRequest, slug: str) -> HttpResponse:
    project = get_project(request.user, slug, Role.REVIEWER)
    labels = Labels(project)
    context: dict[str, Any] = {"project": project, "labels": labels.ids, "states": STATES}
    try:
        search = read_search(request.GET)
        rows = matching(project, search, labels)
    except TaggerError as error:
        return render(request, "review/browse.html", context | {"problem": error})
    if "count" in request.GET:  # apart from the page, which then never waits for it
        return render(request, "review/count.html", {"count": rows.count()})
    after = number_in(request.GET, "after")
    found = page_of(rows.select_related("assignee").defer("tokens"), after, _A_PAGE + 1)
    context |= {
        "search": search,
        "query": as_query(search),
        "sentences": [
            (row, STATES.get(row.state), _shown(row.text, labels.unpack(row.gold or []), labels))
            for row in found[:_A_PAGE]
        ],
        "after": after,
        "next": found[-2].position if len(found) > _A_PAGE else None,
        "people": _people(project),
    }
    return render(request, "review/browse.html", context)


def _people(project: Project) -> list[str]:
    own = Q(pk__in=project.memberships.values("user")) | Q(is_superuser=True)
    return sorted(User.objects.filter(own, is_active=True).values_list("username", flat=True))


def _shown(
    text: str, spans: list[Span], labels: Labels, limit: int = _CHARACTERS_SHOWN
) -> list[dict[str, Any]]:
    kept = [span for span in spans if span.end <= limit]
    return marked_pieces(text[:limit] + "…" * (len(text) > limit), kept, labels.by_name)


@require_POST
def assign_found(request: SignedInRequest, slug: str) -> HttpResponse:
    project, name = get_project(request.user, slug, Role.MANAGER), request.POST.get("name")
    with errors_as_messages(request):
        count = assign(
            request.user, project, read_search(request.GET), user_named(name) if name else None
        )
        done = (
            _("Sentences assigned to {name}: {count}.") if name else _("Sentences freed: {count}.")
        )
        messages.success(request, done.format(name=name, count=f"{count:,}"))
    return redirect(f"{reverse('browse', args=[slug])}?{request.GET.urlencode()}")


def change(request: SignedInRequest, slug: str) -> HttpResponse:
    """The address holds the search and the edit. Getting it previews them; posting applies them."""
    project = get_project(request.user, slug, Role.REVIEWER)
    labels = Labels(project)
    context: dict[str, Any] = {"project": project, "labels": labels.ids}
    try:
        search = read_search(request.GET)
        usual = {
            "action": "relabel" if search.phrase or search.label else "label",
            "text": search.phrase or ("" if search.label else search.q),
            "old": search.label,
            "new": next((name for name in labels.ids if name != search.label), ""),
        }
        edit = bulk.Edit.model_validate(
            {name: request.GET.get(name, usual[name]) for name in usual}
        )
        context |= {
            "edit": edit,
            "query": as_query(search),
            "kept": QueryDict(as_query(search)).lists(),
        }
        if request.method == "POST":
            bulk.start_change(request.user, project, search, edit)
            return redirect("review", slug)
        # The full count comes apart from the page, which then never waits for it.
        limit = bulk.PREVIEWED if "HX-Request" in request.headers else _A_PAGE
        preview = bulk.preview_change(request.user, project, search, edit, limit)
        examples = [
            [_shown(e.text, own, labels) for own in (e.before, e.after)] for e in preview.examples
        ]
        context |= {
            "preview": preview,
            "examples": examples,
            "edit_query": urlencode(edit.model_dump()),
        }
    except TaggerError as error:
        context["problem"] = error
    except ValidationError:
        raise BadRequest from None
    return render(request, "review/change.html", context)


def entities(request: SignedInRequest, slug: str) -> HttpResponse:
    project = get_project(request.user, slug, Role.REVIEWER)
    (survey, stale), q, skip = (
        current_survey(project),
        request.GET.get("q", ""),
        number_in(request.GET, "skip"),
    )
    found = list(phrases_of(project, survey, q)[skip : skip + _A_PAGE + 1])
    context = {
        "project": project,
        "phrases": found[:_A_PAGE],
        "labels": Labels(project).by_name,
        "stale": stale,
        "q": q,
        "skip": skip,
        "next": skip + _A_PAGE if len(found) > _A_PAGE else None,
    }
    return render_live(request, "review/entities.html", "review/entity_list.html", context)


def sentence_history(request: SignedInRequest, slug: str, sentence_id: int) -> HttpResponse:
    project = get_project(request.user, slug)
    sentence = get_object_or_404(published_sentences(project), pk=sentence_id)
    if request.method == "POST":
        with errors_as_messages(request):
            rulings.restore(request.user, sentence, number_in(request.POST, "revision"))
            messages.success(request, _("That version is the gold now."))
        return redirect("sentence", slug, sentence_id)
    labels, text = Labels(project), sentence.text
    versions, comments = (
        versions_of(request.user, sentence),
        sentence.comments.select_related("author"),
    )
    # A reviewer's comment is about the gold, so the person that it is for may see that.
    own_comments = list(
        comments.filter(recipient=F("author") if project.viewer_reviews else request.user)
    )
    gold = sentence.gold if project.viewer_reviews or own_comments else None
    context = {
        "project": project,
        "sentence": sentence,
        "state": STATES.get(sentence.state, STATES["gold"])
        if project.viewer_reviews or gold is not None
        else "",
        "gold": _shown(text, labels.unpack(gold or []), labels, len(text)),
        "comments": own_comments,
        "versions": [
            (
                one,
                *(
                    _shown(text, own, labels, len(text))
                    for own in (one.spans or [], one.suggestions)
                ),
            )
            for one in versions
        ],
    }
    return render(request, "review/history.html", context)
