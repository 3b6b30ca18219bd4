from concurrent.futures import ThreadPoolExecutor

import pytest
from kombu import Connection

from kinesics_web.jobs.queue import celery_app
from kinesics_web.jobs.transport import Transport

MESSAGES = 500


@pytest.fixture
def connect(tmp_path):
    options = {"data_folder_in": str(tmp_path), "data_folder_out": str(tmp_path), "control_folder": str(tmp_path / "c")}
    return lambda: Connection("localhost", transport=Transport, transport_options=options | {"polling_interval": 0})


def test_a_reader_that_races_the_writer_gets_every_message_whole(connect):
    def write():
        with connect() as connection, connection.SimpleQueue("short") as queue:
            for number in range(MESSAGES):
                queue.put(number)

    with connect() as connection, connection.SimpleQueue("short", no_ack=True) as queue, ThreadPoolExecutor() as thread:
        thread.submit(write)
        assert sorted(queue.get(timeout=30).payload for _ in range(MESSAGES)) == list(range(MESSAGES))


def test_the_embedded_mode_uses_it(settings):
    assert isinstance(celery_app().connection().transport, Transport) == (not settings.REDIS_URL)
