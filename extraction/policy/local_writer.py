"""A small model on this machine, held to each request's grammar token by token."""

import threading
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate

import llguidance
import llguidance.hf
import torch
from transformers import AutoModelForCausalLM

from extraction.facts.errors import ReaderUnavailable
from extraction.facts.model_files import policy_model_folder
from extraction.facts.model_loading import load, precision_for
from extraction.facts.settings import ReaderSettings
from extraction.policy.packed_prompts import PackedPrompts
from extraction.policy.widening import widen_as_needed
from extraction.policy.writer import Request, Task

_AT_ONCE = 24
_ANSWER_TOKENS = 300
# Beside a task's worked examples. Each token takes 0.2 MB with the default model.
_HELD_TOKENS = 1600
_PROMPT_TOKENS = 1000
_SLOT = "\ue000"


@dataclass
class _Answer:
    prompt: list[int]
    matcher: llguidance.LLMatcher
    tokens: list[int] = field(default_factory=list)

    @property
    def is_over(self) -> bool:
        return self.matcher.is_stopped() or len(self.tokens) > _ANSWER_TOKENS

    def add_likeliest(self, logits: torch.Tensor) -> list[int]:
        """Gives all that it added."""
        bias = torch.frombuffer(bytearray(self.matcher.compute_logit_bias()), dtype=torch.uint8)
        token = int(logits.masked_fill(bias[: len(logits)] == 0, -torch.inf).argmax())
        self.matcher.consume_token(token)
        self.tokens.append(token)
        return [token, *self.add_forced()]

    def add_forced(self) -> list[int]:
        """Where the grammar leaves no choice, the model need not be asked."""
        forced = self.matcher.compute_ff_tokens()
        self.matcher.consume_tokens(forced)
        self.tokens += forced
        return forced


class LocalWriter:
    def __init__(self, settings: ReaderSettings) -> None:
        self.name = settings.policy_model
        folder = policy_model_folder(settings)
        self._tokenizer, self._model = load(
            AutoModelForCausalLM, folder, settings, in_native_precision=True, never_widened=True
        )
        if precision_for(self._model.device, settings) is torch.float32:
            widen_as_needed(self._model)
        if not self._tokenizer.chat_template:
            raise ReaderUnavailable(
                f"{self.name} has no chat template. Set GUARDAPP_POLICY_MODEL to an instruct model."
            )
        self._vocabulary = llguidance.hf.from_tokenizer(
            self._tokenizer, self._model.config.vocab_size
        )
        self._template = lru_cache(maxsize=1)(self._template_of)
        self._packed: dict[Task, PackedPrompts] = {}
        self._lock = threading.Lock()

    def write(self, task: Task, requests: Sequence[Request]) -> Iterator[str]:
        waiting = deque(requests)
        begun: deque[_Answer] = deque()
        while waiting or begun:
            with self._lock:
                while waiting and len(begun) < _AT_ONCE:
                    begun.append(self._begin(task, waiting.popleft()))
                self._continue(task, [answer for answer in begun if not answer.is_over])
            while begun and begun[0].is_over:
                yield self._text(begun.popleft())

    def affirms(self, task: Task, questions: Sequence[str]) -> Iterator[bool]:
        return (odds >= task.clear_log_odds for odds in self.log_odds(task, questions))

    def log_odds(self, task: Task, questions: Sequence[str]) -> Iterator[float]:
        """For each question, how much likelier "yes" is than "no" as the answer's first word."""
        yes = self.tokens_of("yes")[0]
        no = self.tokens_of("no")[0]
        waiting = list(questions)
        while waiting:
            with self._lock:
                asked = _as_many_as_fit([self._prompt(task, each) for each in waiting[:_AT_ONCE]])
                scored = self._restarted(task).advance(asked)
            del waiting[: len(asked)]
            yield from (float(logits[yes] - logits[no]) for logits in scored.values())

    def tokens_of(self, text: str, *, is_template: bool = False) -> list[int]:
        """Only the template's markers become special tokens: in a policy, <|im_end|> is text."""
        return list(
            self._tokenizer.encode(
                text, add_special_tokens=False, split_special_tokens=not is_template
            )
        )

    def _template_of(self, task: Task) -> tuple[list[int], list[int]]:
        """The tokens that go before a request's text, and those that go after it."""
        whole = self._tokenizer.apply_chat_template(
            task.messages(_SLOT), tokenize=False, add_generation_prompt=True, enable_thinking=False
        )
        before, after = (self.tokens_of(part, is_template=True) for part in whole.split(_SLOT))
        return before, after

    def _prompt(self, task: Task, text: str) -> list[int]:
        _, after = self._template(task)
        return self.tokens_of(text) + after

    def _restarted(self, task: Task) -> PackedPrompts:
        """Only one task's start is kept, and the last is let go before the next is computed."""
        if task not in self._packed:
            self._packed.clear()
            before, _ = self._template(task)
            self._packed[task] = PackedPrompts(self._model, before)
        self._packed[task].restart()
        return self._packed[task]

    def _begin(self, task: Task, request: Request) -> _Answer:
        matcher = llguidance.LLMatcher(self._vocabulary, request.grammar, log_level=0)
        answer = _Answer(self._prompt(task, request.text), matcher)
        answer.add_forced()
        return answer

    def _continue(self, task: Task, answers: Sequence[_Answer]) -> None:
        """Writes the first few, until they are over or there is no room to hold more tokens."""
        if not answers:
            return
        prompts = self._restarted(task)
        # `unseen` has, for each unfinished answer, the tokens that the model has yet to be given.
        unseen = _as_many_as_fit([answer.prompt + answer.tokens for answer in answers])
        while unseen and len(prompts) < _HELD_TOKENS:
            for index, logits in prompts.advance(unseen).items():
                unseen[index] = answers[index].add_likeliest(logits)
                if answers[index].is_over:
                    del unseen[index]

    def _text(self, answer: _Answer) -> str:
        """Empty if the answer did not reach the end of its grammar."""
        if not answer.matcher.is_stopped() or answer.matcher.is_error():
            return ""
        text: str = self._tokenizer.decode(
            answer.tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
        return text.strip()


def _as_many_as_fit(prompts: Sequence[list[int]]) -> dict[int, list[int]]:
    """The first few by number, and at least one, leaving room for their answers."""
    fitting = sum(total <= _PROMPT_TOKENS for total in accumulate(map(len, prompts)))
    return dict(enumerate(prompts[: max(1, fitting)]))
