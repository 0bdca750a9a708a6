"""A search and a bulk edit, as a page's address holds them."""

from django.http import QueryDict
from django.utils.http import urlencode
from django.utils.translation import gettext_lazy as _
from pydantic import ValidationError

from annotator.review.search import Search
from tagger.errors import TaggerError

STATES = {
    "gold": _("Gold"),
    "open": _("Not labelled"),
    "skipped": _("Skipped"),
    "shared": _("Waiting for more answers"),
    "disputed": _("In dispute"),
    "flagged": _("Flagged"),
}

_LISTS = ("between", "confused")


def read_search(query: QueryDict) -> Search:
    given = {n: query.getlist(n) if n in _LISTS else query.get(n) for n in Search.model_fields}
    try:
        return Search.model_validate({name: value for name, value in given.items() if value})
    except ValidationError as error:
        first = error.errors()[0]
        raise TaggerError("{name}: {error}", name=first["loc"][0], error=first["msg"]) from None


def as_query(search: Search) -> str:
    return urlencode(search.given(), doseq=True)
