"""`guardapp verify`."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from guardapp.cli.opening import blaming
from rulebase.evidence import verify
from rulebase.formats.documents import write_json

_CLAIMS = {
    "revision": "Both rulebooks have the signed hashes",
    "proof": "Proving again gives the signed answers",
    "snapshot": "The snapshot has the signed hash",
    "replay": "Replaying again gives the signed figures",
    "signatures": "Every signature names these hashes",
}


def _signer(signature: dict[str, Any]) -> str:
    """The first release's bundles give no username.

    Quoting keeps a name from passing for a line of the result.
    """
    name = repr(signature.get("name", ""))
    return f"{name}, username {signature['username']!r}" if "username" in signature else name


def run(arguments: Namespace) -> int:
    with blaming(arguments.bundle):
        claims, manifest = verify(Path(arguments.bundle))
    if arguments.json:
        print(
            write_json(
                {"verified": all(claims.values()), "claims": claims, "hashes": manifest["hashes"]}
            )
        )
    else:
        for claim, holds in claims.items():
            print(f"{'ok    ' if holds else 'FAILED'} {_CLAIMS[claim]}")
        print("Compare these with the safety report or the audit log:")
        for name, value in manifest["hashes"].items():
            print(f"  {name:<14} {value}")
        for signature in manifest["signatures"]:
            print(f"  {'signed by':<14} {_signer(signature)}")
    return 0 if all(claims.values()) else 1
