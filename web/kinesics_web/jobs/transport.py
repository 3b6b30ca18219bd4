"""The embedded mode's broker: kombu's folder of messages, in which each now appears whole or not at all."""

import time
from pathlib import Path
from typing import Any
from uuid import uuid4

from kombu.transport import filesystem
from kombu.utils.json import dumps


class WholeFiles(filesystem.Channel):
    def _put(self, queue: str, payload: dict[str, Any], **kwargs: Any) -> None:  # type: ignore[override]
        """kombu writes in place, and a worker that reads the file while it is still empty dies of it."""
        draft = Path(self.data_folder_out) / f"{time.time_ns()}_{uuid4()}"  # workers take the first name first
        try:
            draft.write_text(dumps(payload))
            draft.rename(f"{draft}.{queue}.msg")
        finally:
            draft.unlink(missing_ok=True)


class Transport(filesystem.Transport):
    Channel = WholeFiles
