from typing import ClassVar

from django.db import models

from kinesics_web.accounts.models import User


class Role(models.TextChoices):
    """Each role can do all that the ones before it can."""

    VIEWER = "viewer"
    ANNOTATOR = "annotator"
    EDITOR = "editor"
    OWNER = "owner"


class InProject(models.Model):
    """A row that belongs to a project, which `project_path` leads to, such as "dataset__project"."""

    project_path: ClassVar[str] = "project"
    role: str  # of the user who asked, on rows that came from `access`

    class Meta:
        abstract = True

    def allows(self, role: Role) -> bool:
        return Role.values.index(self.role) >= Role.values.index(role)

    @property
    def can_annotate(self) -> bool:
        return self.allows(Role.ANNOTATOR)

    @property
    def can_edit(self) -> bool:
        return self.allows(Role.EDITOR)

    @property
    def can_manage(self) -> bool:
        return self.allows(Role.OWNER)


class Trashable(InProject):
    """Deleting only hides the row, and all that is under it, until the trash is emptied."""

    name = models.CharField(max_length=200)
    created_at = models.DateTimeField(auto_now_add=True)
    deleted_at = models.DateTimeField(null=True, blank=True, editable=False)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        raise NotImplementedError

    @property
    def noun(self) -> str:
        return str(self._meta.verbose_name)

    def restore(self) -> "Trashable":
        """Returns where it is now."""
        self.deleted_at = None
        self.save(update_fields=["deleted_at"])
        return self


class Project(Trashable):
    project_path = ""

    description = models.TextField(blank=True, max_length=2000)
    simulated = models.BooleanField(default=False, editable=False)

    class Meta:
        ordering = ["-pk"]

    def get_absolute_url(self) -> str:
        return f"/projects/{self.pk}/"


class Membership(InProject):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    grants = models.CharField(max_length=10, choices=Role)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_per_member")]


class Invitation(InProject):
    """A link that admits one person. The one without a project creates the site's owner."""

    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="invitations")
    grants = models.CharField(max_length=10, choices=Role, default=Role.ANNOTATOR)
    note = models.CharField(max_length=100, blank=True)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    expires_at = models.DateTimeField(editable=False)

    class Meta:
        ordering = ["pk"]


class Erasure(models.Model):
    """All that stays of an erased participant: enough to erase them again from a restored backup."""

    uid = models.UUIDField(primary_key=True)
    erased_at = models.DateTimeField(auto_now_add=True)
