from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from kinesics_web.accounts import api, views
from kinesics_web.shell.api import make_router

router = make_router()
router.register("api/tokens", api.Tokens)

app_name = "accounts"
urlpatterns = [
    path("sign-in/", LoginView.as_view(template_name="accounts/sign_in.html"), name="sign_in"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("account/", views.show_account, name="account"),
    path("account/password/", views.change_password, name="password"),
    path("account/tokens/<int:pk>/revoke/", views.revoke_token, name="revoke_token"),
    *router.urls,
]
