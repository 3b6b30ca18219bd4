from django.urls import path

from kinesics_web.analysis import api, views
from kinesics_web.shell.api import make_router

router = make_router()
router.register("api/studies/<int:study_id>/gesture-set/referents", api.ReferentGroupings, basename="groupings")

app_name = "analysis"
urlpatterns = [
    path("projects/<int:pk>/studies/import/", views.import_study, name="import"),
    path("studies/<int:pk>/analysis/", views.show_agreement, name="agreement"),
    path("studies/<int:pk>/analysis/gestures/", views.show_gestures, name="gestures"),
    path("studies/<int:pk>/analysis/compare/", views.show_comparisons, name="compare"),
    path("studies/<int:pk>/gesture-set/", views.show_gesture_set, name="gesture_set"),
    path("studies/<int:pk>/gesture-set/pin/", views.pin_gesture, name="pin"),
    path("studies/<int:pk>/gesture-set/labels/", views.make_labels, name="labels"),
    path("studies/<int:pk>/gesture-set/identification/", views.make_identification_study, name="identification"),
    path("studies/<int:pk>/gesture-set/referents/", views.edit_referents, name="referents"),
    path("studies/<int:pk>/report/", views.show_report, name="report"),
    path("api/projects/<int:project_id>/study-tables/", api.StudyImport.as_view()),
    path("api/projects/<int:project_id>/study-tables/preview/", api.StudyImportPreview.as_view()),
    path("api/studies/<int:study_id>/agreement/", api.Agreement.as_view()),
    path("api/studies/<int:study_id>/patterns/", api.Patterns.as_view()),
    path("api/studies/<int:study_id>/comparisons/referents/", api.ReferentComparison.as_view()),
    path("api/studies/<int:study_id>/comparisons/groups/", api.GroupComparison.as_view()),
    path("api/studies/<int:study_id>/gesture-set/", api.GestureSet.as_view()),
    path("api/studies/<int:study_id>/gesture-set/labels/", api.GestureLabels.as_view()),
    path("api/studies/<int:study_id>/gesture-set/identification/", api.GestureIdentification.as_view()),
    path("api/studies/<int:study_id>/figures/<slug:name>.<slug:ending>", api.Figure.as_view(), name="figure"),
    path("api/studies/<int:study_id>/tables/<slug:name>.<slug:ending>", api.Table.as_view(), name="table"),
    path("api/studies/<int:study_id>/report/", api.Report.as_view()),
    path("api/studies/<int:study_id>/report/file/", api.ReportFile.as_view(), name="report_file"),
    *router.urls,
]
