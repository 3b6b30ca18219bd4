from django.urls import path

from kinesics_web.coding import api, views
from kinesics_web.shell.api import make_router

router = make_router()
router.register("api/studies/<int:study_id>/codes", api.StudyCodes, basename="study-codes")
router.register("api/codes", api.Codes)

app_name = "coding"
urlpatterns = [
    path("studies/<int:pk>/coding/", views.code_proposals, name="desk"),
    path("studies/<int:pk>/coding/proposals/", views.list_proposals, name="proposals"),
    path("studies/<int:pk>/coding/reliability/", views.show_reliability, name="reliability"),
    path("studies/<int:pk>/coding/settle/", views.settle_disputes, name="settle"),
    path("studies/<int:pk>/coding/finish/", views.finish_coding, name="finish"),
    path("studies/<int:pk>/coding/codebook/", views.show_codebook, name="codebook"),
    path("studies/<int:pk>/coding/codebook/start/", views.start_codebook, name="start"),
    path("studies/<int:pk>/coding/codebook/add/", views.add_code, name="add_code"),
    path("studies/<int:pk>/coding/codebook/upload/", views.upload_codes, name="upload"),
    path("studies/<int:pk>/coding/codebook/download/", views.download_codebook, name="download"),
    path("codes/<int:pk>/", views.edit_code, name="edit_code"),
    path("codes/<int:pk>/merge/", views.merge_code, name="merge"),
    path("codes/<int:pk>/unmerge/", views.undo_merge, name="unmerge"),
    path("codes/<int:pk>/delete/", views.delete_code, name="delete_code"),
    path("api/studies/<int:study_id>/codebook/", api.CodebookView.as_view()),
    path("api/studies/<int:study_id>/codebook/gestures/", api.NamedGestures.as_view()),
    path("api/studies/<int:study_id>/codings/", api.Codings.as_view()),
    path("api/studies/<int:study_id>/codings/withdraw/", api.WithdrawCodings.as_view()),
    path("api/studies/<int:study_id>/codings/finish/", api.FinishCoding.as_view()),
    path("api/studies/<int:study_id>/settlements/", api.Settlements.as_view()),
    path("api/studies/<int:study_id>/settlements/withdraw/", api.WithdrawSettlements.as_view()),
    path("api/studies/<int:study_id>/coded-proposals/", api.CodedProposals.as_view()),
    path("api/studies/<int:study_id>/reliability/", api.ReliabilityView.as_view()),
    *router.urls,
]
