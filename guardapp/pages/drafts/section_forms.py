"""Which form edits which section of the draft."""

from guardapp.pages.drafts.base_form import DraftForm
from guardapp.pages.drafts.calculation_form import CalculationForm
from guardapp.pages.drafts.case_forms import ExampleForm
from guardapp.pages.drafts.check_form import CheckForm
from guardapp.pages.drafts.condition_forms import (
    ExclusionForm,
    ImpossibleForm,
    SafeForm,
    TermForm,
)
from guardapp.pages.drafts.fact_form import FactForm
from guardapp.pages.drafts.guarantee_form import GuaranteeForm
from guardapp.pages.drafts.list_form import ListForm
from guardapp.pages.drafts.settings_forms import DefaultsForm, SettingsForm
from guardapp.pages.hazards.form import HazardForm

FORMS: dict[str, type[DraftForm]] = {
    form.section: form
    for form in (
        CheckForm,
        FactForm,
        TermForm,
        CalculationForm,
        ListForm,
        SafeForm,
        ImpossibleForm,
        ExclusionForm,
        GuaranteeForm,
        ExampleForm,
        HazardForm,
        SettingsForm,
        DefaultsForm,
    )
}
