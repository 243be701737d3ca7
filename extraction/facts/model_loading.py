"""Loading a transformers model from a folder, onto the best device there is."""

from pathlib import Path
from typing import Any

import torch
from transformers import AutoTokenizer

from extraction.facts.errors import ReaderUnavailable
from extraction.facts.settings import ReaderSettings


def load(
    kind: Any,
    folder: Path,
    settings: ReaderSettings,
    *,
    in_native_precision: bool = False,
    never_widened: bool = False,
) -> tuple[Any, Any]:
    """The tokenizer and the model. No code from the folder is run, and "[SEP]" stays text.

    With `never_widened`, weights that were saved in half precision are not copied into float32.
    """
    device = settings.device or _best_device()
    safely = {"local_files_only": True, "trust_remote_code": False}
    try:
        tokenizer = AutoTokenizer.from_pretrained(folder, split_special_tokens=True, **safely)
        precision = torch.float32
        if in_native_precision:
            precision = precision_for(torch.device(device), settings)
        dtype = "auto" if never_widened and precision is torch.float32 else precision
        model = kind.from_pretrained(folder, dtype=dtype, use_safetensors=True, **safely)
        return tokenizer, model.to(device).eval().requires_grad_(False)
    except Exception as error:
        raise ReaderUnavailable(
            f"The model in {folder} cannot be loaded on {device} ({type(error).__name__}). "
            "It needs config.json, a tokenizer and .safetensors weights, and enough free memory. "
            "If it was downloaded and is damaged, delete it to download it again. "
            "GUARDAPP_DEVICE=cpu avoids a GPU."
        ) from None


def _best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    if torch.mps.is_available():
        return "mps"
    return "cpu"


def precision_for(device: torch.device, settings: ReaderSettings) -> torch.dtype:
    """bfloat16 is faster where the hardware has it, and much slower where it is emulated."""
    if settings.precision == "bfloat16":
        return torch.bfloat16
    if not settings.precision and _has_bfloat16(device):
        return torch.bfloat16
    return torch.float32


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    # This test is private to torch, so a later version may not have it.
    cpu_has_it = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    return device.type == "cpu" and bool(cpu_has_it())
