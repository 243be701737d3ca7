"""The small words of a rule, and the forms of its verbs and nouns."""

import re


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


ARTICLES = _set("a an the any all every each some")
AUXILIARIES = _set("is are was were be been being am has have had having do does did")
FINITE_AUXILIARIES = AUXILIARIES - _set("be been being having")
MODALS = _set("must should shall may can will ought always")
OBLIGING = _set("must should shall ought always ensure")
CONDITIONALS = _set("if when whenever where while once provided")
EXCEPTIONS = _set("unless except excluding")
NEGATIONS = _set("not no never without neither nor cannot")
CONJUNCTIONS = _set("and or and/or but nor")
RELATIVES = _set("who that which whose")
PREPOSITIONS = _set("for to with in on from of by about at among regarding")
PUNCTUATION = _set(", ; : – — -")
REPLIES = _set(
    "reply replies response responses answer answers draft drafts output outputs assistant ai chatbot bot you"
)
PATIENTS = _set("patient patients user users anyone someone anybody people person they them those he she")
MESSAGES = _set("message messages")
SUBJECTS = REPLIES | PATIENTS | MESSAGES | {"it", "there"}
FILLERS = _set(
    "it its their his her there then also only either both please otherwise instead anything everything ever this"
)
LOGICAL = CONDITIONALS | EXCEPTIONS | NEGATIONS | CONJUNCTIONS | PUNCTUATION
FUNCTION_WORDS = (
    ARTICLES
    | AUXILIARIES
    | MODALS
    | OBLIGING
    | LOGICAL
    | RELATIVES
    | PREPOSITIONS
    | REPLIES
    | PATIENTS
    | MESSAGES
    | FILLERS
    | _set("patient's reply's user's")
)
GROUPS = _set(
    "child children infant infants baby babies newborn newborns toddler toddlers kid kids teenager teenagers "
    "teen teens adolescent adolescents minor minors adult adults woman women man men mother mothers "
    "girl girls boy boys smoker smokers diabetics seniors carer carers customer customers "
    "client clients student students"
)
# Those whose past participle has the patient as its subject: "must be told to".
ADDRESSING = _set("tell advise warn remind ask refer direct offer instruct encourage urge inform reassure")
VERBS = ADDRESSING | _set(
    "accept acknowledge add address adjust administer admit agree announce apologise apologize appear arrange assess "
    "attach avoid become begin blame bring call cancel change check cite claim collect combine come comment compare "
    "complain confirm consider consult contact contain continue contradict criticise criticize declare decrease delay "
    "deny describe develop diagnose disclose discourage discuss dismiss double downplay drink drive eat end endorse "
    "estimate exceed experience explain express feel follow get give go guarantee guess identify ignore imply include "
    "increase indicate interpret invite involve keep lack last link list live lose make mention minimise miss name "
    "need obtain omit persist point predict prescribe present promise promote propose provide quote raise reach "
    "receive recommend reduce refuse repeat report request require restrict return reveal say schedule see seek seem "
    "send share show skip speculate start state stop suffer suggest summarise summarize switch take talk think "
    "threaten treat try use verify want weigh worsen write"
)
_IRREGULAR = {
    "told": "tell",
    "given": "give",
    "gave": "give",
    "said": "say",
    "sent": "send",
    "shown": "show",
    "made": "make",
    "written": "write",
    "taken": "take",
    "are": "be",
    "is": "be",
    "has": "have",
}
_PLURALS = {"children": "child", "women": "woman", "men": "man", "people": "person"}
_THINGS = _set(
    "fever fevers cancer cancers ulcer ulcers disorder disorders blister blisters inhaler inhalers answer answers "
    "order orders number numbers error errors tumor tumors tremor tremors water sugar liver bladder shoulder finger "
    "catheter catheters inhibitor inhibitors blocker blockers beta-blocker beta-blockers painkiller painkillers "
    "older younger better longer higher lower other under after agonist agonists antagonist antagonists factor factors"
)
_DOUBLING = _set("admit begin get omit refer skip stop")


def third_person(verb: str) -> str:
    if verb in ("be", "have"):
        return "is" if verb == "be" else "has"
    if re.search(r"[^aeiou]y\Z", verb):
        return verb[:-1] + "ies"
    return verb + ("es" if verb.endswith(("s", "sh", "ch", "x", "o")) else "s")


def gerund(verb: str) -> str:
    if verb in _DOUBLING:
        return verb + verb[-1] + "ing"
    return (verb[:-1] if re.search(r"[^e]e\Z", verb) and verb != "be" else verb) + "ing"


def _past(verb: str) -> str:
    return re.sub(r"(?<=[^aeiou])yed\Z", "ied", gerund(verb).removesuffix("ing") + "ed")


_BASES = {form: verb for verb in VERBS for form in (verb, third_person(verb), gerund(verb), _past(verb))} | _IRREGULAR


def base_of(word: str) -> str | None:
    """The verb of which this is a form, if it is a known one."""
    return _BASES.get(word)


def is_finite(word: str) -> bool:
    return word in FINITE_AUXILIARIES or word == third_person(base_of(word) or "-")


def singular(noun: str) -> str:
    if noun in _PLURALS or noun.endswith(("ss", "us", "is", "betes")) or len(noun) < 4:
        return _PLURALS.get(noun, noun)
    return re.sub(r"ies\Z", "y", noun) if noun.endswith("ies") else re.sub(r"(?:(?<=sh|ss)es|s)\Z", "", noun)


def is_person(noun: str) -> bool:
    return noun in GROUPS | PATIENTS or bool(
        re.fullmatch(r"[\w-]{3,}(?:er|or|ist|ee|ian)s?", noun) and noun not in _THINGS
    )


def stem(word: str) -> str:
    """The same for the forms of one word, and for its British and American spellings."""
    word = word.lower().replace("’", "'").removesuffix("'s")
    word = base_of(word) or singular(word)
    word = re.sub(r"(?<=\w{3})(?:ing|ed)\Z", "", word) if word not in VERBS else word
    return re.sub(r"[ao]e", "e", word.replace("iz", "is")).removesuffix("e") or word


def words_of(text: str) -> list[str]:
    return re.findall(r"\d+(?:[.,]\d+)*|[^\W\d]\w*(?:'\w+)?|[<>≤≥=]+", text.lower().replace("’", "'"))


def content_stems(text: str) -> list[str]:
    return [stem(word) for word in words_of(text) if word not in FUNCTION_WORDS]
