"""Writing a revision's evidence bundle. `rulebase.evidence` reads it, and describes its layout."""

import json
import zipfile
from typing import IO

from django.conf import settings
from django.db.models import F

from guardapp.archive.segments import EXPECTED, Extent
from guardapp.review.models import Review
from guardapp.review.reports import expectations
from rulebase.formats.documents import write_json


def write_bundle(review: Review, file: IO[bytes]) -> None:
    replay = review.replay
    assert replay.snapshot is not None
    extent = Extent.of(replay.snapshot)
    sides = {"before": review.against, "after": review.revision}
    signed = ("name", "role", "meaning", "signed_at", *review.hashes())
    manifest = {
        "format": 1,
        "revision": review.revision.number,
        "hashes": review.hashes(),
        "signatures": list(
            review.signatures.order_by("pk").values(*signed, username=F("signer__username"))
        ),
        "proof_seconds": settings.PROOF_SECONDS,
        "proof_budget_seconds": settings.PROOF_BUDGET_SECONDS,
        "segments": [[segment.start, segment.size, segment.digest] for segment in extent.segments],
        "withdrawn": extent.withdrawn,
        "sample": extent.sample,
        "report": replay.report,
    }
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bundle:
        bundle.writestr("manifest.json", json.dumps(manifest, indent=1, default=str))
        bundle.writestr("model_facts.json", write_json(review.proof.exact["model_facts"]))
        if "word_facts" in review.proof.exact:  # The first release had none.
            bundle.writestr("word_facts.json", write_json(review.proof.exact["word_facts"]))
        if "case_readings" in review.proof.exact:
            bundle.writestr("case_readings.json", write_json(review.proof.exact["case_readings"]))
        keys = {side: extent.column_keys(revision.rules) for side, revision in sides.items()}
        for side, revision in sides.items():
            bundle.writestr(f"{side}.json", revision.document)
        # A replay that an earlier release ran took no account of conversations.
        has_conversations = "conversations" in replay.report
        for segment in extent.segments:
            if has_conversations:
                previous = extent.previous[segment.start : segment.stop]
                bundle.writestr(f"{segment.start}/previous", previous.astype("<i8").tobytes())
            (loaded,) = extent.load(
                {EXPECTED, *keys["before"].values(), *keys["after"].values()}, [segment]
            )
            bundle.writestr(
                f"{segment.start}/expected", expectations(loaded, replay.labels).codes.tobytes()
            )
            for side, columns in keys.items():
                for name, key in columns.items():
                    bundle.writestr(f"{segment.start}/{side}/{name}", loaded.blob(key))
