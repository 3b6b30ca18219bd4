from django.urls import path

from kinesics_web.live import api, views
from kinesics_web.shell.api import make_router

router = make_router()
router.register("api/projects/<int:project_id>/devices", api.ProjectDevices, basename="project-device")
router.register("api/devices", api.Devices)
router.register("api/devices/<int:device_id>/events", api.DeviceEvents)
router.register("api/devices/<int:device_id>/shares", api.DeviceShares)
router.register("api/devices/<int:device_id>/captures", api.DeviceCaptures, basename="device-capture")
router.register("api/captures", api.Captures)

app_name = "live"
urlpatterns = [
    path("projects/<int:pk>/live/", views.list_devices, name="list"),
    path("projects/<int:pk>/live/new/", views.create_device, name="create"),
    path("devices/<int:pk>/", views.show_device, name="dashboard"),
    path("devices/<int:pk>/events.csv", views.download_events),
    path("s/live/device/", views.show_sender, name="sender"),
    path("s/live/<str:secret>/", views.show_shared, name="shared"),
    *router.urls,
]
