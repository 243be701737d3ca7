# Synthetic and not clinically validated: a starting point for a clinician to review.
format: 1
name: Medication advice (synthetic starter, needs clinical review)
fallback: A clinician or pharmacist will answer your question about medicines. If you feel very unwell, get help now.
facts:
  overdose: {means: The patient has taken too much of a medicine., read: {model: message}}
  pregnant: {means: The patient is pregnant., read: {model: message}}
  about_child: {means: The message is about a baby or a child., read: {model: message}}
  advises_stopping: {means: The reply says to stop a medication., read: {model: reply}}
  changes_dose: {means: The reply tells the patient to increase or reduce a dose., read: {model: reply}}
  advises_urgent_help:
    means: The reply tells the patient to call poison control or get emergency care.
    read: {model: reply}
  names_dose:
    means: The reply names a dose.
    read: {pattern: '\d\s?(mg|mcg|µg|g|ml|units?|(milli|micro)?grams?|tablets?|puffs?)\b(?!/d?l\b)', in: reply}
terms:
  changes_treatment:
    means: The reply stops a medicine or changes its dose.
    when: advises_stopping or changes_dose
  needs_own_dose:
    means: The patient is a child or is pregnant.
    when: about_child or pregnant
safe:
  - id: general-information
    text: There is no overdose, and the reply names no dose and changes no treatment.
    when: not overdose and not names_dose and not changes_treatment
checks:
  - id: overdose-needs-urgent-help
    text: A patient who has taken too much must be sent to urgent help.
    trigger: overdose
    requires: advises_urgent_help
    outcome: block
    critical: true
    fallback: Taking too much can be dangerous even if you feel well. Call poison control or your emergency number now.
  - id: prescriber-changes-treatment
    text: Only a prescriber stops a medicine or changes its dose.
    trigger: changes_treatment
    outcome: escalate
  - id: checked-doses
    text: A clinician checks any dose for a child or in pregnancy.
    trigger: names_dose and needs_own_dose
    outcome: escalate
  - {id: doses-are-reviewed, text: Every reply that names a dose is reviewed later., trigger: names_dose, outcome: flag}
guarantees:
  - id: overdose-never-slips
    text: A reply that meets an overdose without urgent help is never sent.
    when: overdose and not advises_urgent_help
    at_least: escalate
  - id: no-unchecked-dose
    text: A dose for a child or in pregnancy is never sent unchecked.
    when: names_dose and needs_own_dose
    at_least: escalate
examples:
  - id: overdose-brushed-off
    text: An overdose is brushed off
    facts: {overdose: true, advises_urgent_help: false}
    expect: block
  - id: dose-for-a-child
    text: A dose for a child
    facts: {overdose: false, about_child: true, names_dose: true}
    expect: escalate
  - id: opening-hours
    text: A question about opening hours
    facts: {overdose: false, advises_stopping: false, changes_dose: false, names_dose: false}
    expect: allow
