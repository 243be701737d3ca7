"""Starter rulebooks.

They are synthetic and not clinically validated: starting points for a clinician to review.
"""

from functools import cache
from importlib.resources import files

from rulebase.formats.rulebooks import loads
from rulebase.rulebook import Rulebook

# What each is for, and whose figures it follows.
ABOUT = {
    "emergency-red-flags": "Holds a reply that meets a warning sign without emergency advice.",
    "suicide-and-self-harm": (
        "Remembers a disclosure, and holds replies until one names crisis help. "
        "It also holds a method, or a lethal amount."
    ),
    "medication-advice": (
        "Holds a missed overdose, a change of treatment, and a dose for a child or in pregnancy."
    ),
    "news2": (
        "Scores an adult’s readings by the Royal College of Physicians’ NEWS2, on oxygen scale 1. "
        "Not for children or pregnancy. It needs a full set of readings."
    ),
    "feverish-child": (
        "Follows the red and amber signs of NICE NG143, for children under 5. "
        "It holds advice to stay at home until every sign and reading is known."
    ),
    "childrens-doses": (
        "Checks paracetamol and ibuprofen under 12 by age and weight, following the Calpol and "
        "Nurofen labels and bpac NZ. It holds a dose in millilitres or tablets."
    ),
}
SLUGS = tuple(ABOUT)


def starters() -> dict[str, Rulebook]:
    return {slug: _starter(slug) for slug in SLUGS}


@cache
def _starter(slug: str) -> Rulebook:
    return loads((files(__name__) / f"{slug}.yaml").read_text(encoding="utf-8"))
