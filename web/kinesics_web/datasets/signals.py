"""What other apps can listen for."""

from django.dispatch import Signal

recordings_added = Signal()  # with `dataset`, `ids` and `user`, once the rows and their labels exist
