"""The job that trains several recipes on the gold, and scores them on the check set."""

from dataclasses import asdict

from django.conf import settings

from annotator.dictionaries.lexicons import lexicon_of
from annotator.jobs.models import in_every_language
from annotator.jobs.runs import Run
from annotator.labelling.queries import in_context
from annotator.projects.labels import Labels
from annotator.training.checking import load_check_set
from annotator.training.gold import training_in_context
from annotator.training.models import Comparison
from annotator.training.operations import TOO_FEW_TO_COMPARE, encoder_name
from tagger.errors import TaggerError
from tagger.learning.comparing import measure
from tagger.messages import Message, Plural
from tagger.models.recipes import recipe_named


def run_comparison(run: Run) -> Message:
    project, names = run.job.project, run.job.parameters["recipes"]
    labels = Labels(project)
    training, check = training_in_context(project, labels), load_check_set(project, labels)
    if not any(sentence.spans for sentence in check.gold):
        raise TaggerError(TOO_FEW_TO_COMPARE)
    test, lexicon = in_context(check.rows, labels), lexicon_of(project, labels)
    comparison = Comparison(job=run.job, trained_on=len(training), checked_on=len(test))

    def report(stage: str, share: float) -> None:
        run.progress(under_way, share)

    for number, name in enumerate(names, 1):
        under_way = f"{name} ({number}/{len(names)})"
        outcome = measure(
            recipe_named(name),
            training,
            test,
            report,
            language=project.language,
            encoder=encoder_name(project, name),
            vectors=settings.VECTORS or None,
            lexicon=lexicon,
        )
        failure = outcome.failure and in_every_language(outcome.failure)
        comparison.outcomes.append(asdict(outcome) | {"failure": failure})
        with run.publishing(number / len(names)):
            comparison.save()
    return Plural("Compared {count} recipe.", "Compared {count} recipes.", len(names))
