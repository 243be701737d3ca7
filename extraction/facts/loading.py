"""Loading a transformers model from a folder, onto the best device there is."""

from pathlib import Path
from typing import Any

import torch
from transformers import AutoTokenizer

from extraction.facts.errors import ReaderUnavailable
from extraction.facts.settings import ReaderSettings


def load(kind: Any, folder: Path, settings: ReaderSettings, *, in_native_precision: bool = False) -> tuple[Any, Any]:
    """The tokenizer and the model. No code from the folder is run, and "[SEP]" in a text stays text."""
    device = settings.device or ("cuda" if torch.cuda.is_available() else "mps" if torch.mps.is_available() else "cpu")
    safely = {"local_files_only": True, "trust_remote_code": False}
    try:
        tokenizer = AutoTokenizer.from_pretrained(folder, split_special_tokens=True, **safely)
        precision = precision_for(torch.device(device), settings) if in_native_precision else torch.float32
        model = kind.from_pretrained(folder, dtype=precision, use_safetensors=True, **safely)
        return tokenizer, model.to(device).eval().requires_grad_(False)
    except Exception as error:
        raise ReaderUnavailable(
            f"The model in {folder} cannot be loaded on {device} ({type(error).__name__}). It needs config.json, a "
            "tokenizer and .safetensors weights, and enough free memory. If it was downloaded and is damaged, delete "
            "it to download it again. GUARDAPP_DEVICE=cpu avoids a GPU."
        ) from None


def precision_for(device: torch.device, settings: ReaderSettings) -> torch.dtype:
    """bfloat16 is several times faster where the hardware has it, and much slower where it is emulated."""
    if settings.precision:
        native = settings.precision == "bfloat16"
    elif device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    return torch.bfloat16 if native else torch.float32
