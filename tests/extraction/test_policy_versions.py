import pytest

from extraction.policy import Proposal, Sentence, parse_policy
from extraction.policy.versions import changes_between
from rulebase.rulebook import Rulebook


def proposal(text, with_passages=True):
    policy = parse_policy(text, "A policy")
    sentences = [
        Sentence(each, passage=passage if with_passages else None)
        for each, passage in zip(policy.sentences, policy.sources, strict=True)
    ]
    return Proposal(Rulebook(), tuple(sentences))


def kinds(old, new):
    return [change.kind for change in changes_between(old, new)]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Block doses.\n\nFlag tests.", "Flag tests\n\nBlock doses.", "unchanged unchanged"),
        ("# Rules v1\n\n1. Block doses.", "# Rules v2\n\n4. Block doses.", "unchanged"),
        ("# Adults\n\nAllow doses.", "# Children\n\nAllow doses.", "changed"),
        ("Block doses if eGFR < 30.", "Block doses if eGFR > 30.", "changed"),
        ("Block doses over 1.5 mg.", "Block doses over 15 mg.", "changed"),
        ("Block doses.", "Flag test results.", "added removed"),
        (
            "Frail means housebound.\n\nBlock doses if frail.\n\nFlag tests.",
            "Frail means housebound or bedbound.\n\nBlock doses if frail.\n\nFlag tests.",
            "changed changed unchanged",
        ),
    ],
)
def test_a_sentence_changes_with_its_words_its_headings_and_its_definitions(old, new, expected):
    assert kinds(proposal(old), proposal(new)) == expected.split()


def test_a_reading_stored_without_headings_is_compared_by_its_sentences():
    text = "# Adults\n\nAllow doses."
    assert kinds(proposal(text, with_passages=False), proposal(text)) == ["unchanged"]
