from django.urls import path

from kinesics_web.annotation import api, campaign_api, campaign_views, public, views
from kinesics_web.shell.api import make_router

router = make_router()
router.register("api/datasets/<int:dataset_id>/campaigns", campaign_api.DatasetCampaigns, "dataset-campaigns")
router.register("api/campaigns", campaign_api.Campaigns)
router.register("api/campaigns/<int:campaign_id>/people", campaign_api.CampaignPeople)

TASK = "s/annotate/<slug:slug>/tasks/<int:pk>/"

app_name = "annotation"
urlpatterns = [
    path("recordings/<int:pk>/", views.show_workspace, name="workspace"),
    path("recordings/<int:pk>/settle/", views.show_settling, name="settle"),
    path("sheets/<int:pk>/", views.show_sheet, name="sheet"),
    path("sheets/<int:pk>/reopen/", views.reopen, name="reopen"),
    path("datasets/<int:pk>/next/", views.go_to_next, name="next"),
    path("datasets/<int:pk>/gallery/", views.show_gallery, name="gallery"),
    path("datasets/<int:pk>/blind/", views.show_blind, name="blind"),
    path("datasets/<int:pk>/blind/<int:annotator>/withdraw/", views.withdraw, name="withdraw"),
    path("datasets/<int:pk>/blind/settle-agreed/", views.settle_agreed, name="settle_agreed"),
    path("datasets/<int:pk>/settle/", views.go_to_settle, name="next_to_settle"),
    path("datasets/<int:pk>/crowd/", campaign_views.list_campaigns, name="campaigns"),
    path("datasets/<int:pk>/crowd/new/", campaign_views.create_campaign, name="create_campaign"),
    path("campaigns/<int:pk>/", campaign_views.show_campaign, name="campaign"),
    path("campaigns/<int:pk>/settings/", campaign_views.edit_campaign, name="edit_campaign"),
    path("campaigns/<int:pk>/change/", campaign_views.change_campaign, name="change_campaign"),
    path("crowd/<int:pk>/judge/", campaign_views.judge_person, name="judge"),
    path("s/annotate/<slug:slug>/", public.show_campaign),
    path(TASK, public.show_task, name="task"),
    *(path(f"{TASK}{part}/", public.send_samples, {"part": part}) for part in public.SENDERS),
    path("api/recordings/<int:pk>/sheet/", api.OwnSheet.as_view()),
    path("api/recordings/<int:pk>/sheets/", api.RecordingSheets.as_view()),
    path("api/recordings/<int:pk>/consensus/", api.Consensus.as_view()),
    path("api/recordings/<int:pk>/settle/", api.Settle.as_view()),
    path("api/sheets/<int:pk>/", api.OneSheet.as_view()),
    path("api/sheets/<int:pk>/edits/", api.Edits.as_view()),
    path("api/sheets/<int:pk>/edits/<slug:key>/revert/", api.Revert.as_view()),
    path("api/sheets/<int:pk>/edits/<slug:key>/restore/", api.Restore.as_view()),
    path("api/sheets/<int:pk>/accept/", api.AcceptAll.as_view()),
    path("api/sheets/<int:pk>/hand-in/", api.HandIn.as_view()),
    path("api/sheets/<int:pk>/reopen/", api.Reopen.as_view()),
    path("api/labels/<int:pk>/gallery/", api.LabelGallery.as_view()),
    path("api/datasets/<int:pk>/next/", api.Next.as_view()),
    path("api/datasets/<int:pk>/blind/", api.Blind.as_view()),
    path("api/datasets/<int:pk>/blind/<int:annotator>/", api.Withdraw.as_view()),
    path("api/datasets/<int:pk>/blind/settle-agreed/", api.SettleAgreed.as_view()),
    *router.urls,
]
