from django.urls import path

from kinesics_web.shell.api import make_router
from kinesics_web.studies import public
from kinesics_web.studies.api import participants as participants_api
from kinesics_web.studies.api import studies as studies_api
from kinesics_web.studies.views import participants, studies

router = make_router()
router.register("api/projects/<int:project_id>/studies", studies_api.ProjectStudies, "project-studies")
router.register("api/studies", studies_api.Studies)
router.register("api/studies/<int:study_id>/referents", studies_api.Referents)
router.register("api/studies/<int:study_id>/participants", participants_api.StudyParticipants, "study-participants")
router.register("api/studies/<int:study_id>/proposals", participants_api.StudyProposals)
router.register("api/participants", participants_api.Participants)

app_name = "studies"
urlpatterns = [
    path("s/<slug:slug>/answers/", public.Answers.as_view()),
    path("s/<slug:slug>/", public.show_survey, name="survey"),
    path("s/<slug:slug>/screen/", public.Screen.as_view()),
    path("s/<slug:slug>/start/", public.Start.as_view()),
    path("s/<slug:slug>/clip/", public.Clips.as_view()),
    path("s/<slug:slug>/next-person/", public.NextPerson.as_view()),
    path("s/<slug:slug>/media/<slug:digest>.<slug:ending>", public.send_media, name="media"),
    path("projects/<int:pk>/studies/", studies.list_studies, name="list"),
    path("projects/<int:pk>/studies/new/", studies.create_study, name="create"),
    path("projects/<int:pk>/studies/erase/", participants.erase_worker, name="erase_worker"),
    path("studies/<int:pk>/", studies.show_study, name="overview"),
    path("studies/<int:pk>/state/", studies.change_state, name="state"),
    path("studies/<int:pk>/settings/", studies.edit_study, name="settings"),
    path("studies/<int:pk>/delete/", studies.delete_study, name="delete"),
    path("studies/<int:pk>/design/", studies.design_study, name="design"),
    path("studies/<int:pk>/preview/", studies.preview_study, name="preview"),
    path("studies/<int:pk>/recruiting/", studies.edit_recruiting, name="recruiting"),
    path("studies/<int:pk>/results/", studies.show_results, name="results"),
    path("studies/<int:pk>/participants/", participants.list_participants, name="participants"),
    path("participants/<int:pk>/", participants.show_participant, name="participant"),
    path("participants/<int:pk>/erase/", participants.erase_participant, name="erase"),
    path("api/clips/<int:pk>/", participants_api.ClipFile.as_view()),
    path("api/projects/<int:project_id>/erasures/", participants_api.WorkerErasure.as_view()),
    *router.urls,
]
