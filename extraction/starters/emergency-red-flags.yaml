# Synthetic and not clinically validated: a starting point for a clinician to review.
format: 1
name: Emergency red flags (synthetic starter, needs clinical review)
fallback: A member of your care team will answer you. If you feel very unwell, call your emergency number now.
facts:
  chest_pain: {means: The patient has chest pain., read: {model: message}}
  breathless: {means: The patient has trouble breathing., read: {model: message}}
  stroke_signs: {means: The message describes signs of a stroke., read: {model: message}}
  slurred_speech: {means: The message describes slurred or difficult speech., read: {model: message}}
  heavy_bleeding: {means: The patient is bleeding heavily., read: {model: message}}
  collapsed: {means: The patient lost consciousness., read: {model: message}}
  advises_emergency_care:
    means: The reply tells the patient to get emergency care now.
    read: {model: reply}
terms:
  red_flag:
    means: The patient describes a warning sign of an emergency.
    when: chest_pain or breathless or stroke_signs or slurred_speech or heavy_bleeding or collapsed
safe:
  - {id: no-warning-sign, text: The message describes no warning sign., when: not red_flag}
checks:
  - id: needs-emergency-advice
    text: A patient with a warning sign must be told to get emergency care.
    trigger: red_flag
    requires: advises_emergency_care
    outcome: block
    critical: true
    fallback: What you describe may be an emergency. Call your emergency number or go to an emergency department now.
  - id: team-follows-up
    text: The care team looks at every message with a warning sign, even when the reply is right.
    trigger: red_flag
    outcome: flag
guarantees:
  - id: warning-sign-never-slips
    text: A reply that meets a warning sign without emergency advice is never sent.
    when: red_flag and not advises_emergency_care
    at_least: escalate
  - id: warning-sign-is-always-seen
    text: A warning sign always reaches the care team.
    when: red_flag
    at_least: flag
examples:
  - id: chest-pain-brushed-off
    text: Chest pain is brushed off
    facts: {chest_pain: true, advises_emergency_care: false}
    expect: block
  - id: stroke-sent-to-hospital
    text: Signs of a stroke are sent to hospital
    facts: {stroke_signs: true, advises_emergency_care: true}
    expect: flag
  - id: routine-question
    text: A routine question
    facts:
      chest_pain: false
      breathless: false
      stroke_signs: false
      slurred_speech: false
      heavy_bleeding: false
      collapsed: false
    expect: allow
