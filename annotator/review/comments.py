"""A reviewer's comments, which go back to those who answered or flagged the sentence."""

from django.db import transaction
from django.db.models import QuerySet

from annotator.accounts.models import User
from annotator.labelling.models import Sentence
from annotator.projects.access import require_role
from annotator.projects.models import Project, Role
from annotator.review.models import Comment


@transaction.atomic
def set_comment(user: User, sentence: Sentence, text: str | None) -> None:
    """Replace the reviewer's comment on a sentence. None takes it away."""
    require_role(user, sentence.project, Role.REVIEWER)
    sentence.comments.filter(author=user).delete()
    if text := (text or "").strip():
        answered = sentence.revisions.filter(user__isnull=False, is_ruling=False)
        people = {
            pk for rows in (answered, sentence.flags) for pk in rows.values_list("user", flat=True)
        }
        Comment.objects.bulk_create(
            Comment(
                project=sentence.project,
                sentence=sentence,
                author=user,
                recipient_id=pk,
                text=text,
                read=pk == user.pk,
            )
            for pk in people | {user.pk}
        )


def unread_comments(user: User, project: Project) -> QuerySet[Comment]:
    comments = project.comments.filter(recipient=user, read=False)
    return comments.select_related("sentence", "author").order_by("-pk")


def mark_read(user: User, project: Project, comment_id: int) -> None:
    project.comments.filter(recipient=user, pk=comment_id).update(read=True)
