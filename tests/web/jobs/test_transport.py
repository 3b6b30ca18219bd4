from concurrent.futures import ThreadPoolExecutor

import pytest
from kombu import Connection

from kinesics_web.jobs.queue import celery_app
from kinesics_web.jobs.transport import Transport

MESSAGES = 500


@pytest.fixture
def connect(tmp_path):
    options = {"data_folder_in": str(tmp_path), "data_folder_out": str(tmp_path), "control_folder": str(tmp_path / "c")}
    return lambda: Connection("localhost", transport=Transport, transport_options=options)


def test_a_reader_that_races_the_writer_gets_every_message_whole(connect):
    def write():
        channel = connect().channel()
        for number in range(MESSAGES):
            channel.basic_publish(channel.prepare_message(str(number)), "", "short")

    channel, bodies = connect().channel(), []
    with ThreadPoolExecutor() as thread:
        writing = thread.submit(write)
        while True:
            was_done = writing.done()
            if message := channel.basic_get("short", no_ack=True):
                bodies.append(int(message.body))
            elif was_done:
                break
    writing.result()
    assert sorted(bodies) == list(range(MESSAGES))


def test_the_embedded_mode_uses_it(settings):
    assert isinstance(celery_app().connection().transport, Transport) == (not settings.REDIS_URL)
