"""The reader for a small model. Code parses a passage, and the model says what its phrases are."""

from extraction.policy.grammar.reader import translate

__all__ = ["translate"]
