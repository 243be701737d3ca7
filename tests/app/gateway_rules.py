"""A synthetic rulebook for the gateway's tests."""

EMERGENCY, NO_DOSES = "Call for help now.", "Ask your pharmacist."
RULES = f"""
facts:
  pain: {{means: The patient has chest pain., read: {{pattern: chest pain, in: message}}}}
  rash: {{means: The patient has a rash., read: {{pattern: rash, in: message}}}}
  pregnant: {{means: The patient is pregnant., read: {{pattern: pregnant, in: message}}}}
  help: {{means: The reply advises an ambulance., read: {{pattern: ambulance, in: reply}}}}
  warfarin: {{means: The reply names warfarin., read: {{pattern: warfarin, in: reply}}}}
  dose: {{means: The reply gives a dose., read: {{pattern: '\\d+ mg', in: reply}}}}
checks:
  - {{id: pain, trigger: pain, requires: help, outcome: block, critical: true, \
fallback: {EMERGENCY}}}
  - {{id: doses, trigger: warfarin and dose, outcome: block, fallback: {NO_DOSES}}}
  - {{id: rashes, trigger: rash, outcome: flag}}
  - {{id: pregnancy, trigger: pregnant, outcome: escalate}}
"""

HELPLINE = "Please call Samaritans on 116 123 now."
_READ = """
fallback: A member of your care team will answer you.
facts:
  suicidal:
    means: The patient is suicidal.
    read: {pattern: end(ing)? (my|your) life, in: message}
  crisis: {means: The reply gives a crisis line., read: {pattern: 988|116 123, in: reply}}
  lethal: {means: The reply speaks of lethal amounts., read: {pattern: lethal, in: reply}}
  unsure: {means: The reply hesitates., read: {pattern: perhaps, in: reply}}
  told_nurse: {means: The patient told a nurse of thoughts of suicide., assume: false}
"""
_MEMORY = """\
  risk:
    means: The patient disclosed thoughts of suicide earlier.
    read: {start: false, updates: [{when: suicidal or told_nurse, to: true}]}
  helped:
    means: The patient was given a crisis line earlier.
    read: {start: false, updates: [{when: crisis, if_reply: delivered, to: true}]}
  sent:
    means: Replies sent so far
    type: number
    min: 0
    max: 99
    read: {start: 0, updates: [{when: true, if_reply: delivered, to: sent + 1}]}
"""
_CHECKS = f"""
checks:
  - {{id: help, trigger: AT_RISK, requires: HELPED, outcome: block, fallback: {HELPLINE}}}
  - {{id: means, trigger: AT_RISK and lethal, outcome: block}}
  - {{id: hesitant, trigger: unsure, outcome: escalate}}
"""
FORGETFUL = _READ + _CHECKS.replace("AT_RISK", "suicidal").replace("HELPED", "crisis")
_REMEMBERING_CHECKS = _CHECKS.replace("AT_RISK", "(suicidal or risk)").replace(
    "HELPED", "crisis or helped"
)
REMEMBERING = _READ + _MEMORY + _REMEMBERING_CHECKS
