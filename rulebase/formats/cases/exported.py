"""Reading back a file that the case list exported."""

from rulebase.formats.cases.chats import chat_of, read_transcript
from rulebase.formats.cases.rows import Row

WHOLE_EXCHANGE = "whole exchange"
CASE_NUMBER = "case"
FOLLOWS = "follows case"  # the number of the turn before
PATIENT_SAW = "what the patient saw at the time"
RESOLVED_WITH = "resolved with text"


def as_exported(row: Row) -> Row:
    """Its transcript gives a chat its turns again.

    What the patient saw is left out: as an ordinary column, a short text would outlast erasure.
    """
    cells = {
        heading: cell
        for heading, cell in row.cells.items()
        if heading not in (PATIENT_SAW, RESOLVED_WITH)
    }
    transcript = _tidied(cells[WHOLE_EXCHANGE])
    if not transcript:
        del cells[WHOLE_EXCHANGE]
        return Row(row.number, cells, row.chat)
    chat = chat_of(read_transcript(transcript))
    # A message that a spreadsheet would run as a formula was exported behind an apostrophe.
    if not chat.turns or _tidied(cells.get("message", "")) not in (
        chat.message,
        f"'{chat.message}",
    ):
        return Row(row.number, cells, row.chat)  # It was edited, or is another program's column.
    cells["message"] = chat.message
    if _tidied(cells.get("reply", "")) == f"'{chat.reply}":
        cells["reply"] = chat.reply
    del cells[WHOLE_EXCHANGE]
    return Row(row.number, cells, chat)


def _tidied(cell: str) -> str:
    return cell.strip().replace("\r\n", "\n")
