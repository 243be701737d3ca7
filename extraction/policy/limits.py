"""Sizes past which a policy is refused, or a sentence is listed unread.

`docs/policy-files.md` and `docs/policies.md` list them.
"""

FILE_BYTES = 20_000_000  # of a Word or PDF file
POLICY_BYTES = 200_000  # of text
UNPACKED_BYTES = 200_000_000  # of a Word file
UNPACKED_TEXT_BYTES = 30_000_000  # of all but its pictures
WORD_PIECES = 100_000  # paragraphs, cells and runs of text
PDF_PAGES = 150
PDF_SECONDS = 45
PDF_MEMORY_BYTES = 1_000_000_000
LINES = 10_000
SENTENCES = 1_000
# Each passage repeats its headings, lead-ins and exceptions.
PASSAGE_CHARACTERS_IN_ALL = 3_000_000
EXAMPLES = 200
PURPOSE_CHARACTERS = 10_000
SENTENCE_CHARACTERS = 600
