"""Django looks for an app's models here; each is defined beside its subject."""

from annotator.accounts.models import ApiToken, User
from annotator.exchange.models import Import, ImportReport, RejectedRecord, Upload
from annotator.jobs.models import Job, Worker
from annotator.labelling.models import Document, Flag, Mention, Reservation, Revision, Sentence
from annotator.projects.models import Label, LabelSet, Membership, Project
from annotator.training.models import Prediction, TrainedModel

__all__ = [
    "ApiToken",
    "Document",
    "Flag",
    "Import",
    "ImportReport",
    "Job",
    "Label",
    "LabelSet",
    "Membership",
    "Mention",
    "Prediction",
    "Project",
    "RejectedRecord",
    "Reservation",
    "Revision",
    "Sentence",
    "TrainedModel",
    "Upload",
    "User",
    "Worker",
]
