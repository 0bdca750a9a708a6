"""Asking a worker what the live model makes of a text, and waiting for the answer."""

from collections.abc import Sequence
from threading import BoundedSemaphore
from typing import Any

from celery.exceptions import TimeoutError as CeleryTimeout

from annotator.accounts.models import User
from annotator.errors import Conflict, Unavailable
from annotator.jobs.celery import app
from annotator.jobs.operations import unserved_queues
from annotator.projects.access import require_role
from annotator.projects.models import Project, Role
from annotator.training.operations import NO_MODEL
from tagger.errors import TaggerError
from tagger.scoring.explanation import Explanation
from tagger.text.spans import Range

MAX_TAG_CHARACTERS = 200_000
MAX_EXPLAINED_CHARACTERS = 5000

_WITHIN_SECONDS = 120
# Each waiting request holds one of the server's threads, and saves need the rest.
_slots = BoundedSemaphore(5)


def tag_texts(user: User, project: Project, texts: Sequence[str]) -> list[list[dict[str, Any]]]:
    """The live model's spans for each text."""
    _check(user, project, sum(map(len, texts)), MAX_TAG_CHARACTERS)
    spans: list[list[dict[str, Any]]] = _ask("tag", project.pk, texts)
    return spans


def explain_text(
    user: User, project: Project, text: str, tokens: Sequence[Range] | None = None
) -> Explanation:
    _check(user, project, len(text), MAX_EXPLAINED_CHARACTERS)
    return Explanation(**_ask("explain", project.live_model_id, text, tokens))


def _check(user: User, project: Project, characters: int, limit: int) -> None:
    require_role(user, project, Role.ANNOTATOR)
    if characters > limit:
        raise TaggerError(
            "One request can hold {limit} characters. Send fewer.", limit=f"{limit:,}"
        )
    if project.live_model_id is None:
        raise Conflict(NO_MODEL)


def _ask(task: str, *arguments: object) -> Any:
    if "tag" in unserved_queues():
        raise Unavailable("No worker is running. Start one with `spanloop worker`.")
    if not _slots.acquire(blocking=False):
        raise Unavailable("Too many tagging requests are waiting. Send fewer at a time.")
    try:
        result = app.send_task(task, arguments, queue="tag", expires=_WITHIN_SECONDS)
        answer = result.get(_WITHIN_SECONDS, interval=0.01)
        result.forget()
    except CeleryTimeout:
        raise Unavailable("No worker answered in time. Try again with fewer texts.") from None
    except Exception as error:  # the broker's failure, or the worker's own
        raise Unavailable("Tagging failed: {error}", error=error) from error
    finally:
        _slots.release()
    return answer
