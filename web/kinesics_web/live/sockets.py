from django.urls import URLPattern, path

from kinesics_web.live import device_sockets, viewer_sockets

routes: list[URLPattern] = [
    path("ws/stream/", device_sockets.DeviceSocket.as_asgi()),
    path("ws/devices/<int:pk>/stream/", device_sockets.MemberDeviceSocket.as_asgi()),
    path("ws/devices/<int:pk>/simulator/", device_sockets.SimulatorSocket.as_asgi()),
    path("ws/devices/<int:pk>/events/", viewer_sockets.EventSocket.as_asgi()),
    path("ws/devices/<int:pk>/watch/", viewer_sockets.DashboardSocket.as_asgi()),
    path("ws/projects/<int:pk>/devices/", viewer_sockets.OverviewSocket.as_asgi()),
    path("ws/s/live/<str:secret>/", viewer_sockets.SharedSocket.as_asgi()),
]
