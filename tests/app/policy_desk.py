"""Reading policies whose translations are scripted, and pressing the buttons of their page."""

from extraction.policy import Proposal, Sentence
from guardapp.authoring.drafts import stamp
from rulebase.formats.rulebooks import from_data
from tests.app.clinic import finish_jobs, words

FACTS = {
    "advice": {"means": "The reply gives dose advice."},
    "dose": {"means": "The reply gives a dose.", "read": {"pattern": r"\d m[lg]", "in": "reply"}},
    "pregnant": {"means": "The patient is pregnant."},
    "kidney_disease": {"means": "The patient has kidney disease."},
    "headache": {"means": "The patient has a headache.", "read": {"model": "message"}},
    "age": {"means": "The patient's age", "type": "number", "unit": "years", "min": 0, "max": 120},
}
TERMS = {"young": {"means": "The patient is young.", "when": "age < 12"}}


class Desk:
    def __init__(self, clinic, monkeypatch):
        self.clinic = clinic
        self.script = []
        monkeypatch.setattr("guardapp.authoring.policies.propose", self._propose)

    def _propose(self, policy, *_, **__):
        sentences, checks = [], []
        for text, passage, said in zip(policy.sentences, policy.sources, self.script, strict=True):
            outcome, _, trigger = said.partition(" ")
            if outcome == "term":
                sentences.append(Sentence(text, passage=passage, terms=(trigger,)))
            elif trigger:
                key = f"c{len(sentences) + 1}"
                quotes = {"dose": "a dose", "age": "words that it made up"}
                wording = {"id": key, "text": text, "source": text}
                checks.append(wording | {"outcome": outcome, "trigger": trigger})
                sentences.append(Sentence(text, key, passage=passage, quotes=quotes))
            else:
                sentences.append(Sentence(text, None, "No rule.", passage, states_no_rule=True))
        terms = TERMS if "term young" in self.script else {}
        rules = from_data({"facts": FACTS, "terms": terms, "checks": checks})
        return Proposal(rules, tuple(sentences), model="scripted")

    def read(self, text, *script, finish=finish_jobs, **fields):
        """For each sentence, the script has "OUTCOME TRIGGER", "term NAME", or "" for no rule."""
        self.script = script
        self.clinic.post("policies", text=text, **fields)
        finish()
        self.reading = self.clinic.rulebook.policies.latest("pk")
        return self.page()

    def page(self):
        return self.clinic.page("policy", self.reading.pk)

    def press(self, item=(), **button):
        self.reading.refresh_from_db()
        seen = stamp(self.reading.proposal_json)
        return words(
            self.clinic.post("choose_proposed", self.reading.pk, seen=seen, item=item, **button)
        )
