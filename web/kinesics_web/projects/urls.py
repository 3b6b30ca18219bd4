from django.urls import path

from kinesics_web.projects import api, views
from kinesics_web.shell.api import make_router

router = make_router()
router.register("api/projects", api.Projects)
router.register("api/projects/<int:project_id>/members", api.Members)
router.register("api/projects/<int:project_id>/invitations", api.Invitations)

app_name = "projects"
urlpatterns = [
    path("", views.list_projects, name="list"),
    path("projects/new/", views.create_project, name="create"),
    path("projects/<int:pk>/", views.show_project, name="overview"),
    path("projects/<int:pk>/settings/", views.edit_project, name="settings"),
    path("projects/<int:pk>/delete/", views.delete_project, name="delete"),
    path("projects/<int:pk>/members/", views.show_members, name="members"),
    path("members/<int:pk>/role/", views.change_role, name="change_role"),
    path("members/<int:pk>/remove/", views.remove_member, name="remove_member"),
    path("invitations/<int:pk>/revoke/", views.revoke_invitation, name="revoke_invitation"),
    path("join/<str:secret>/", views.join, name="join"),
    path("trash/", views.show_trash, name="trash"),
    path("trash/<str:kind>/<int:pk>/restore/", views.restore, name="restore"),
    path("api/trash/", api.Trash.as_view()),
    path("api/trash/<str:kind>/<int:pk>/restore/", api.Restore.as_view()),
    *router.urls,
]
