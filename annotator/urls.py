from django.contrib.auth.views import LogoutView
from django.urls import include, path

from annotator.accounts import oidc
from annotator.accounts import views as accounts
from annotator.api import api
from annotator.dictionaries import views as dictionaries
from annotator.exchange import upload_views as uploads
from annotator.exchange import views as exchange
from annotator.jobs import views as jobs
from annotator.labelling import views as labelling
from annotator.projects import label_views as labels
from annotator.projects import member_views as members
from annotator.projects import views as projects
from annotator.review import browse_views as browsing
from annotator.review import views as review
from annotator.site.health import health
from annotator.training import recipe_views as recipes
from annotator.training import trying_views as trying
from annotator.training import views as training

_project_pages = [
    path("", projects.dashboard, name="dashboard"),
    path("label", labelling.editor, name="editor"),
    path("data", exchange.data, name="data"),
    path("uploads", uploads.upload, name="upload"),
    path("uploads/<int:upload_id>", uploads.preview, name="preview"),
    path("imports/<int:job_id>", exchange.import_report, name="import_report"),
    path("imports/<int:job_id>/undo", exchange.undo, name="undo_import"),
    path("export", exchange.export, name="export"),
    path("export/choices", exchange.export_choices, name="export_choices"),
    path("settings", projects.settings, name="settings"),
    path("delete", projects.delete_project, name="delete_project"),
    path("guide", labelling.guide, name="guide"),
    path("flags/<int:flag_id>/resolve", labelling.resolve_flag, name="resolve_flag"),
    path("labels", labels.label_list, name="labels"),
    path("labels/add", labels.add_labels, name="add_labels"),
    path("labels/<int:label_id>", labels.edit_label, name="label"),
    path("labels/<int:label_id>/merge", labels.merge_label, name="merge_label"),
    path("labels/<int:label_id>/delete", labels.delete_label, name="delete_label"),
    path("labels/<int:label_id>/restore", labels.restore_label, name="restore_label"),
    path("members", members.member_list, name="members"),
    path("team", review.team, name="team"),
    path("review", review.review, name="review"),
    path("review/mistakes", review.look_for_mistakes, name="look_for_mistakes"),
    path("review/phrases", review.dismiss_phrase, name="dismiss_phrase"),
    path("comments/<int:comment_id>/read", review.mark_read, name="mark_read"),
    path("changes/<int:change_id>/undo", review.undo_change, name="undo_change"),
    path("browse", browsing.browse, name="browse"),
    path("browse/assign", browsing.assign_found, name="assign"),
    path("browse/change", browsing.change, name="change"),
    path("entities", browsing.entities, name="entities"),
    path("sentences/<int:sentence_id>", browsing.sentence_history, name="sentence"),
    path("train", training.train, name="train"),
    path("train/cancel", training.cancel_training, name="cancel_training"),
    path("jobs/<int:job_id>/cancel", training.cancel_job, name="cancel_job"),
    path("models", training.models, name="models"),
    path("models/<int:version>", training.model, name="model"),
    path("models/<int:version>/live", training.make_live, name="make_live"),
    path("models/<int:version>/download", training.download_model, name="download_model"),
    path("caution", training.set_caution, name="set_caution"),
    path("predictions", training.tag_pile, name="tag_pile"),
    path("predictions.<str:format>", training.download_predictions, name="download_predictions"),
    path("try", trying.try_it, name="try_it"),
    path("why", trying.why, name="why"),
    path("compare", recipes.compare, name="compare"),
    path("recipe", recipes.use_recipe, name="use_recipe"),
    path("start", recipes.start, name="start_model"),
    path("dictionaries", dictionaries.dictionary_list, name="dictionaries"),
    path("dictionaries/new", dictionaries.edit, name="new_dictionary"),
    path("dictionaries/<int:dictionary_id>", dictionaries.edit, name="dictionary"),
    path(
        "dictionaries/<int:dictionary_id>/download",
        dictionaries.download,
        name="download_dictionary",
    ),
    path("dictionaries/<int:dictionary_id>/delete", dictionaries.delete, name="delete_dictionary"),
]

urlpatterns = [
    path("", projects.project_list, name="projects"),
    path("new", projects.new_project, name="new_project"),
    path("demos/<str:slug>", projects.open_demo, name="open_demo"),
    path("projects/<str:slug>/", include(_project_pages)),
    path("accounts/login/", accounts.sign_in, name="login"),
    path("accounts/logout/", LogoutView.as_view(), name="logout"),
    path("accounts/setup/<str:code>", accounts.setup, name="setup"),
    path("accounts/password", accounts.password, name="password"),
    path("accounts/reset/<str:uidb64>/<str:token>", accounts.reset_password, name="reset_password"),
    path("join/<str:secret>", accounts.join, name="join"),
    path("people/<int:user_id>", accounts.change_person, name="change_person"),
    path("appearance", accounts.set_appearance, name="set_appearance"),
    path("people", accounts.people, name="people"),
    path("accounts/tokens", accounts.tokens, name="tokens"),
    path("accounts/oidc", oidc.begin, name="oidc"),
    path("accounts/oidc/return", oidc.finish, name="oidc_return"),
    path("deleted/<int:project_id>", projects.bring_back, name="bring_back"),
    path("jobs", jobs.job_list, name="jobs"),
    path("jobs/<int:job_id>", jobs.job_log, name="job_log"),
    path("health", health),
    path("api/", api.urls),
]
