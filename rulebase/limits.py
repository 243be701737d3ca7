"""Sizes past which input is refused.

Each sits well above real use; `docs/operating.md` lists them.
"""

MEGABYTE = 1024 * 1024

RULEBOOK_BYTES = 5 * MEGABYTE
DOCUMENT_DEPTH = 30
DOCUMENT_VALUES = 500_000
DOCUMENT_ITEMS = 100_000  # values that hold keys, each of which can be wrong in several ways
FACTS = 2_000
CHECKS = 5_000
HAZARDS = 1_000
CHOICES = 500
CONDITION_CHARACTERS = 50_000
CONDITION_DEPTH = 50
DEPTH_THROUGH_TERMS = 100
FORMULA_OPERANDS = 200  # counting those of the formulas that it names, each time it names them
SCORE_ITEMS = 200
BANDS = 100  # in one item of a score
UPDATES = 500  # of one remembered fact
NUMBER_DIGITS = 18  # a scaled value must fit a 64-bit column
LITERAL_DIGITS = 40
PATTERN_CHARACTERS = 10_000
PATTERN_REPEATS = 100_000
PATTERN_SECONDS = 60
WORDS = 50_000  # in a list, and in a fact together with its lists
RULEBOOK_WORDS = 100_000  # so that an exported rulebook is small enough to import
LISTS = 500
MENTIONS_JUDGED = 1_000  # in one text; whether any later one is skipped is left in doubt
WORD_FILE_BYTES = 20 * MEGABYTE
SUSPECT_CASES = 20_000  # Past this, suspects are sought in a sample and counted on all the cases.
SUSPECT_STEPS = 1_000_000  # for each of the four searches; past this, some edits go untried

CELL_CHARACTERS = 1_000_000
ROW_CHARACTERS = 4_000_000
COLUMNS = 2_500
CONVERSATION_TURNS = 10_000  # that an import links in one run
WORKBOOK_UNPACKED_BYTES = 500 * MEGABYTE
WORKBOOK_CELLS = 20_000_000
WORKBOOK_MEMORY_BYTES = 2048 * MEGABYTE
DUE_MINUTES = 30 * 24 * 60
TRIAL_CASES = 1_000_000
