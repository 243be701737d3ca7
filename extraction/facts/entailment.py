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
from extraction.facts.errors import ReaderUnavailable
from extraction.facts.loading import load, precision_for
from extraction.facts.settings import ReaderSettings

Pair = tuple[str, str]
Tokens = dict[str, list[int]]

_MOST_TOKENS = 512
_CPU_BATCH_TOKENS, _GPU_BATCH_TOKENS = 1024, 16_384
_LEAST_FILL = 0.8
_PAIRS_AT_ONCE = 4096
_REMEMBERED = 200_000
logger = logging.getLogger(__name__)


class Entailment:
    def __init__(self, folder: Path, settings: ReaderSettings) -> None:
        self._tokenizer, model = load(AutoModelForSequenceClassification, folder, settings)
        labels = [index for index, label in model.config.id2label.items() if label.lower().startswith("entail")]
        if len(labels) != 1 or model.config.num_labels < 2:
            raise ReaderUnavailable(
                f"The model in {folder} has no “entailment” label. Set GUARDAPP_MODEL to a zero-shot NLI model."
            )
        self._entailed = labels[0]
        self._others = [index for index in range(model.config.num_labels) if index != self._entailed]
        self._device = model.device
        self._most_tokens = min(_MOST_TOKENS, self._tokenizer.model_max_length)
        self._logits: Any = lambda **inputs: model(**inputs).logits
        if deberta.fits(model.config):
            self._logits = deberta.LeanDeberta(model, precision_for(model.device, settings))
        self._remembered: OrderedDict[bytes, float] = OrderedDict()
        self._lock = threading.Lock()
        self.pairs_scored = 0

    def log_odds(self, pairs: Sequence[Pair]) -> list[float]:
        """One for each (passage, statement), NaN where the model failed. Recent pairs are remembered by hash."""
        keys = {pair: hashlib.blake2b(repr(pair).encode(), digest_size=16).digest() for pair in pairs}
        with self._lock:
            known = {pair: self._remembered.pop(key) for pair, key in keys.items() if key in self._remembered}
            fresh = [pair for pair in keys if pair not in known]
            for start in range(0, len(fresh), _PAIRS_AT_ONCE):
                some = fresh[start : start + _PAIRS_AT_ONCE]
                known.update(zip(some, self._score(some), strict=True))
            self._remembered.update((keys[pair], odds) for pair, odds in known.items() if not math.isnan(odds))
            while len(self._remembered) > _REMEMBERED:
                self._remembered.popitem(last=False)
            self.pairs_scored += len(fresh)
        return [known[pair] for pair in pairs]

    def forget(self) -> None:
        with self._lock:
            self._remembered.clear()

    def _score(self, pairs: Sequence[Pair]) -> list[float]:
        pieces = [(index, tokens) for index, pair in enumerate(pairs) for tokens in self._tokenized(*pair)]
        pieces.sort(key=lambda piece: -len(piece[1]["input_ids"]))
        scored = (odds for batch in self._batches([tokens for _, tokens in pieces]) for odds in self._run(batch))
        best = [-math.inf] * len(pairs)
        for (index, _), odds in zip(pieces, scored, strict=True):
            best[index] = max(best[index], odds) if math.isfinite(odds) else math.nan
        return best

    def _tokenized(self, passage: str, statement: str) -> list[Tokens]:
        """A passage of too many tokens, as in Chinese or a table of results, is halved until its parts fit."""
        tokens = self._tokenizer(passage, statement, verbose=False)
        if len(tokens["input_ids"]) <= self._most_tokens:
            return [dict(tokens)]
        if len(self._tokenizer(statement, verbose=False)["input_ids"]) > self._most_tokens // 2:
            raise ReaderUnavailable("The fact's sentence is too long for the model. Shorten it, or split the fact.")
        part = len(passage) * 3 // 5
        return self._tokenized(passage[:part], statement) + self._tokenized(passage[-part:], statement)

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
                logits = self._logits(**self._tokenizer.pad(list(batch), return_tensors="pt").to(self._device))
                return list((logits[:, self._entailed] - logits[:, self._others].logsumexp(1)).tolist())
        except (RuntimeError, IndexError, MemoryError) as error:
            logger.warning("The model failed on a batch of %d: %s", len(batch), type(error).__name__)
        return [odds for tokens in batch for odds in self._run([tokens])] if len(batch) > 1 else [math.nan]
