from django.urls import path

from kinesics_web.shell.api import make_router
from kinesics_web.training import api, views

router = make_router()
router.register("api/projects/<int:project_id>/models", api.ProjectModels, basename="project-model")
router.register("api/models", api.Models, basename="model")

app_name = "training"
urlpatterns = [
    path("projects/<int:pk>/models/", views.list_models, name="list"),
    path("projects/<int:pk>/models/new/", views.train_model, name="train"),
    path("projects/<int:pk>/models/upload/", views.upload_model, name="upload"),
    path("projects/<int:pk>/models/compare/", views.compare_models, name="compare"),
    path("datasets/<int:pk>/annotate-the-rest/", views.annotate_the_rest, name="annotate_the_rest"),
    path("models/<int:pk>/", views.show_model, name="model"),
    path("models/<int:pk>/settings/", views.edit_model, name="settings"),
    path("models/<int:pk>/outcomes/", views.show_outcomes, name="outcomes"),
    path("models/<int:pk>/suggest/", views.suggest_labels, name="suggest"),
    path("models/<int:pk>/calibrate/", views.calibrate_model, name="calibrate"),
    path("models/<int:pk>/teach/", views.teach_recogniser, name="teach"),
    path("models/<int:pk>/evaluate/", views.evaluate_model, name="evaluate"),
    path("models/<int:pk>/score/", views.score_model, name="score"),
    path("models/<int:pk>/delete/", views.delete_model, name="delete"),
    *router.urls,
]
