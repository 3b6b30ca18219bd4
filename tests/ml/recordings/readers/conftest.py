import pytest

from kinesics_ml.recordings.readers.reading import Reading
from kinesics_ml.recordings.readers.understand import understand


@pytest.fixture
def read(tmp_path):
    """read(text or bytes, name, **corrections) gives what was understood of such a file."""

    def read_file(content, name="file.csv", **corrections):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return understand(tmp_path / name, Reading.parse(corrections))

    return read_file
