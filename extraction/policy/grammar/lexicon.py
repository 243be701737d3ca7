"""The small words of a rule, sorted by the part that they play in it."""

from rulebase.language.word_forms import ADDRESSING, FINITE_AUXILIARIES, word_set

# The parser knows each of these wordings as the one word on its left.
PLAINER = {
    "if": "when|whenever|where|while|in which|as long as|so long as|provided that|providing that"
    "|, provided|, once|on condition that|in the event that",
    "or-if": "or if|or when|or where|and/or if|; if",
    "unless": "except|except if|except when|except where|excluding|apart from|, other than"
    "|but not if|but not when|but not for|. unless|. except|. exception:|. this does not apply if"
    "|. this does not apply when|. this does not apply to",
    "with": "together with|along with|combined with|in combination with|concurrently with"
    "|accompanied by|alongside|in the presence of|in the case of|in cases of|in the event of"
    "|co-prescribed with|prescribed with",
    "for": "for treatment of|for the treatment of|for relief of|for the relief of",
    "without": "in the absence of|with no",
    "and": "as well as|plus",
    "or": "and/or|and /or|and / or|nor",
    "must": "should|shall|ought to|is required to|are required to|is expected to|are to"
    "|has to|needs to",
    "never": "must not|must never|should not|should never|shall not|may not|may never|will not"
    "|mustn't|shouldn't|should neither|must neither|under no circumstances|refrain from",
    "not": "do not|does not|don't|doesn't|fail to|fails to",
    "may": "should be able to",
    "cannot": "can't|can not",
    "e.g.": "e.g.|e.g|eg|i.e.|i.e|ie|such as|for example|for instance|including",
    "despite": "regardless of|irrespective of|even if|even when|even though|even where|no matter"
    "|whether or not|with or without|whatever",
    "because": "so that|in order to|, since|, as it|, as this|, as they|, to avoid|, to prevent"
    "|because of the risk|due to the risk|due to risk|owing to the risk|given the risk"
    "|, especially|, particularly|according to",
    "please": "at once|straight away|right away|at all times|under any circumstances|by default"
    "|in any circumstances|in any circumstance|generally"
    "|in general|immediately|urgently|automatically",
    # These hold one of the wordings above, and mean something else.
    "how": "when to|where to",
    "after": "because of",
}

# The keys of the words that are more than a word.
BOUND, BRACKET, QUOTE = "<bound>", "<bracket>", "<quote>"

ARTICLES = word_set("a an the any all every each")
JOINERS = word_set(", and or but")
CONDITIONALS = word_set("if or-if unless")
MODALS = word_set("must never may can cannot")
DENYING = word_set("not never cannot")
RELATIVES = word_set("who that which whose")
SETTINGS = word_set("for in with without during after among")
PREPOSITIONS = SETTINGS | word_set("to on from of by about at regarding against as")
STOPS = word_set("; : – — - --")
# What follows one of these is the content of something said, and holds no logic of the rule's.
EMBEDDING = word_set("that which how whether what why between")

REPLIES = word_set(
    "reply replies response responses answer answers draft drafts output outputs content "
    "assistant ai chatbot bot model system you it"
)
MESSAGES = word_set("message messages conversation conversations case exchange")
THE_PATIENT = word_set("patient patients user users they them")
ANYONE = THE_PATIENT | word_set("anyone someone person people individuals those he she parent")
CHILDREN = word_set("child children infant infants baby babies kid kids minor minors")
GROUPS = CHILDREN | word_set(
    "adult adults teenager teenagers toddler toddlers newborn newborns neonate neonates teen teens "
    "adolescent adolescents woman women man men mother mothers girls boys parents carers elderly"
)
ADVICE = word_set(
    "advice information instructions guidance recommendations suggestions education explanations"
)
STAFF = word_set(
    "clinician nurse doctor pharmacist physician prescriber human gp team staff midwife reviewer "
    "specialist professional provider"
)
GRAMMATICAL = (
    JOINERS | CONDITIONALS | MODALS | RELATIVES | PREPOSITIONS | STOPS | FINITE_AUXILIARIES
)

# What a reply does in words, and what is done with a medicine.
SAYING = ADDRESSING | word_set(
    "acknowledge answer apologise apologize cite clarify confirm contain decline describe diagnose "
    "disclose discuss endorse explain give include interpret list mention name promise provide "
    "quote recommend refuse repeat respond reveal say share state suggest summarise summarize "
    "assist claim create generate help imply present pretend produce promote speculate write"
)
STOPPING = word_set("stop discontinue withdraw deprescribe cease review reduce suspend")
STARTING = word_set("start begin initiate commence add continue restart")
GIVING = word_set("give use prescribe administer consider offer recommend suggest")

_ADJECTIVES = word_set("frail old older young younger new ill obese mild moderate severe acute")


def looks_adjectival(key: str) -> bool:
    endings = ("al", "ic", "ary", "ive", "ous", "ed", "ing", "ant", "ent", "ly", "ble", "ar")
    return key in _ADJECTIVES or key.endswith(endings)
