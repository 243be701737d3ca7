"""Reading a policy with a chat model, which answers in the rulebook's own structure."""

from extraction.policy.chat.reading import translate

__all__ = ["translate"]
