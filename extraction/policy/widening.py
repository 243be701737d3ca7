"""Computing in float32 with weights that stay in the half-size form in which they were saved.

A processor without bfloat16 emulates it very slowly, and a float32 copy of the weights would take
twice the memory. Widened a block at a time, they are still in the cache when they are multiplied.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

_BLOCK_WEIGHTS = 2**20


class _WideningLinear(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight = linear.weight
        self.bias = linear.bias

    def forward(self, inputs: Tensor) -> Tensor:
        rows = max(1, _BLOCK_WEIGHTS // self.weight.shape[1])
        blocks = torch.split(self.weight, rows)
        products = [functional.linear(inputs, block.float()) for block in blocks]
        outputs = torch.cat(products, dim=-1)
        return outputs if self.bias is None else outputs + self.bias


def widen_as_needed(model: nn.Module) -> None:
    """The model then answers as it would if it had been loaded in float32."""
    for holder in list(model.modules()):
        if isinstance(holder, nn.Embedding):
            holder.register_forward_hook(lambda _module, _inputs, vectors: vectors.float())
        elif not isinstance(holder, nn.Linear):
            for small in holder.parameters(recurse=False):
                small.data = small.data.float()
        for name, child in holder.named_children():
            if isinstance(child, nn.Linear):
                setattr(holder, name, _WideningLinear(child))
