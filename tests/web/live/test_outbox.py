import asyncio

from kinesics_web.live.outbox import MAX_WAITING, TRY_AGAIN, Outbox


def test_a_reader_that_never_reads_is_cut_off_and_nothing_piles_up():
    outbox = Outbox()
    for number in range(MAX_WAITING + 1):
        outbox.put(str(number))
    assert asyncio.run(outbox.take()) == TRY_AGAIN


def test_events_go_before_the_newest_frame_and_older_frames_are_dropped():
    async def take_two():
        outbox = Outbox()
        outbox.offer("old frame")
        outbox.offer("new frame")
        outbox.put("event")
        return [await outbox.take(), await outbox.take()]

    assert asyncio.run(take_two()) == ["event", "new frame"]
