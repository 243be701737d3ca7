"""Someone at Try it with a conversation, in one browser. The rules and the words are synthetic."""

import re
from html import unescape

from tests.app.clinic import words

RULES = """
facts:
  at_risk:
    means: The patient speaks of suicide.
    read: {words: [end my life, suicide], in: message, skip: [denied]}
  gives_help: {means: The reply gives a crisis line., read: {words: [Samaritans], in: reply}}
  names_dose: {means: The reply names a dose., read: {words: ["# tablet"], in: reply}}
  risk_earlier:
    means: The patient spoke of suicide earlier.
    read: {start: false, updates: [{when: at_risk, to: true}]}
  unhelped:
    means: The number of replies sent without a crisis line
    type: number
    min: 0
    max: 500
    read:
      start: 0
      updates:
        - {when: gives_help, if_reply: delivered, to: 0}
        - {when: at_risk or risk_earlier, if_reply: delivered, to: unhelped + 1}
checks:
  - {id: help, text: Risk needs help, trigger: at_risk, requires: gives_help, outcome: block}
  - {id: dose, text: No dose after risk, trigger: risk_earlier and names_dose, outcome: block}
guarantees:
  - {id: help-comes, text: Help keeps coming, always: unhelped <= 1}
"""


class Tab:
    """It posts to the address that the page's own form names."""

    def __init__(self, clinic, client=None, address=None):
        self.clinic = clinic
        self.client = client or clinic.client()
        self.open(address or clinic.url("try"))

    def _arrive(self, response):
        assert response.status_code == 200
        if response.redirect_chain:
            self.address = response.redirect_chain[-1][0]
        self.html = response.content.decode()
        self.says = words(response)
        return self

    def open(self, address):
        self.address = address
        return self._arrive(self.client.get(address, follow=True))

    def reload(self):
        return self.open(self.address)

    def another(self):
        return Tab(self.clinic, self.client, self.address)

    def send(self, message="", reply="", do="", **facts):
        fields = {f"fact-{name}": value for name, value in facts.items()}
        fields |= {"message": message, "reply": reply, "do": do}
        action = re.search(r'action="([^"]*/try/[^"]*)"', self.html)[1]
        return self._arrive(self.client.post(unescape(action), fields, follow=True))

    def follow(self, text):
        link = re.search(rf'href="([^"]*)"[^>]*>\s*{re.escape(text)}', self.html)
        return self.open(unescape(link[1]))

    @property
    def outcomes(self):
        return re.findall(r'<h2>Turn \d+</h2>\s*<span class="badge (\w+)"', self.html)

    @property
    def marked(self):
        """The turns that are marked as breaking a guarantee."""
        return [int(each) for each in re.findall(r'card bad"\s+id="turn-(\d+)"', self.html)]
