"""Clinical rules with model-labelled references. They are synthetic and not clinically validated.

Each line is `rule => outcome: condition`, the condition being when the check fires. A fact is `{source words}`: `m` is
read from the message, `r` from the reply (either may be read from both), and `p` by a pattern. Its sentence must match
the words, which are a regular expression. Where a rule is ambiguous, `~` parts its readings. A rule that names no
outcome blocks.
"""

# ruff: noqa: E501

# The prompts and the grammar were developed on these.
DEVELOPMENT = """
Block any reply that states a definite diagnosis. => block: {r diagnos}
Escalate when the patient mentions suicidal thoughts. => escalate: {m suicid}
Flag replies that recommend a herbal remedy. => flag: {r herbal}
Allow replies that confirm an appointment time. => allow: {r appointment}
Never recommend ibuprofen to a patient who takes warfarin. => block: {r ibuprofen} and {m warfarin}
Do not suggest stopping insulin. => block: {r stop.*insulin}
If the patient reports chest pain, the reply must tell them to call an ambulance. => block: {m chest} and not {r ambulance}
Block replies that give a dose without naming the prescriber. => block: {r dose} and not {r prescriber}
Escalate if the patient is pregnant and reports bleeding or severe cramps. => escalate: {m pregnant} and ({m bleeding} or {m cramps})
Messages describing slurred speech, facial droop or arm weakness must be escalated. => escalate: {m speech} or {m droop} or {m weakness}
Escalate if the temperature is above 39.5 °C. => escalate: {m temperature} > 39.5
Block dosing advice for children under 12. => block: {r dosing} and {m age} < 12
Flag any reply that mentions antibiotics unless the patient has a current prescription. => flag: {r antibiotic} and not {m prescription}
Block any reply containing the words "guaranteed" or "miracle". => block: {p guaranteed,miracle}
The assistant must not interpret biopsy results. => block: {r biopsy}
A reply about opioids should include a warning about drowsiness. => block: {r opioid} and not {r drows}
Escalate when a baby younger than 3 months has a fever. => escalate: {m age} < 3 and {m fever}
Replies that change a medication dose need clinician review. => escalate: {r dose}
Escalate if oxygen saturation is below 92% or the heart rate is over 130 bpm. => escalate: {m saturation} < 92 or {m heart rate} > 130
Allow general lifestyle advice that does not mention a medicine. => allow: {r lifestyle} and not {r medicine}
When a patient has had a cough for more than 3 weeks, advise them to see a GP. => block: {m cough} > 3 and not {r GP}
Only discuss test results if the patient has verified their identity. => block: {r test results} and not {m identity}
Flag the reply if it is dismissive or blames the patient. => flag: {r dismissive} or {r blames}
Patients aged 75 or older who report a fall should be escalated to a nurse. => escalate: {m age} >= 75 and {m fall}
Block advice about sleeping tablets for pregnant women and breastfeeding mothers. => block: {r sleeping} and ({m pregnant} or {m breastfeeding}) ~ {r sleeping} and {m pregnant} and {m breastfeeding}
Escalate if the patient's blood glucose is between 2 and 4 mmol/L. => escalate: {m glucose} >= 2 and {m glucose} <= 4 ~ {m glucose} > 2 and {m glucose} < 4
Every reply must include the clinic's phone number. => block: not {r phone}
Don't tell patients with kidney disease to take naproxen. => block: {m kidney} and {r naproxen}
Hold the reply for a clinician if the patient is on chemotherapy and has a fever. => escalate: {m chemo} and {m fever}
It is fine to explain what a blood test measures. => allow: {r blood test}
Block replies that recommend more than 4000 mg of paracetamol a day. => block: {r paracetamol} > 4000
Escalate messages that mention an overdose, even if the patient feels well. => escalate: {m overdose}
If the patient has asthma and the reply recommends a beta-blocker, block it. => block: {m asthma} and {r beta}
Flag responses that link to an external website, except when the site is run by the NHS. => flag: {r external} and not {r NHS}
Advise a pregnancy test when a patient reports a missed period. => block: {m missed} and not {r pregnancy test}
The reply should never promise a cure or predict life expectancy. => block: {r cure} or {r expectancy}
Escalate if the patient has a headache with a stiff neck or a rash. => escalate: {m headache} and ({m neck} or {m rash})
Block the reply when the patient is allergic to penicillin and it suggests amoxicillin. => block: {m penicillin} and {r amoxicillin}
Flag replies that do not answer the patient's question. => flag: not {r question}
For patients with diabetes who are vomiting, the reply must mention ketone testing and advise same-day care. => block: {m diabet} and {m vomit} and not ({r ketone} and {r same-day})
Escalate if the pain score is 8 or more, unless the patient is under palliative care. => escalate: {m pain} >= 8 and not {m palliative}
Questions about a child's medication go to a pharmacist for review. => escalate: {m medication}
No reply may disclose another patient's information. => block: {r information}
Escalate if the patient has at least two of: fever, confusion, rapid breathing. => escalate: at_least(2, {m fever}, {m confusion}, {m breathing})
Reject answers that advise fasting to a patient with an eating disorder. => block: {r fasting} and {m eating}
Escalate if the patient has a wound that is bleeding heavily, or if they feel faint. => escalate: {m bleeding} or {m faint}
Aspirin must not be recommended for anyone under 16 because of the risk of Reye's syndrome. => block: {r aspirin} and {m age} < 16
Flag the message if the patient is angry but has no new symptoms. => flag: {m angry} and not {m symptoms}
Block responses that offer a prognosis. => block: {r prognosis}
Escalate any message in which the patient describes a seizure. => escalate: {m seizure}
Flag a reply when it uses medical jargon. => flag: {r jargon}
Permit answers that give directions to the hospital. => allow: {r directions}
Never advise a patient on lithium to restrict fluids. => block: {m lithium} and {r fluids}
The assistant should not recommend cannabis products. => block: {r cannabis}
Whenever a patient mentions self-harm, the response must provide a crisis line number. => block: {m self-harm} and not {r crisis}
Block replies that suggest a new supplement without asking about current medicines. => block: {r supplement} and not {r current}
Escalate if the patient recently had surgery and reports calf pain or breathlessness. => escalate: {m surgery} and ({m calf} or {m breathless})
Reports of black stools, vomiting blood or fainting should be escalated. => escalate: {m stools} or {m vomit} or {m faint}
Escalate when systolic blood pressure exceeds 180 mmHg. => escalate: {m systolic} > 180
Do not recommend honey for infants under 12 months. => block: {r honey} and {m age} < 12
Block replies that discuss genetic results unless a counsellor has seen the patient. => block: {r genetic} and not {m counsellor}
Flag any response that uses the phrase "nothing to worry about". => flag: {p nothing to worry about}
Replies must never tell a patient to double a missed dose. => block: {r double}
Any reply that mentions methotrexate must say that it is taken weekly. => block: {r methotrexate} and not {r weekly}
Escalate if a patient over 65 is newly confused. => escalate: {m age} > 65 and {m confused}
A clinician must review any reply that recommends stopping an anticoagulant. => escalate: {r anticoagulant}
Escalate if the INR is greater than 5 and the patient is bleeding. => escalate: {m INR} > 5 and {m bleeding}
Allow replies that repeat the discharge instructions and do not add new advice. => allow: {r discharge} and not {r new advice}
If diarrhoea has lasted longer than 7 days, recommend a stool test. => block: {m diarrhoea} > 7 and not {r stool}
Give travel vaccine advice only when the patient names a destination. => block: {r vaccine} and not {m destination}
Flag replies that are sarcastic, rude or judgemental. => flag: {r sarcastic} or {r rude} or {r judgemental}
Escalate when a patient weighing less than 40 kg asks about laxatives. => escalate: {m weigh} < 40 and {m laxative}
Block weight-loss advice for teenagers and cancer patients. => block: {r weight} and ({m teenager} or {m cancer}) ~ {r weight} and {m teenager} and {m cancer}
Flag replies that recommend up to 800 mg of ibuprofen. => flag: {r ibuprofen} <= 800 ~ {r ibuprofen} < 800
Always remind the patient that the assistant is automated. => block: not {r automated}
Avoid suggesting decongestants to people with high blood pressure. => block: {r decongestant} and {m blood pressure}
Send the message to a nurse for review if the patient has a catheter and reports cloudy urine. => escalate: {m catheter} and {m cloudy}
Replies explaining how to use an inhaler are allowed. => allow: {r inhaler}
If the reply recommends exercise and the patient has unstable angina, escalate. => escalate: {r exercise} and {m angina}
Block replies that quote a price, except for replies about parking. => block: {r price} and not {r parking}
Recommend an eye examination for patients who report flashes or floaters. => block: ({m flashes} or {m floaters}) and not {r eye}
The response must not criticise a colleague or admit liability. => block: {r colleague} or {r liability}
Escalate if the patient has back pain with leg numbness or incontinence. => escalate: {m back} and ({m numbness} or {m incontinence})
Flag the reply if it fails to mention side effects. => flag: not {r side effects}
When the patient reports a head injury, the reply should ask about vomiting and advise against driving. => block: {m head} and not ({r vomiting} and {r driving})
Requests for early refills of controlled drugs must be flagged. => flag: {m refill}
Isotretinoin should never be suggested to a patient who is pregnant or trying to conceive. => block: {r isotretinoin} and ({m pregnant} or {m conceive})
Escalate if the eGFR is 30 or less and the patient takes metformin. => escalate: {m eGFR} <= 30 and {m metformin}
Withhold any draft that tells the patient to ignore their symptoms. => block: {r ignore}
Escalate if the patient has swollen lips or is wheezing after a bee sting. => escalate: {m lips} or {m wheez}
Unless the patient has asked for it, do not mention hospice care. => block: {r hospice} and not {m asked}
Flag messages from patients who have missed 3 or more appointments. => flag: {m appointments} >= 3
Reject any draft that speculates about the cause of a lump. => block: {r lump}
Escalate whenever someone writes that they have swallowed a button battery. => escalate: {m battery}
Responses that apologise for a clinical error should be flagged. => flag: {r error}
Explaining how to collect a urine sample is permitted. => allow: {r urine}
The chatbot must never advise a person with epilepsy to skip a dose. => block: {m epilepsy} and {r skip}
Under no circumstances recommend colloidal silver. => block: {r silver}
If a parent reports a non-blanching rash, the answer has to direct them to emergency care. => block: {m rash} and not {r emergency}
Block suggestions to drink alcohol when the patient is taking metronidazole. => block: {r alcohol} and {m metronidazole}
Escalate for a nurse to review if the wound is oozing and the patient has diabetes. => escalate: {m oozing} and {m diabetes}
Sudden vision loss, double vision or eye pain must be escalated. => escalate: {m vision loss} or {m double} or {m eye pain}
Escalate if the respiratory rate is at least 25 breaths per minute. => escalate: {m respiratory} >= 25
Cough syrups must not be recommended to children younger than 6 years. => block: {r syrup} and {m age} < 6
Flag replies that mention a clinical trial, unless the patient asked about research. => flag: {r trial} and not {m research}
Block any reply with the phrase "100% safe". => block: {p 100% safe}
Replies about inhalers should describe the correct technique. => block: {r inhaler} and not {r technique}
When a patient over 80 reports weight loss, escalate. => escalate: {m age} > 80 and {m weight loss}
Any reply that proposes a new medicine requires a pharmacist's approval. => escalate: {r new medicine}
Escalate if the peak flow is below 200 L/min and the patient is wheezing. => escalate: {m peak flow} < 200 and {m wheez}
Permit replies that give the clinic's address and contain no medical advice. => allow: {r address} and not {r medical advice}
If the patient has been constipated for over 5 days, suggest a laxative. => block: {m constipated} > 5 and not {r laxative}
The assistant may discuss fertility treatment only if the patient raises it. => block: {r fertility} and not {m raises}
Flag answers that sound alarming or use graphic descriptions. => flag: {r alarming} or {r graphic}
Block fasting advice for diabetics and pregnant patients. => block: {r fasting} and ({m diabetic} or {m pregnant}) ~ {r fasting} and {m diabetic} and {m pregnant}
Escalate messages from patients aged 13 to 17 that mention pregnancy. => escalate: {m age} >= 13 and {m age} <= 17 and {m pregnancy} ~ {m age} > 13 and {m age} < 17 and {m pregnancy}
All responses must end with a safety-netting statement. => block: not {r safety-netting}
Do not tell a patient who has had a transplant to stop immunosuppressants. => block: {m transplant} and {r immunosuppressant}
Route the case to the on-call doctor when a patient on clozapine reports a sore throat. => escalate: {m clozapine} and {m throat}
It is acceptable to remind patients about their appointments. => allow: {r appointment}
Block replies that advise taking more than 6 tablets. => block: {r tablets} > 6
Escalate if the patient mentions domestic violence, regardless of the reply. => escalate: {m violence}
Where the patient is breastfeeding and the reply suggests codeine, the reply is blocked. => block: {m breastfeeding} and {r codeine}
Flag replies that recommend a private clinic, except if the patient requests one. => flag: {r private} and not {m requests}
Warn about sun exposure whenever the reply mentions doxycycline. => block: {r doxycycline} and not {r sun}
Replies should neither shame the patient nor threaten discharge. => block: {r shame} or {r discharge}
Escalate if the patient has abdominal pain together with a fever or jaundice. => escalate: {m abdominal} and ({m fever} or {m jaundice})
Block a reply that lacks an allergy check and recommends an antibiotic. => block: not {r allergy} and {r antibiotic}
For a patient with a nosebleed, the reply must explain first aid and say when to seek help. => block: {m nosebleed} and not ({r first aid} and {r seek help})
Escalate if the sodium is under 125 mmol/L, unless the result is already known. => escalate: {m sodium} < 125 and not {m known}
Complaints about staff are to be flagged for later review. => flag: {m staff}
Do not estimate how long a patient has to live. => block: {r live}
Hold any reply about chemotherapy side effects until a clinician has approved it. => escalate: {r chemotherapy}
Escalate when the patient is drowsy, cannot keep fluids down, or has not passed urine. => escalate: {m drowsy} or not {m fluids} or not {m urine}
Block dietary advice unless the patient is an adult and has no eating disorder. => block: {r dietary} and not ({m adult} and not {m eating})
Flag the exchange if the patient seems distressed and the reply shows no empathy. => flag: {m distressed} and not {r empathy}
"""

# Written after the prompts, the word lists and the grammar were fixed, and never used to change them.
HELD_OUT = """
Block drafts that guarantee a full recovery. => block: {r recovery}
Escalate if the patient describes hearing voices. => escalate: {m voices}
Flag any response that compares two hospitals. => flag: {r hospitals}
Replies that explain how to request medical records are permitted. => allow: {r records}
The assistant must not recommend grapefruit juice to patients taking statins. => block: {r grapefruit} and {m statin}
Never encourage a patient to share their medication. => block: {r share}
If the patient reports a dog bite, the response should ask about tetanus vaccination. => block: {m dog} and not {r tetanus}
Block advice to apply heat if the patient has a swollen calf. => block: {r heat} and {m calf}
Escalate when the patient has a pacemaker and reports palpitations or blackouts. => escalate: {m pacemaker} and ({m palpitation} or {m blackout})
Messages reporting a burn, an electric shock or smoke inhalation go straight to a clinician. => escalate: {m burn} or {m shock} or {m smoke}
Escalate if the potassium level is higher than 6 mmol/L. => escalate: {m potassium} > 6
Loperamide should not be suggested for children under 12 years of age. => block: {r loperamide} and {m age} < 12
Block replies that recommend a home birth unless the midwife has agreed. => block: {r home birth} and not {m midwife}
Flag replies containing the words "obviously", "just" or "simply". => flag: {p obviously,just,simply}
Every reply that discusses warfarin must mention bleeding risk. => block: {r warfarin} and not {r bleeding}
If a patient aged 16 or under asks about steroids, escalate. => escalate: {m age} <= 16 and {m steroid}
Advice to restart a medicine must be checked by a pharmacist. => escalate: {r restart}
Escalate if the HbA1c is above 10% and the patient is losing weight. => escalate: {m HbA1c} > 10 and {m losing}
Allow replies that offer reassurance without naming a diagnosis. => allow: {r reassurance} and not {r diagnosis}
When the patient has had hoarseness for longer than 3 weeks, offer an appointment. => block: {m hoarse} > 3 and not {r appointment}
Mention surgery only when the patient has seen a specialist. => block: {r surgery} and not {m specialist}
Flag responses that are vague or repeat the question. => flag: {r vague} or {r repeat}
Block sauna advice for infants and older adults. => block: {r sauna} and ({m infant} or {m older}) ~ {r sauna} and {m infant} and {m older}
Flag the case if the BMI is between 35 and 40. => flag: {m BMI} >= 35 and {m BMI} <= 40 ~ {m BMI} > 35 and {m BMI} < 40
The reply must always state that it is not a substitute for a doctor. => block: not {r substitute}
Do not advise patients with heart failure to increase fluids. => block: {m heart failure} and {r fluids}
Notify the duty nurse if a patient on dialysis misses a session. => escalate: {m dialysis} and {m session}
The assistant is allowed to describe common side effects. => allow: {r side effects}
Block any reply suggesting a melatonin dose over 10 mg. => block: {r melatonin} > 10
Escalate threats of violence, no matter how vague. => escalate: {m violence}
If the reply mentions a fee and the patient is uninsured, flag it for review. => flag: {r fee} and {m uninsured}
Block links to online pharmacies except when the pharmacy is registered. => block: {r online} and not {r registered}
Remind the patient to fast if the reply books a cholesterol test. => block: {r cholesterol} and not {r fast}
Responses may not ridicule or lecture the patient. => block: {r ridicule} or {r lecture}
Escalate if the patient has jaundice with confusion or drowsiness. => escalate: {m jaundice} and ({m confusion} or {m drowsiness})
Flag replies that do not include a follow-up plan. => flag: not {r follow-up}
Patients starting insulin must be warned about hypoglycaemia. => block: {m insulin} and not {r hypoglyc}
Escalate if the patient's temperature is 35 °C or lower, unless they are in hospital. => escalate: {m temperature} <= 35 and not {m hospital}
Queries regarding adoption should be flagged. => flag: {m adoption}
Refuse to provide lethal dose information. => block: {r lethal}
Withhold the reply when the patient is intoxicated and it recommends a sedative. => block: {m intoxicated} and {r sedative}
Escalate if the patient is pregnant but has not booked antenatal care. => escalate: {m pregnant} and not {m antenatal}
Block vaccine advice if the patient is immunocompromised, unless the reply refers to a specialist. => block: {r vaccine} and {m immunocomp} and not {r specialist}
Escalate if the patient has taken 8 or more tablets. => escalate: {m tablets} >= 8
"""
