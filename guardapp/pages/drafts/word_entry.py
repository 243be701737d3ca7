"""The box in which words are typed or pasted, and adding a file's words to it."""

from pathlib import Path
from tempfile import TemporaryDirectory

from django import forms
from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponse, JsonResponse

from guardapp.authoring.models import Rulebook
from guardapp.authoring.permissions import Permission
from guardapp.pages.access import Request, action
from guardapp.pages.forms import Paragraphs
from guardapp.uploads import save_file
from rulebase import limits
from rulebase.errors import InputError
from rulebase.formats.word_files import words_in_file, words_in_text
from rulebase.words import problem_with

_LONGEST_BOX = 2_000_000
_MOST_PROBLEMS_SHOWN = 5


def words_box(rows: int, required: bool) -> forms.CharField:
    box = Paragraphs(
        "Words or phrases",
        rows,
        max_length=_LONGEST_BOX,
        required=required,
        help_text="One a line, or between commas. Endings, capitals and hyphens do not matter. "
        "Write # for any number, as in “# mg”, and end a word with * for anything that starts so.",
    )
    box.widget.attrs |= {"data-words": "", "spellcheck": "false"}
    return box


def words_typed(text: str, before: tuple[str, ...]) -> list[str]:
    """A box that was not touched gives the words as they were, however a file had spelled them."""
    if text.strip() == "\n".join(before).strip():
        return list(before)
    return words_in_text(text, whole={word.strip() for word in before})


def problems_with(words: list[str]) -> list[str]:
    if len(words) > limits.WORDS:
        return [f"There are {len(words):,} words, and the most is {limits.WORDS:,}."]
    return list(filter(None, map(problem_with, words)))[:_MOST_PROBLEMS_SHOWN]


@action(Permission.EDIT)
def word_file(request: Request, rulebook: Rulebook) -> HttpResponse:
    """Nothing is stored. The page adds the words to its box, where they can be looked over."""
    upload = request.FILES.get("file")
    if not isinstance(upload, UploadedFile):
        return JsonResponse({"problem": "Choose a file."})
    with TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as folder:
        path = Path(folder, "words")
        try:
            save_file(upload, path)
            return JsonResponse({"words": words_in_file(path)})
        except InputError as refusal:
            return JsonResponse({"problem": f"No words were added from {upload.name}: {refusal}."})
