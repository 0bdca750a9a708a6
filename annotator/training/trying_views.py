"""The pages that put a text to the live model."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from annotator.accounts.models import SignedInRequest
from annotator.labelling.queries import published_among
from annotator.pages import errors_shown_on, marked_pieces, number_in, submitted
from annotator.projects.access import get_project, require_role
from annotator.projects.labels import Labels
from annotator.projects.models import Project, Role
from annotator.training import asking, heat_maps
from annotator.training.forms import TryForm, WhyForm
from tagger.scoring.explanation import Explanation
from tagger.text.sentences import split_sentences
from tagger.text.spans import Span

_TOKENS_A_PAGE = 60


def try_it(request: SignedInRequest, slug: str) -> HttpResponse:
    project = get_project(request.user, slug)
    form, pieces = TryForm(submitted(request)), None
    if form.is_valid():
        with errors_shown_on(form):
            pieces = _tagged_pieces(request, project, form.cleaned_data["text"])
    context = {"project": project, "form": form, "pieces": pieces}
    return render(request, "training/try.html", context)


def _tagged_pieces(request: SignedInRequest, project: Project, text: str) -> list[dict[str, Any]]:
    """The text in pieces, of which those that are spans have a label and a confidence."""
    sentences = split_sentences(text, project.language or "en")
    found = asking.tag_texts(request.user, project, [sentence.text for sentence in sentences])
    pairs = zip(sentences, found, strict=True)
    spans = [Span(**span).moved(sentence.start) for sentence, own in pairs for span in own]
    return marked_pieces(text, spans, Labels(project).by_name)


def why(request: SignedInRequest, slug: str) -> HttpResponse:
    project, row = get_project(request.user, slug), None
    if pk := number_in(request.GET, "sentence"):
        require_role(request.user, project, Role.REVIEWER)
        row = get_object_or_404(published_among(project, [pk]))
    stored = row.text[: asking.MAX_EXPLAINED_CHARACTERS] if row else ""
    form = WhyForm(submitted(request) or {"text": stored})
    context = {"project": project, "form": form}
    if project.live_model and form.is_valid():
        text = form.cleaned_data["text"]
        with errors_shown_on(form):
            tokens = row.tokens if row and text == row.text else None
            explanation = asking.explain_text(request.user, project, text, tokens)
            context |= _drawn(explanation, request.POST.get("page"))
    return render(request, "training/why.html", context)


def _drawn(explanation: Explanation, number: str | None) -> dict[str, Any]:
    drawn: dict[str, Any] = {"transitions": heat_maps.transition_map(explanation)}
    if explanation.tokens:
        page = Paginator(explanation.tokens, _TOKENS_A_PAGE).get_page(number)
        rows = range(page.start_index() - 1, page.end_index())
        drawn |= {"page": page, "disagreements": heat_maps.disagreements(explanation, rows)}
        drawn |= heat_maps.sentence_maps(explanation, rows)
    return drawn
