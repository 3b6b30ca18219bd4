from kinesics_web.datasets import api, upload_api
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
    *router.urls,
]
