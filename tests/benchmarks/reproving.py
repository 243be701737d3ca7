"""The draft's proof job after one check is edited, from its claim to its stored findings."""

import random
import statistics
import time

from rulebase.formats.rulebooks import from_data
from tests.benchmarks.measure import report
from tests.benchmarks.stored import clinic_on_postgresql
from tests.benchmarks.synthetic import essay_data, rulebook_data

EDITS = 7
SHAPES = {"numbers and choices": rulebook_data, "the essay's shape": essay_data}


def proved(clinic, data):
    """Seconds that the job took, and its proof."""
    from guardapp.jobs.running import run_job
    from guardapp.review.work import draft_proof

    clinic.draft(from_data(data))
    proof = draft_proof(clinic.rulebook)
    started = time.perf_counter()
    run_job(proof.job_id)
    seconds = time.perf_counter() - started
    proof.refresh_from_db()
    assert proof.hash
    return seconds, proof


def stored(proof):
    groups = proof.groups.values_list("kind", "status", "title", "new", "concern", "findings")
    return proof.hash, proof.summary, proof.cases, list(groups)


def time_edits(clinic, name, make):
    from guardapp.authoring.models import Rulebook
    from guardapp.review import proving
    from rulebase.proof.answers import Answers

    data, others = make(100, 200), make(100, 200, seed=2)["checks"]
    # A live revision with the same faults is the most work: each finding is compared with it.
    review = clinic.submit(from_data(data))
    Rulebook.objects.filter(pk=clinic.pk).update(live_revision=review.revision)
    proved(clinic, data | {"name": "Edited"})
    timed = []
    for place in random.Random(1).sample(range(200), EDITS):
        data["checks"][place]["trigger"] = others[place]["trigger"]
        seconds, proof = proved(clinic, data)
        timed.append(seconds)
    after_edits = stored(proof)

    proved(clinic, data | {"checks": []})
    proving.DRAFT_ANSWERS = Answers()
    whole, proof = proved(clinic, data)
    assert stored(proof) == after_edits
    findings = sum(proof.groups.values_list("size", flat=True))
    report(f"A draft's whole proof, 200 checks, {name}, {findings:,} findings", f"{whole:.2f} s")
    report(
        f"  after editing one check, same findings: median and slowest of {EDITS}",
        f"{statistics.median(timed):.2f} s, {max(timed):.2f} s",
        "under 1 s",
        max(timed) < 1,
    )


def main():
    with clinic_on_postgresql() as (clinic, _):
        for name, make in SHAPES.items():
            time_edits(clinic.another(), name, make)


if __name__ == "__main__":
    main()
