from csp.decorators import csp_update
from django.conf import settings
from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from kinesics_web.shell import views

reference = csp_update({"style-src": ["'self'", "'unsafe-inline'"]})(
    SpectacularSwaggerSplitView.as_view(template_name="shell/reference.html")
)

urlpatterns = [
    path("healthz", views.report_health),
    path("api/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("api/docs/", reference, name="reference"),
    *(path("", include(f"kinesics_web.{name}.urls")) for name in settings.APPS),
]
