"""DeBERTa-v3 classification with the arithmetic that cannot change the answer left out.

The stock forward pass projects all 512 relative positions in every layer of every call, attends to all of them however
short the text, and computes a last layer of which only the first token is used. On sentences that is most of the work.
"""

from contextlib import suppress
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

_USUAL_ROWS = 512


def fits(config: Any) -> bool:
    """Whether the model is built exactly as this module assumes. Any other runs through transformers."""
    return bool(
        config.model_type == "deberta-v2"
        and getattr(config, "relative_attention", False)
        and getattr(config, "share_att_key", False)
        and set(config.pos_att_type or ()) == {"c2p", "p2c"}
        and not getattr(config, "conv_kernel_size", 0)
    )


class LeanDeberta:
    """Takes over the model. Matrix products run in `precision`; sums and normalisation stay in float32."""

    @torch.no_grad()
    def __init__(self, model: Any, precision: torch.dtype) -> None:
        self._model, self._precision = model, precision
        self._heads: int = model.config.num_attention_heads
        self._encoder = model.deberta.encoder
        positions = self._encoder.get_rel_embedding()
        self._reach = len(positions) // 2
        self._scale = (3 * model.config.hidden_size / self._heads) ** -0.5
        self._positions = []
        for layer in self._encoder.layer:
            attention = layer.attention.self
            projected = (attention.query_proj(positions), attention.key_proj(positions))
            self._positions.append([(self._by_head(each) * self._scale).to(precision) for each in projected])
            for part in (attention, layer.attention.output.dense, layer.intermediate, layer.output.dense):
                part.to(precision)
            if model.device.type == "cpu":
                _pack_weights(layer)

    def __call__(self, input_ids: Tensor, attention_mask: Tensor, token_type_ids: Tensor | None = None) -> Tensor:
        hidden = self._model.deberta.embeddings(input_ids, token_type_ids, mask=attention_mask)
        distances = (self._encoder.get_rel_pos(hidden)[0] + self._reach).clamp(0, 2 * self._reach - 1)
        in_reach = slice(int(distances.min()), int(distances.max()) + 1)
        distances = distances - in_reach.start
        padding = (attention_mask == 0)[:, None, None, :]
        for layer, (as_queries, as_keys) in zip(self._encoder.layer, self._positions, strict=True):
            wanted = 1 if layer is self._encoder.layer[-1] else hidden.shape[1]
            attended = self._attend(
                layer.attention.self, hidden, as_queries[:, in_reach], as_keys[:, in_reach], distances[:wanted], padding
            )
            hidden = layer.attention.output.LayerNorm(hidden[:, :wanted] + layer.attention.output.dense(attended))
            hidden = layer.output.LayerNorm(hidden + layer.output.dense(layer.intermediate(hidden.to(self._precision))))
        logits: Tensor = self._model.classifier(self._model.pooler(hidden))
        return logits

    def _attend(
        self, attention: Any, hidden: Tensor, as_queries: Tensor, as_keys: Tensor, distances: Tensor, padding: Tensor
    ) -> Tensor:
        hidden = hidden.to(self._precision)
        queries = self._by_head(attention.query_proj(hidden[:, : len(distances)]))
        keys, values = self._by_head(attention.key_proj(hidden)), self._by_head(attention.value_proj(hidden))
        to_positions = _against(queries, as_keys, distances)
        from_positions = _against(keys, as_queries, distances.T).transpose(-1, -2)
        bias = (to_positions + from_positions).masked_fill_(padding, -torch.inf)
        attended = functional.scaled_dot_product_attention(queries, keys, values, bias, scale=self._scale)
        return attended.transpose(1, 2).flatten(2)

    def _by_head(self, vectors: Tensor) -> Tensor:
        return torch.unflatten(vectors, -1, (self._heads, -1)).transpose(-2, -3)


class _PackedLinear(torch.nn.Module):
    """oneDNN rearranges a weight matrix for every product, unless it is given one already arranged."""

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(linear.weight, _USUAL_ROWS)
        self._bias = linear.bias
        self(linear.weight[:1])

    def forward(self, vectors: Tensor) -> Any:
        return torch.ops.mkldnn._linear_pointwise(vectors, self._weight, self._bias, "none", [], "")


def _pack_weights(layer: torch.nn.Module) -> None:
    """The operators are private to torch, and some builds lack them. Plain layers give the same results."""
    with suppress(AttributeError, RuntimeError):
        for part in list(layer.modules()):
            for name, child in list(part.named_children()):
                if isinstance(child, torch.nn.Linear):
                    setattr(part, name, _PackedLinear(child))


def _against(tokens: Tensor, positions: Tensor, distances: Tensor) -> Tensor:
    """Each token's product with the position of every other, as [batch, head, token, other]."""
    products = torch.einsum("bhtd,hpd->bhtp", tokens, positions)
    return products.gather(-1, distances.expand(*tokens.shape[:2], -1, -1))
