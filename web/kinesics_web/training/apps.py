from django.apps import AppConfig


class TrainingConfig(AppConfig):
    name = "kinesics_web.training"

    def ready(self) -> None:
        from kinesics_web.datasets.signals import recordings_added
        from kinesics_web.training.starting import suggest_for_new_recordings

        recordings_added.connect(suggest_for_new_recordings)
