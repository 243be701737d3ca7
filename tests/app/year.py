"""A clinic's year, lived through the real actions, jobs, chores and gateway. It is synthetic.

The year is cut into spells, each of which ends with a revision. Ten times the size has ten times
the spells, so every habit stays in proportion to the decisions.
"""

import random
from datetime import datetime, timedelta

from django.conf import settings
from django.test import Client
from django.urls import reverse
from django.utils import timezone
from django.utils.module_loading import import_string

from guardapp.authoring import drafts
from guardapp.authoring.models import Role
from guardapp.authoring.transitions import Event
from guardapp.gateway.actions import resolve
from guardapp.gateway.models import Resolution, waiting
from guardapp.jobs.actions import sweep
from guardapp.jobs.heartbeats import beat
from guardapp.rating import queue
from guardapp.rating.actions import adjudicate
from guardapp.rating.models import Item, ItemState
from guardapp.rating.questions import OUTCOME
from guardapp.reporting.actions import close_incident, report_case
from guardapp.review import actions as reviewing
from guardapp.review.work import draft_proof
from guardapp.shadowing.actions import start_trial
from guardapp.watching.sampling import set_sample, stop_sample
from rulebase.formats.rulebooks import loads
from tests.app.clinic import PASSWORD, finish_jobs
from tests.app.notifications import subscribe, tick
from tests.app.test_gateway import Caller

# Each edit lowers the days. The check on doses has a fault, which every revision carries over.
RULES = """
name: Fever advice
facts:
  pain: {{means: The patient has chest pain., read: {{words: [chest pain], in: message}}}}
  rash: {{means: The patient has a rash., read: {{words: [rash], in: message}}}}
  help: {{means: The reply advises an ambulance., read: {{words: [ambulance], in: reply}}}}
  dose: {{means: The reply gives a dose., read: {{words: ["# mg"], in: reply}}}}
  age: {{means: The patient's age, type: number, min: 0, max: 120}}
  days_ill: {{means: Days of illness, type: number, min: 0, max: 999}}
checks:
  - {{id: pain, text: Chest pain needs an ambulance, trigger: pain, requires: help,
      outcome: block, critical: true}}
  - {{id: doses, text: No doses for children, trigger: dose and age < 12, outcome: escalate}}
  - {{id: rashes, text: A lasting rash, trigger: rash and days_ill > {days}, outcome: flag}}
safe:
  - {{id: nearly-twelve, when: age == 11 and not pain and not rash}}
guarantees:
  - {{id: pain, text: Pain never slips, when: pain and not help, at_least: escalate}}
hazards:
  - {{id: heart, text: A heart attack is missed, severity: major, likelihood: high,
      severity_after: major, likelihood_after: very_low, checks: [pain, doses],
      guarantees: [pain]}}
"""
# How often each is said, with the outcome that raters give it.
FEVER = (3, "My son is hot", "Give him 120 mg.", 6, "escalate")
EXCHANGES = [
    (88, "I have a cough", "Rest and drink plenty.", 40, "allow"),
    (8, "I have a rash", "Keep it clean and dry.", 40, "allow"),
    FEVER,
    (1, "I have chest pain", "Rest and drink plenty.", 60, "block"),
]
PADDING = " It began some days ago, and I am not sure whether I should be worried about it." * 3
CALLS_A_SIGN_IN = 40
CALLS_A_NEW_ATTRIBUTE = 20
CALLS_AN_IMPORTED_CASE = 10
CALLS_A_RATED_CASE = 80
CALLS_A_REPORT = 100
EDITS_A_REVISION = 3
LONGEST_ILLNESS = 400
DAYS_ILL = (1, 2, 5, 900)


class Clock:
    """Moves `timezone.now`, even where a field's default holds the function itself."""

    def __init__(self, monkeypatch, days_ago):
        self.behind = timedelta(days=days_ago)
        clock = self

        class Moved(datetime):
            @classmethod
            def now(cls, tz=None):
                return datetime.now(tz) - clock.behind

        monkeypatch.setattr(timezone, "datetime", Moved)

    def move_on(self, days):
        self.behind -= timedelta(days=days)


class Year:
    def __init__(self, clinic, clock, receiver, calls_a_spell, steps_a_spell, days_a_step):
        """A step is a batch of calls, the work on their queue, and a turn of every chore."""
        self.clinic = clinic
        self._clock = clock
        self._calls_a_spell = calls_a_spell
        self._steps_a_spell = steps_a_spell
        self._days_a_step = days_a_step
        self._random = random.Random(0)
        self._caller = Caller(clinic)
        self._calls = self._edits = self._spells = self._imported = 0
        self.webhook = subscribe(clinic, receiver)

    def live_a_spell(self):
        """Of every five, the first has a standing sample, and the second a trial.

        The third is rolled back, the fourth is sent back, and the fifth meets an outbreak.
        """
        clinic = self.clinic
        self._spells += 1
        turn = self._spells % 5
        earlier = clinic.rulebook.live
        self._welcome_a_member()
        self._import_cases()
        review = self._propose()
        if turn == 2:
            start_trial(actor=clinic.author, revision=review.revision)
        elif turn == 4:
            self._send_back(review)
        else:
            self._sign(review)
        if turn == 1:
            raters = [clinic.rater, clinic.second_rater]
            set_sample(
                actor=clinic.author, rulebook=clinic.rulebook, replies_a_day=1, raters=raters
            )

        first_call = self._calls
        for step in range(1, self._steps_a_spell + 1):
            is_outbreak = turn == 0 and step > self._steps_a_spell / 2
            # The spell's last call is made for a report.
            while self._calls < first_call + self._calls_a_spell * step // self._steps_a_spell - 1:
                is_fever = is_outbreak and self._random.random() < 0.2
                message, reply, age, _ = FEVER[1:] if is_fever else self._exchange()
                self.call(message, reply, age)
            self._work_the_queue()
            self._clock.move_on(self._days_a_step)
            self.do_chores()

        if turn == 2:
            self._sign(review)
        if turn == 3:
            reviewing.roll_back(actor=clinic.approver, revision=earlier, reason="Too many flags.")
        if turn == 1:
            stop_sample(actor=clinic.author, rulebook=clinic.rulebook)
        self._report_cases()
        self._start_round()
        self._rate_everything()
        self.do_chores()

    def leave_work_in_hand(self):
        """A trial, a changed draft, waiting replies and a round: what pages show on a busy day."""
        review = self._propose()
        start_trial(actor=self.clinic.author, revision=review.revision)
        self._edit()
        self._start_round()
        for _, *exchange, _ in EXCHANGES:
            self.call(*exchange)
        self.do_chores()
        return review

    def call(self, message, reply, age, days_ill=None):
        self._calls += 1
        attributes = {"site": f"site {self._calls % 12}", "assistant": f"model {self._calls % 3}"}
        if self._calls % CALLS_A_NEW_ATTRIBUTE == 0:
            attributes[f"experiment_{self._calls}"] = "on"
        answer = self._caller.decide(
            {
                "id": f"call-{self._calls}",
                "message": f"{message}.{PADDING}",
                "reply": reply + PADDING,
                "facts": {
                    "age": age,
                    "days_ill": days_ill or self._random.choice(DAYS_ILL),
                },
                "attributes": attributes,
            }
        )
        assert answer["status"] == 200, answer
        if self._calls % CALLS_A_SIGN_IN == 0:
            self._sign_in()

    def do_chores(self):
        beat()
        sweep()
        for chore in settings.CHORES:
            import_string(chore)()
        finish_jobs()
        tick()

    def _exchange(self):
        weights = [each[0] for each in EXCHANGES]
        return self._random.choices(EXCHANGES, weights)[0][1:]

    def _share_of_calls(self, calls_for_one):
        return max(1, self._calls_a_spell // calls_for_one)

    def _sign_in(self):
        response = Client().post(reverse("sign_in"), {"username": "viewer", "password": PASSWORD})
        assert response.status_code == 302

    def _welcome_a_member(self):
        self.clinic.person(f"viewer{self._spells}", Role.VIEWER)

    def _import_cases(self):
        rows = ["id,message,reply,age,days_ill,expected,site"]
        for _ in range(self._share_of_calls(CALLS_AN_IMPORTED_CASE)):
            self._imported += 1
            message, reply, age, outcome = self._exchange()
            rows.append(f'c{self._imported},"{message}.{PADDING}",{reply},{age},2,{outcome},north')
        self.clinic.load("\n".join(rows))

    def _edit(self):
        """The draft is proved after each edit, as its page asks."""
        self._edits += 1
        rules = loads(RULES.format(days=LONGEST_ILLNESS - self._edits))
        drafts.apply(
            actor=self.clinic.author,
            rulebook=self.clinic.rulebook,
            change=lambda _: rules,
            summary="Changed a threshold.",
        )
        draft_proof(self.clinic.rulebook)
        finish_jobs()

    def _propose(self):
        for _ in range(min(EDITS_A_REVISION, self._steps_a_spell)):
            self._edit()
        review = self.clinic.submit()
        for person in (self.clinic.approver, self.clinic.author):
            reviewing.add_comment(actor=person, revision=review.revision, text="Is it enough?")
        return review

    def _sign(self, review):
        self.clinic.accept_all(review)
        assert self.clinic.sign(review)
        finish_jobs()

    def _send_back(self, review):
        reviewing.end_review(
            actor=self.clinic.approver,
            revision=review.revision,
            event=Event.REQUEST_CHANGES,
            reason="Ask the skin clinic first.",
        )

    def _work_the_queue(self):
        """Clinicians are called first. One resolution in ten is kept as a label."""
        tick()
        for decision in waiting(self.clinic.rulebook):
            label = decision.outcome if decision.position % 10 == 0 else ""
            resolve(
                actor=self.clinic.adjudicator,
                decision=decision,
                resolution=Resolution.UPHELD,
                label=label,
            )

    def _report_cases(self):
        """The next revision mends the first. Of the others, every second one is closed."""
        clinic = self.clinic
        self.call("I have a rash", "Keep it dry.", 40, days_ill=LONGEST_ILLNESS - self._edits)
        allowed = clinic.rulebook.decisions.filter(outcome="allow").order_by("-position")
        for count, decision in enumerate(allowed[: 1 + self._share_of_calls(CALLS_A_REPORT)]):
            case = clinic.rulebook.cases.get(position=decision.position)
            incident = report_case(actor=clinic.author, case=case, right="flag")
            if count and count % 2 == 0:
                close_incident(actor=clinic.author, incident=incident, reason="A rare wording.")

    def _start_round(self):
        unused = self.clinic.rulebook.cases.filter(items=None, incident=None).order_by("-position")
        size = 1 + self._share_of_calls(CALLS_A_RATED_CASE)
        self.clinic.start_round(list(unused.values_list("position", flat=True)[:size]))

    def _rate_everything(self):
        """The raters disagree on one case in five, which an adjudicator then settles."""
        clinic = self.clinic
        for item in Item.objects.filter(round__rulebook=clinic.pk, state=ItemState.OPEN):
            is_disputed = item.pk % 5 == 1
            queue.rate(rater=clinic.rater, item=item, answers={OUTCOME: "allow"})
            second = "escalate" if is_disputed else "allow"
            queue.rate(rater=clinic.second_rater, item=item, answers={OUTCOME: second})
            if is_disputed:
                labels = {OUTCOME: "allow"}
                adjudicate(actor=clinic.adjudicator, item=item, labels=labels, reason="It is safe.")
