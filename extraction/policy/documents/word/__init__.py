"""Reading a Word file (.docx), with python-docx."""

from extraction.policy.documents.word.body import word_contents

__all__ = ["word_contents"]
