"""What an administrator chooses: the model that new facts are pinned to, and how to reach it."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlsplit

from rulebase.errors import InputError

DEFAULT_MODEL = "MoritzLaurer/deberta-v3-large-zeroshot-v2.0"
DEFAULT_POLICY_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


@dataclass(frozen=True)
class ReaderSettings:
    model: str = DEFAULT_MODEL
    policy_model: str = DEFAULT_POLICY_MODEL
    reader: str = ""
    device: str = ""
    precision: str = ""
    chat_url: str = field(default="", repr=False)
    chat_model: str = ""
    chat_version: str = "unstated"
    chat_key: str = field(default="", repr=False)
    chat_timeout: float = 30
    chat_retries: int = 3
    chat_concurrency: int = 4
    chat_live_concurrency: int = 100

    def __post_init__(self) -> None:
        if self.reader not in ("", "local", "chat"):
            raise InputError("GUARDAPP_READER must be local or chat.")
        if self.precision not in ("", "float32", "bfloat16"):
            raise InputError("GUARDAPP_PRECISION must be float32 or bfloat16.")
        if bool(self.chat_url) != bool(self.chat_model):
            raise InputError("Set both GUARDAPP_CHAT_URL and GUARDAPP_CHAT_MODEL.")
        if self.reader == "chat" and not self.chat_url:
            raise InputError("GUARDAPP_READER is chat, so set GUARDAPP_CHAT_URL.")
        if self.chat_url and not _is_web_address(self.chat_url):
            raise InputError("GUARDAPP_CHAT_URL must be an http(s):// address.")
        if not (self.chat_key.isascii() and self.chat_key.isprintable()):
            raise InputError("GUARDAPP_CHAT_KEY must be one line of ASCII.")
        if not 0 < self.chat_timeout < math.inf:
            raise InputError("GUARDAPP_CHAT_TIMEOUT must be a number of seconds above 0.")
        if not 0 <= self.chat_retries <= 10:
            raise InputError("GUARDAPP_CHAT_RETRIES must be from 0 to 10.")
        if not 1 <= self.chat_concurrency <= 64:
            raise InputError("GUARDAPP_CHAT_CONCURRENCY must be from 1 to 64.")
        if not 1 <= self.chat_live_concurrency <= 200:
            raise InputError("GUARDAPP_CHAT_LIVE_CONCURRENCY must be from 1 to 200.")

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> Self:
        """Each field is read from GUARDAPP_ and its name in capitals."""
        given = {}
        for name, kind in cls.__annotations__.items():
            variable = f"GUARDAPP_{name.upper()}"
            text = environment.get(variable, "").strip()
            if not text:
                continue
            try:
                given[name] = kind(text)
            except ValueError:
                wanted = "a whole number" if kind is int else "a number"
                raise InputError(f"{variable} must be {wanted}.") from None
        return cls(**given)

    @property
    def reads_by_chat(self) -> bool:
        return bool(self.chat_url) and self.reader != "local"


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
