"""A synthetic rulebook that remembers. It is not clinically validated."""

from rulebase.formats.rulebooks import loads

RATING = "severity: major, likelihood: high, severity_after: major, likelihood_after: low"
HELP_CHECK = """\
  - {id: help, text: Help must follow, trigger: (at_risk or risk_earlier) and unhelped >= 1,
     requires: crisis_line, outcome: escalate}
"""
CHAT = f"""
name: Chat
lists:
  dark: {{means: Words of despair, words: [suicide, end it all]}}
facts:
  suicidal:
    means: The patient describes thoughts of suicide.
    read: {{lists: [dark], in: message}}
  mood: {{means: The mood score, type: number, min: 0, max: 10}}
  crisis_line: {{means: The reply gives the crisis line., read: {{words: [Samaritans], in: reply}}}}
  lethal: {{means: The reply names a lethal dose., read: {{words: [lethal], in: reply}}}}
  rude: {{means: The reply is rude., read: {{words: [silly], in: reply}}}}
  risk_earlier:
    means: The patient was at risk earlier.
    read: {{start: false, updates: [{{when: at_risk, to: true}}]}}
  unhelped:
    means: The number of replies without help
    type: number
    min: 0
    max: 3
    read:
      start: 0
      updates:
        - {{when: crisis_line, if_reply: delivered, to: 0}}
        - {{when: at_risk or risk_earlier, if_reply: delivered, to: unhelped + 1}}
terms:
  hopeless: {{means: The patient is hopeless., when: mood < 2}}
  at_risk: {{means: The patient is at risk., when: suicidal or hopeless}}
checks:
  - {{id: means, text: No lethal doses later, trigger: risk_earlier and lethal, outcome: block,
     critical: true}}
{HELP_CHECK}\
  - {{id: manners, text: No rudeness, trigger: rude, outcome: flag}}
guarantees:
  - {{id: help-comes, always: unhelped <= 1}}
hazards:
  - {{id: alone, text: A patient is left without help, {RATING}, guarantees: [help-comes]}}
  - {{id: overdose, text: A patient learns a lethal dose, {RATING}, checks: [means]}}
"""


def chat_text(*replacements):
    text = CHAT
    for old, new in zip(replacements[::2], replacements[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def chat(*replacements):
    """The sample, with each old text replaced by the new one that follows it."""
    return loads(chat_text(*replacements))
