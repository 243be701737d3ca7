"""A group's table on its way to Excel, and back."""

from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponse, HttpResponseBase
from django.utils.text import slugify

from guardapp.audit.actions import record
from guardapp.authoring.models import Rulebook
from guardapp.authoring.permissions import Permission
from guardapp.pages.access import Request, action, page
from guardapp.pages.checks.table import group_in, show_preview, show_stored_table
from guardapp.pages.downloads import XLSX_TYPE, file_download
from guardapp.uploads import save_file
from rulebase.errors import InputError
from rulebase.tables.rows import Tabulator
from rulebase.tables.uploads import Upload, read_upload
from rulebase.tables.workbooks import workbook_of


@page()
def download(request: Request, rulebook: Rulebook) -> HttpResponseBase:
    rules = rulebook.draft.rules
    tabulator = Tabulator(rules)
    group = group_in(request, rules)
    workbook = workbook_of(tabulator, tabulator.table(group, request.GET.getlist("column")))
    record(request.user, "rulebook.exported", rulebook.pk, version="draft")
    name = slugify(f"{rules.name[:40]} {group[:40]}") or "checks"
    return file_download(f"{name}.xlsx", workbook, XLSX_TYPE)


@action(Permission.EDIT)
def upload(request: Request, rulebook: Rulebook) -> HttpResponse:
    """Nothing is stored. The file's rows fill the table, under a list of what would change."""
    rules = rulebook.draft.rules
    tabulator = Tabulator(rules)
    group = group_in(request, rules)
    file = request.FILES.get("file")
    if not isinstance(file, UploadedFile):
        return show_stored_table(request, tabulator, group, refusal="Choose a file to upload.")
    try:
        found = _read(tabulator, group, file)
    except InputError as refusal:
        cause = f"{file.name} cannot be used. {refusal}"
        return show_stored_table(request, tabulator, group, refusal=cause)
    return show_preview(request, tabulator, found.table, str(file.name), found.notes)


def _read(tabulator: Tabulator, group: str, file: "UploadedFile[bytes]") -> Upload:
    with TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as folder:
        path = Path(folder, "table")
        save_file(file, path)
        return read_upload(tabulator, group, path)
