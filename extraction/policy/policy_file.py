"""A policy as its author wrote it, read from Word, PDF, text, Markdown or Unmask's YAML."""

import io
import re
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict

from extraction.policy import limits
from extraction.policy.documents.characters import cleaned, one_line
from extraction.policy.documents.files import contents_of
from extraction.policy.documents.layout import blocks_in
from extraction.policy.documents.sections import nested
from extraction.policy.documents.whole_sections import loose_exceptions
from extraction.policy.passages import Passage
from extraction.policy.sentences import sentences_and_passages
from rulebase import spellings
from rulebase.errors import InputError
from rulebase.fields import Part, Sentence, Text
from rulebase.formats.documents import read_document
from rulebase.formats.text import encoding_of
from rulebase.formats.validation import validated

_YAML_KEY = re.compile(r"^ {0,8}[\"']?(rules|system_prompt|checks)[\"']? *:", re.MULTILINE)
_OPENS_AS_YAML = re.compile(r"(?:[ \t]*(?:#.*|---.*|%YAML.*)?\n)*+ *[\"']?[a-z_]+[\"']? *:")
_FENCED_YAML = re.compile(r"\A\s*```(?:ya?ml|json)\n(.*)```\s*\Z", re.DOTALL)


def _yes_or_no(given: object) -> bool:
    answer = spellings.yes_or_no(str(given))
    if answer is None:
        raise ValueError("must be true or false")
    return answer


class LabelledExample(Part):
    model_config = ConfigDict(extra="ignore")

    content: Sentence
    should_block: Annotated[bool, BeforeValidator(_yes_or_no)]
    reasoning: Text = ""


class Policy(Part):
    name: Sentence
    sentences: tuple[Sentence, ...]
    purpose: Text = ""
    examples: tuple[LabelledExample, ...] = ()
    # Where each sentence came from, in the same order. Empty if only the sentences are known.
    passages: tuple[Passage, ...] = ()
    warnings: tuple[Sentence, ...] = ()  # what of the file was not read, or may be misread

    @property
    def sources(self) -> tuple[Passage, ...]:
        """A passage for each sentence."""
        return self.passages or tuple(Passage(text=sentence) for sentence in self.sentences)


def _with_other_keys(rule: dict[str, Any], text_key: str) -> Any:
    """A key such as `applies_to` is a condition of the rule."""
    others = [
        f"{key}: {', '.join(map(str, value)) if isinstance(value, list) else value}"
        for key, value in rule.items()
        if key not in (text_key, "id", "name", "source") and value
    ]
    if others and isinstance(rule[text_key], str):
        return f"{rule[text_key].strip()} ({'; '.join(others)})"
    return rule[text_key]


def _rule_text(given: Any) -> Any:
    """YAML reads `- Block: doses` as a key and its value."""
    if not isinstance(given, dict):
        return given or ""
    for key in ("text", "rule", "description"):
        if key in given:
            return _with_other_keys(given, key)
    if len(given) == 1:
        ((key, value),) = given.items()
        if isinstance(value, str):
            return f"{key}: {value}"
        if isinstance(value, list) and all(isinstance(item, str) for item in value):
            return "\n- ".join([f"{key}:", *value])
    return given or ""


class _UnmaskPolicy(Part):
    model_config = ConfigDict(extra="ignore")

    name: Text = ""
    system_prompt: Text = ""
    rules: Annotated[
        tuple[Annotated[Text, BeforeValidator(_rule_text)], ...],
        BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
    ]
    examples: tuple[LabelledExample, ...] = ()


def parse_policy(content: bytes | str, name: str, purpose: str = "") -> Policy:
    """`name` is used where the file gives none. `purpose` is added to the file's own."""
    contents = contents_of(content) if isinstance(content, bytes) else None
    if contents:
        written = _UnmaskPolicy(rules=())
        blocks = nested(contents.blocks)
    else:
        text = cleaned(_decoded(content))
        written = _as_yaml(text) or _UnmaskPolicy(rules=(text,))
        blocks = [block for rule in written.rules for block in nested(blocks_in(cleaned(rule)))]
    sentences, passages = sentences_and_passages(blocks)
    warnings = [*(contents.warnings if contents else ()), *loose_exceptions(passages)]
    purposes = (one_line(each) for each in (purpose, written.system_prompt))
    purpose = "\n".join(dict.fromkeys(filter(None, purposes)))
    if not sentences:
        raise InputError("the policy holds no sentences")
    if len(written.examples) > limits.EXAMPLES:
        raise InputError(f"examples: there are more than {limits.EXAMPLES}")
    if len(purpose) > limits.PURPOSE_CHARACTERS:
        raise InputError(f"the purpose is longer than {limits.PURPOSE_CHARACTERS:,} characters")
    name = written.name.strip() or cleaned(name).strip() or "Untitled policy"
    return Policy(
        name=name,
        sentences=sentences,
        passages=passages,
        purpose=purpose,
        examples=written.examples,
        warnings=tuple(warnings),
    )


def _decoded(content: bytes | str) -> str:
    if len(content) > limits.POLICY_BYTES:
        raise InputError(
            f"the policy is larger than {limits.POLICY_BYTES // 1000} kB; read it in parts"
        )
    if isinstance(content, str):
        return content
    try:
        return content.decode(encoding_of(io.BytesIO(content)))
    except UnicodeError:
        raise InputError("the file's text is damaged; save it again as UTF-8") from None


def _as_yaml(text: str) -> _UnmaskPolicy | None:
    text = _FENCED_YAML.sub(r"\1", text)
    is_json = re.match(r'\s*\{\s*"', text)
    if not is_json and not (_OPENS_AS_YAML.match(text) and _YAML_KEY.search(text)):
        return None
    document = read_document(text)
    if not isinstance(document.data, dict):
        return None
    if "checks" in document.data or document.data.get("kind") == "regex":
        raise InputError(
            "this is already a rulebook or a regex manifest, not a policy in prose; "
            "import it as it is"
        )
    return validated(_UnmaskPolicy, document)
