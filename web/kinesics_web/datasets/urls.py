from django.urls import path

from kinesics_web.datasets import api, upload_api, upload_views, views
from kinesics_web.shell.api import make_router

router = make_router()
for prefix, viewset in {
    "projects/<int:project_id>/datasets": api.ProjectDatasets,
    "datasets": api.Datasets,
    "datasets/<int:dataset_id>/recordings": api.DatasetRecordings,
    "datasets/<int:dataset_id>/labels": api.DatasetLabels,
    "datasets/<int:dataset_id>/exports": api.DatasetExports,
    "datasets/<int:dataset_id>/uploads": upload_api.DatasetUploads,
    "datasets/<int:dataset_id>/readings": upload_api.SavedReadings,
    "recordings": api.Recordings,
    "labels": api.Labels,
    "dataset-exports": api.Exports,
    "uploads": upload_api.Uploads,
    "uploads/<int:upload_id>/files": upload_api.UploadFiles,
    "uploaded-files": upload_api.UploadedFiles,
}.items():
    router.register(f"api/{prefix}", viewset, basename=viewset.__name__)

app_name = "datasets"
urlpatterns = [
    path("projects/<int:pk>/datasets/", views.list_datasets, name="list"),
    path("datasets/<int:pk>/", views.show_dataset, name="dataset"),
    path("datasets/<int:pk>/change/", views.change_recordings, name="change"),
    path("datasets/<int:pk>/hold-out/", views.hold_out, name="hold_out"),
    path("datasets/<int:pk>/settings/", views.edit_dataset, name="settings"),
    path("datasets/<int:pk>/delete/", views.delete_dataset, name="delete"),
    path("datasets/<int:pk>/erase/", views.erase_participant, name="erase"),
    path("datasets/<int:pk>/labels/", views.list_labels, name="labels"),
    path("datasets/<int:pk>/labels/merge/", views.merge_labels, name="merge_labels"),
    path("datasets/<int:pk>/export/", views.export_dataset, name="export"),
    path("datasets/<int:pk>/import/", upload_views.import_files, name="import"),
    path("labels/<int:pk>/", views.edit_label, name="label"),
    path("labels/<int:pk>/delete/", views.delete_label, name="delete_label"),
    path("recordings/<int:pk>/details/", views.show_recording, name="recording"),
    path("recordings/<int:pk>/video/", views.change_video, name="video"),
    path("uploads/<int:pk>/", upload_views.show_upload, name="upload"),
    path("uploads/<int:pk>/delete/", upload_views.delete_upload, name="delete_upload"),
    path("uploaded-files/<int:pk>/", upload_views.show_file, name="file"),
    path("readings/<int:pk>/forget/", upload_views.forget_reading, name="forget_reading"),
    *router.urls,
]
