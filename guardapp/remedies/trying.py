"""The job that teaches a fact apart from the draft, and has it read the labelled cases."""

import numpy as np

from guardapp.archive.fact_keys import fact_as_text
from guardapp.archive.memory import positions_to_read
from guardapp.archive.model_job import read_cases
from guardapp.jobs.running import Run
from guardapp.remedies.models import TeachingTryout
from guardapp.review.labelled_cases import Labelled
from guardapp.teaching.labels import digest_of, labels_to_learn_from
from guardapp.teaching.learning import learn
from guardapp.teaching.lessons import subject_in_draft
from guardapp.teaching.models import Lesson
from guardapp.teaching.saving import held_out_of
from rulebase.memory import facts_behind_memory

MOST_CASES_READ = 2_000


def try_teaching(run: Run, lesson_id: int) -> None:
    """The answers are stored like any others, so a later replay does not read these cases again."""
    subject = subject_in_draft(Lesson.objects.get(pk=lesson_id))
    rulebook = subject.rulebook
    labels = labels_to_learn_from(subject)
    learned = learn(run, subject, labels)

    incidents = rulebook.incidents.order_by("-pk")[:MOST_CASES_READ]
    reported = list(incidents.values_list("case__position", flat=True))
    labelled = Labelled.of(rulebook, most=MOST_CASES_READ)
    positions = np.union1d(labelled.positions, np.array(reported, np.int64))
    if subject.name in facts_behind_memory(rulebook.draft.rules):
        positions = np.array(positions_to_read(rulebook.pk, positions.tolist()), np.int64)
    if unavailable := read_cases(run, rulebook.pk, [(subject.name, learned.fact)], positions):
        raise unavailable
    with run.writing(finished=True):
        TeachingTryout.objects.filter(job=run.job).update(
            fact=fact_as_text(learned.fact),
            labels_digest=digest_of(labels),
            held_out=held_out_of(learned),
        )
