"""`guardapp verify`."""

from argparse import Namespace
from pathlib import Path

from guardapp.cli.files import blaming
from rulebase.evidence import verify
from rulebase.formats.documents import write_json

_CLAIMS = {
    "revision": "Both rulebooks have the signed hashes",
    "proof": "Proving again gives the signed answers",
    "snapshot": "The snapshot has the signed hash",
    "replay": "Replaying again gives the signed figures",
    "signatures": "Every signature names these hashes",
}


def run(arguments: Namespace) -> int:
    with blaming(arguments.bundle):
        claims, manifest = verify(Path(arguments.bundle))
    if arguments.json:
        print(write_json({"verified": all(claims.values()), "claims": claims, "hashes": manifest["hashes"]}))
    else:
        for claim, holds in claims.items():
            print(f"{'ok    ' if holds else 'FAILED'} {_CLAIMS[claim]}")
        print("Compare these with the safety report or the audit log:")
        for name, value in manifest["hashes"].items():
            print(f"  {name:<14} {value}")
    return 0 if all(claims.values()) else 1
