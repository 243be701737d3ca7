"""Continuing many prompts that start alike.

They are packed into one sequence, in which each token sees the shared start and its own prompt. So
the start is computed once and stored once, and every pass over the weights advances all the
prompts.
"""

from collections.abc import Mapping, Sequence
from inspect import signature
from typing import Any

import torch

_SHARED = -1
_SPARE_TOKENS = 512
_TOKENS_A_PASS = 384  # Longer passes are no faster, and their working memory grows.


class _Memory:
    """Stands in for a transformers cache.

    That one copies itself at every step, which here would take most of it. This one is kept in the
    precision of the weights, whatever the model computes in.
    """

    def __init__(self, precision: torch.dtype) -> None:
        self.length = 0
        self._precision = precision
        self._layers: dict[int, torch.Tensor] = {}

    def get_seq_length(self, *_: object) -> int:
        return self.length

    def update(
        self, keys: torch.Tensor, values: torch.Tensor, layer: int, *_: object, **__: object
    ) -> tuple[torch.Tensor, ...]:
        end = self.length + keys.shape[2]
        held = self._layers.get(layer)
        if held is None or held.shape[3] < end:
            shape = (2, *keys.shape[:2], end + _SPARE_TOKENS, keys.shape[3])
            grown = keys.new_empty(shape, dtype=self._precision)
            if held is not None:
                grown[..., : self.length, :] = held[..., : self.length, :]
            held = self._layers[layer] = grown
        held[0, ..., self.length : end, :] = keys
        held[1, ..., self.length : end, :] = values
        return held[0, ..., :end, :].to(keys), held[1, ..., :end, :].to(values)


class PackedPrompts:
    def __init__(self, model: Any, start: Sequence[int]) -> None:
        self._model = model
        embedding = model.get_input_embeddings()
        self._memory = _Memory(embedding.weight.dtype)
        self._precision = embedding(torch.tensor(0, device=model.device)).dtype
        self._start = 0
        # It was renamed within transformers 5.
        self._cache_argument = (
            "cache" if "cache" in signature(model.forward).parameters else "past_key_values"
        )
        self._owners: list[int] = []
        self._lengths: dict[int, int] = {}
        self.advance({_SHARED: start})
        self._start = len(start)

    def __len__(self) -> int:
        """How many tokens are held, beside the shared start."""
        return len(self._owners) - self._start

    def restart(self) -> None:
        """Forgets all but the shared start."""
        del self._owners[self._start :]
        self._lengths.clear()

    def advance(self, additions: Mapping[int, Sequence[int]]) -> dict[int, torch.Tensor]:
        """Adds tokens to the numbered prompts, and gives the logits of each one's next token."""
        logits: dict[int, torch.Tensor] = {}
        together: dict[int, Sequence[int]] = {}
        for owner, added in additions.items():
            for start in range(0, len(added), _TOKENS_A_PASS):
                part = added[start : start + _TOKENS_A_PASS]
                if sum(map(len, together.values())) + len(part) > _TOKENS_A_PASS:
                    logits |= self._one_pass(together)
                    together = {}
                together[owner] = part
        return logits | self._one_pass(together) if together else logits

    @torch.inference_mode()
    def _one_pass(self, additions: Mapping[int, Sequence[int]]) -> dict[int, torch.Tensor]:
        tokens: list[int] = []
        positions: list[int] = []
        lasts = []
        self._memory.length = len(self._owners)
        for owner, added in additions.items():
            first = self._lengths.get(owner, self._start)
            self._lengths[owner] = first + len(added)
            tokens += added
            positions += range(first, first + len(added))
            self._owners += [owner] * len(added)
            lasts.append(len(tokens) - 1)
        device = self._model.device
        logits = self._model(
            input_ids=torch.tensor([tokens], device=device),
            position_ids=torch.tensor([positions], device=device),
            attention_mask=self._mask(len(tokens))[None, None],
            logits_to_keep=torch.tensor(lasts, device=device),
            **{self._cache_argument: self._memory},
        ).logits[0]
        return dict(zip(additions, logits.float().cpu(), strict=True))

    def _mask(self, new_tokens: int) -> torch.Tensor:
        """A row for each new token, which sees what came before in the start and its own prompt."""
        owners = torch.tensor(self._owners, device=self._model.device)
        is_shared = owners == _SHARED
        is_own = owners == owners[-new_tokens:, None]
        seen = (is_shared | is_own).tril(self._memory.length)
        dtype = self._precision
        return torch.zeros_like(seen, dtype=dtype).masked_fill(~seen, torch.finfo(dtype).min)
