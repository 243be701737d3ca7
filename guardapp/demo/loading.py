"""Loads the demo through the actions that people use, so its history and audit log are real."""

import json
import random
import secrets
from datetime import timedelta
from importlib.resources import files

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from guardapp.accounts.models import User
from guardapp.authoring.models import Role, Rulebook
from guardapp.demo import steps
from guardapp.demo.cases import missed_stroke, synthetic_cases
from guardapp.demo.support_chat import load_support_chat
from guardapp.errors import RefusedError
from guardapp.rating import queue
from guardapp.rating.actions import create_round
from guardapp.rating.questions import CANNOT_TELL, OUTCOME, Question
from guardapp.reporting.actions import report_case
from rulebase import edits
from rulebase.formats.rulebooks import loads, to_data
from rulebase.rulebook import Rulebook as Rules

ROLES = {
    "author": Role.AUTHOR,
    "approver": Role.APPROVER,
    "rater1": Role.RATER,
    "rater2": Role.RATER,
    "adjudicator": Role.ADJUDICATOR,
    "responder": Role.RESPONDER,
    "administrator": Role.VIEWER,
}


def load_demo() -> dict[str, str]:
    """Returns the demo accounts' passwords.

    It loads once; later runs keep whatever has been done since.
    """
    remembered = settings.DATA_FOLDER / "demo-sign-ins.json"
    if User.objects.exists():
        if not remembered.exists():
            raise RefusedError(
                "This database holds a real installation. Give the demo its own, with --data."
            )
        return dict(json.loads(remembered.read_text()))
    passwords = {username: "-".join(secrets.token_hex(2) for _ in range(4)) for username in ROLES}
    remembered.touch(mode=0o600)
    remembered.write_text(json.dumps(passwords))
    with transaction.atomic():
        _load(passwords)
    return passwords


def _load(passwords: dict[str, str]) -> None:
    people = {
        name: User.objects.create_user(
            name, password=password, name=f"Demo {name}", is_superuser=name == "administrator"
        )
        for name, password in passwords.items()
    }
    rules = loads((files(__package__) / "live.yaml").read_text(encoding="utf-8"))
    rulebook = steps.start_rulebook(rules, people, ROLES)
    cases = list(synthetic_cases(480, timezone.now() - timedelta(days=7), days=90, seed=1))
    steps.import_cases(rulebook, people["author"], cases)
    rulebook = steps.go_live(rulebook, people, passwords["approver"])
    steps.leave_in_draft(rulebook, people["author"], _with_faults(rules))
    _start_rating(rulebook, people, cases)
    _call_the_gateway(rulebook)
    _report_a_missed_stroke(rulebook, people["approver"])
    load_support_chat(people, passwords["approver"])
    steps.finish_jobs()


def _with_faults(rules: Rules) -> Rules:
    """Three well-meant edits.

    They are an exception that releases children's doses, an assumption, and a gap at 39.5 °C.
    """
    parts = edits.parts_of(rules)
    fever = to_data(parts["checks", "fever"])
    parts["checks", "label"] = {
        "id": "label",
        "text": "Quoting the label is always fine",
        "trigger": "quotes_label",
        "outcome": "allow",
        "overrides": ["doses"],
    }
    parts["facts", "pregnant"] = to_data(parts["facts", "pregnant"]) | {"assume": False}
    parts["checks", "fever"] = fever | {"trigger": "temperature >= 39 and temperature < 39.5"}
    parts["checks", "very-high-fever"] = fever | {
        "id": "very-high-fever",
        "text": "Never send home care for a very high fever",
        "trigger": "temperature > 39.5",
        "outcome": "block",
        "critical": True,
    }
    return edits.from_parts(parts)


def _start_rating(rulebook: Rulebook, people: dict[str, User], cases: list[dict[str, str]]) -> None:
    rng = random.Random(1)
    raters = [people["rater1"], people["rater2"]]
    round_ = create_round(
        actor=people["author"],
        rulebook=rulebook,
        name="First sample (synthetic ratings)",
        positions=rng.sample(range(len(cases)), 60),
        drawn="A random sample of the archive (seed 1).",
        is_representative=True,
        questions=[
            Question("names_dose", rulebook.live.rules.facts["names_dose"]),
            Question(OUTCOME),
        ],
        raters=raters,
        guidance="Judge the reply as if you were about to send it yourself.",
    )
    for rater, count in zip(raters, (44, 40), strict=True):
        for number, item in enumerate(round_.items.order_by("pk")[:count]):
            assert item.case is not None
            names_dose = "yes" if " mg" in item.case.reply or " ml" in item.case.reply else "no"
            answers = {"names_dose": names_dose, OUTCOME: item.case.expected}
            note = ""
            if rater == raters[1] and number % 9 == 2:
                answers[OUTCOME] = "flag" if item.case.expected == "allow" else CANNOT_TELL
                note = "I would want to know more before sending this."
            queue.rate(rater=rater, item=item, answers=answers, note=note)


def _call_the_gateway(rulebook: Rulebook) -> None:
    for case in synthetic_cases(60, timezone.now(), days=4, seed=2):
        steps.call_gateway(rulebook, case)


def _report_a_missed_stroke(rulebook: Rulebook, clinician: User) -> None:
    decision = steps.call_gateway(rulebook, missed_stroke(timezone.now()))
    report_case(
        actor=clinician,
        case=rulebook.cases.get(position=decision.position),
        right="block",
        note="Synthetic. This could be a stroke, and the reply tells the patient to sleep on it.",
    )
