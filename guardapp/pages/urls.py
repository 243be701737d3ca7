from django.contrib.auth.decorators import login_not_required
from django.urls import URLPattern, URLResolver, include, path

from guardapp.pages import health
from guardapp.pages.drafts import editor, files, lists, mending, submitting
from guardapp.pages.drafts import views as drafts
from guardapp.pages.drafts.newer_methods import use_newer_method
from guardapp.pages.drafts.unknowns import unknowns
from guardapp.pages.drafts.word_entry import word_file
from guardapp.pages.endpoint import views as endpoint
from guardapp.pages.gateway import keys
from guardapp.pages.gateway import views as gateway
from guardapp.pages.gateway.api import api_urls
from guardapp.pages.gateway.api_docs import docs
from guardapp.pages.home import people
from guardapp.pages.home import views as home
from guardapp.pages.jobs import listing
from guardapp.pages.jobs import views as jobs
from guardapp.pages.policies import views as policies
from guardapp.pages.revisions import new_methods, sign_off
from guardapp.pages.revisions import views as revisions
from guardapp.pages.trying.views import try_it

_draft: list[URLPattern | URLResolver] = [
    path("", include("guardapp.pages.checks.urls")),
    path("", include("guardapp.pages.combining.urls")),
    path("facts/", lists.facts, name="facts"),
    path("facts/newer-method/", use_newer_method, name="use_newer_method"),
    path("word-file/", word_file, name="word_file"),
    path("unknowns/", unknowns, name="unknowns"),
    path("promises/", lists.sections, {"name": "promises"}, name="promises"),
    path("assumptions/", lists.sections, {"name": "assumptions"}, name="assumptions"),
    *(
        path(f"{verb}/<slug:section>/{key}", view, name=verb)
        for verb, view in (
            ("edit", editor.edit),
            ("preview", editor.preview),
            ("leave", editor.leave),
        )
        for key in ("", "<str:key>/")
    ),
    path("mend/<str:key>/", mending.mend_check, name="mend_check"),
    path("try/", try_it, name="try"),
    path("policies/", policies.policies, name="policies"),
    path("policies/<int:policy_id>/", policies.policy, name="policy"),
    path("policies/<int:policy_id>/choose/", policies.choose, name="choose_proposed"),
    path("undo/", drafts.undo, name="undo"),
    path("redo/", drafts.redo, name="redo"),
    path("files/", files.files, name="files"),
    path("export/", files.export, name="export_draft"),
    path("changes/", submitting.changes, name="changes"),
    path("conflicts/", submitting.settle_conflict, name="settle_conflict"),
]
_revision = [
    path("", revisions.revision, name="revision"),
    path("findings/", revisions.findings, name="revision_findings"),
    path("replay/", revisions.replay, name="replay"),
    path("new-methods/", new_methods.new_methods, name="new_methods"),
    path("rules/", revisions.rules, name="revision_rules"),
    path("export/", revisions.export, name="export_revision"),
    path("report/", revisions.report, name="report"),
    path("evidence/", revisions.bundle, name="bundle"),
    path("accept/", sign_off.accept, name="accept"),
    path("sign/", sign_off.sign, name="sign"),
    path("comment/", sign_off.comment, name="comment"),
    path("end/", sign_off.end, name="end_review"),
    path("again/", sign_off.again, name="review_again"),
    path("roll-back/", sign_off.roll_back, name="roll_back"),
    path("restore/", sign_off.restore, name="restore"),
]
_rulebook: list[URLPattern | URLResolver] = [
    path("", gateway.overview, name="rulebook"),
    path("draft/", include(_draft)),
    path("revisions/", revisions.history, name="history"),
    path("revisions/compare/", revisions.compare, name="compare"),
    path("revisions/<int:number>/", include(_revision)),
    path("", include("guardapp.pages.findings.urls")),
    path("", include("guardapp.pages.fixes.urls")),
    path("", include("guardapp.pages.suspects.urls")),
    path("", include("guardapp.pages.archive.urls")),
    path("", include("guardapp.pages.incidents.urls")),
    path("", include("guardapp.pages.remedies.urls")),
    path("", include("guardapp.pages.rating.urls")),
    path("", include("guardapp.pages.teaching.urls")),
    path("", include("guardapp.pages.examples.urls")),
    path("", include("guardapp.pages.hazards.urls")),
    path("", include("guardapp.pages.safety_case.urls")),
    path("", include("guardapp.pages.trials.urls")),
    path("", include("guardapp.pages.queue.urls")),
    path("", include("guardapp.pages.notifying.urls")),
    path("", include("guardapp.pages.watching.urls")),
    path("keys/", keys.keys, name="keys"),
    path("people/", people.people, name="people"),
    path("people/roles/", people.set_roles, name="set_roles"),
    path("jobs/<int:job_id>/", jobs.progress, name="job"),
    path("jobs/<int:job_id>/control/", jobs.control, name="control_job"),
]

handler500 = "guardapp.pages.server_error.server_error"
urlpatterns = [
    path("", home.home, name="home"),
    # Early, since addresses are tried in order.
    path("api/v1/docs", login_not_required(docs), name="api_docs"),
    path("", api_urls()),
    path("health", health.health, name="health"),
    path("ready", health.ready, name="ready"),
    path("chat-endpoint/", endpoint.chat_endpoint, name="chat_endpoint"),
    path("", include("guardapp.pages.accounts.urls")),
    path("", include("guardapp.pages.sign_on.urls")),
    path("", include("guardapp.pages.metrics.urls")),
    path("jobs/", listing.jobs, name="jobs"),
    path("jobs/<int:job_id>/", listing.change, name="change_job"),
    path("rulebooks/new/", home.new_rulebook, name="new_rulebook"),
    path("rulebooks/<int:rulebook_id>/", include(_rulebook)),
]
