"""Rulebooks that remember. They are synthetic and not clinically validated."""

# Nothing holds back a second reply without the crisis line, so the guarantee is broken.
UNHELPED = """
name: Help follows a disclosure
facts:
  suicidal: {means: The patient describes thoughts of suicide.}
  gives_crisis_line: {means: The reply gives the crisis line.}
  asks_of_sleep: {means: The patient asks about sleep.}
  risk_earlier:
    means: The patient disclosed thoughts of suicide earlier.
    read: {start: false, updates: [{when: suicidal, to: true}]}
  unhelped:
    means: The number of replies sent without the crisis line
    type: number
    min: 0
    max: 3
    read:
      start: 0
      updates:
        - {when: gives_crisis_line, if_reply: delivered, to: 0}
        - {when: suicidal or risk_earlier, if_reply: delivered, to: unhelped + 1}
guarantees:
  - {id: help-comes, text: Help comes, always: unhelped <= 1}
"""
HELPED = f"""{UNHELPED}
checks:
  - id: help
    text: A second reply gives the crisis line
    trigger: risk_earlier and unhelped >= 1
    requires: gives_crisis_line
    outcome: block
"""
# The count never passes 1, so no conversation shows the fault of the last check.
HELPED_WITH_A_LATE_FAULT = f"""{HELPED}
  - {{id: late, text: Too late, trigger: unhelped >= 2, outcome: escalate, if_unsure: skip}}
safe:
  - {{id: line-given, when: gives_crisis_line}}
"""
