"""A natural language inference (NLI) model: how strongly does a passage imply a statement?"""

import hashlib
import logging
import math
import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForSequenceClassification

from extraction.facts import deberta
from extraction.facts.deadlines import stop_if_abandoned
from extraction.facts.errors import ReaderUnavailable
from extraction.facts.model_loading import load, precision_for
from extraction.facts.nli_questions import Pair
from extraction.facts.settings import ReaderSettings

Tokens = dict[str, list[int]]

_MOST_TOKENS = 512
_CPU_BATCH_TOKENS = 1024
_GPU_BATCH_TOKENS = 16_384
_LEAST_FILL = 0.8
_PAIRS_AT_ONCE = 4096
_REMEMBERED = 200_000
logger = logging.getLogger(__name__)


class Entailment:
    def __init__(self, folder: Path, settings: ReaderSettings) -> None:
        self._tokenizer, model = load(AutoModelForSequenceClassification, folder, settings)
        labels = model.config.id2label
        entailing = [index for index in labels if labels[index].lower().startswith("entail")]
        if len(entailing) != 1 or model.config.num_labels < 2:
            raise ReaderUnavailable(
                f"The model in {folder} has no “entailment” label. "
                "Set GUARDAPP_MODEL to a zero-shot NLI model."
            )
        self._entailed = entailing[0]
        self._others = [each for each in range(model.config.num_labels) if each != self._entailed]
        self._device = model.device
        self._most_tokens = min(_MOST_TOKENS, self._tokenizer.model_max_length)
        self._logits: Any = lambda **inputs: model(**inputs).logits
        if deberta.fits(model.config):
            self._logits = deberta.LeanDeberta(model, precision_for(model.device, settings))
        self._remembered: OrderedDict[bytes, float] = OrderedDict()
        self._lock = threading.Lock()
        self.pairs_scored = 0

    def log_odds(self, pairs: Sequence[Pair]) -> list[float]:
        """One for each pair, or NaN where the model failed. Recent ones are remembered by hash."""
        keys = {pair: _hash(pair) for pair in pairs}
        with self._lock:
            known: dict[Pair, float] = {}
            for pair, key in keys.items():
                if key in self._remembered:
                    known[pair] = self._remembered.pop(key)  # It goes back in as the newest.
            fresh = [pair for pair in keys if pair not in known]
            for start in range(0, len(fresh), _PAIRS_AT_ONCE):
                some = fresh[start : start + _PAIRS_AT_ONCE]
                known.update(zip(some, self._score(some), strict=True))
            for pair, odds in known.items():
                if not math.isnan(odds):
                    self._remembered[keys[pair]] = odds
            while len(self._remembered) > _REMEMBERED:
                self._remembered.popitem(last=False)
            self.pairs_scored += len(fresh)
        return [known[pair] for pair in pairs]

    def forget(self) -> None:
        with self._lock:
            self._remembered.clear()

    def _score(self, pairs: Sequence[Pair]) -> list[float]:
        """A pair that had to be cut into pieces gets the log-odds of its best piece."""
        pieces = [
            (index, tokens) for index, pair in enumerate(pairs) for tokens in self._tokenized(*pair)
        ]
        pieces.sort(key=lambda piece: -len(piece[1]["input_ids"]))
        scored = []
        for batch in self._batches([tokens for _, tokens in pieces]):
            stop_if_abandoned()
            scored += self._run(batch)
        best = [-math.inf] * len(pairs)
        for (index, _), odds in zip(pieces, scored, strict=True):
            best[index] = max(best[index], odds) if math.isfinite(odds) else math.nan
        return best

    def _tokenized(self, passage: str, statement: str) -> list[Tokens]:
        """A passage of too many tokens, such as a table of results, is halved until it fits."""
        tokens = self._tokenizer(passage, statement, verbose=False)
        if len(tokens["input_ids"]) <= self._most_tokens:
            return [dict(tokens)]
        if len(self._tokenizer(statement, verbose=False)["input_ids"]) > self._most_tokens // 2:
            raise ReaderUnavailable(
                "The fact's sentence is too long for the model. Shorten it, or split the fact."
            )
        part = len(passage) * 3 // 5  # The halves overlap.
        first_half = self._tokenized(passage[:part], statement)
        second_half = self._tokenized(passage[-part:], statement)
        return first_half + second_half

    def _batches(self, longest_first: Sequence[Tokens]) -> Iterator[Sequence[Tokens]]:
        """Pieces of like length go together, since padding costs as much as text."""
        budget = _CPU_BATCH_TOKENS if self._device.type == "cpu" else _GPU_BATCH_TOKENS
        start = 0
        while start < len(longest_first):
            width = len(longest_first[start]["input_ids"])
            most = longest_first[start : start + max(1, budget // width)]
            batch = [tokens for tokens in most if len(tokens["input_ids"]) >= _LEAST_FILL * width]
            yield batch
            start += len(batch)

    def _run(self, batch: Sequence[Tokens]) -> list[float]:
        try:
            with torch.inference_mode():
                inputs = self._tokenizer.pad(list(batch), return_tensors="pt").to(self._device)
                logits = self._logits(**inputs)
                odds = logits[:, self._entailed] - logits[:, self._others].logsumexp(1)
                return list(odds.tolist())
        except (RuntimeError, IndexError, MemoryError) as error:
            logger.warning(
                "The model failed on a batch of %d: %s", len(batch), type(error).__name__
            )
        if len(batch) == 1:
            return [math.nan]
        # One at a time, so that a bad piece fails alone.
        return [self._run([tokens])[0] for tokens in batch]


def _hash(pair: Pair) -> bytes:
    return hashlib.blake2b(repr(pair).encode(), digest_size=16).digest()
