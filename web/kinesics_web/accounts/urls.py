from django.contrib.auth.views import LoginView, LogoutView, PasswordResetConfirmView
from django.urls import path

from kinesics_web.accounts import api, views
from kinesics_web.accounts.forms import NewPasswordForm, SignInForm
from kinesics_web.shell.api import make_router

router = make_router()
router.register("api/tokens", api.Tokens)
router.register("api/people", api.People)

sign_in = LoginView.as_view(template_name="accounts/sign_in.html", form_class=SignInForm)
reset = PasswordResetConfirmView.as_view(
    template_name="accounts/reset.html", form_class=NewPasswordForm, post_reset_login=True, success_url="/"
)

app_name = "accounts"
urlpatterns = [
    path("sign-in/", sign_in, name="sign_in"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("account/", views.show_account, name="account"),
    path("account/password/", views.change_password, name="password"),
    path("account/tokens/<int:pk>/revoke/", views.revoke_token, name="revoke_token"),
    path("people/", views.show_people, name="people"),
    path("people/<int:pk>/reset/", views.show_people, name="make_reset_link"),
    path("reset/<uidb64>/<token>/", reset, name="reset"),
    *router.urls,
]
