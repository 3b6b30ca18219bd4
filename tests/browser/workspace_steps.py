"""Working the workspace as a person does."""

import base64
import io
import struct

import numpy as np
from PIL import Image
from playwright.sync_api import expect

GUTTER = 108
RULER, EVENTS, SIGNALS = 12, 54, 300  # heights on the timeline


def drawn(page):
    page.wait_for_selector(".timeline[aria-busy=false]")
    return page


def saved(page):
    expect(page.locator("#saving")).to_have_text("Saved")


def go_offline(page):
    page.context.set_offline(True)
    expect(page.locator("#saving")).to_have_text("Offline")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def point(page, time, y, duration=20):
    """Where a time is while the whole recording is shown."""
    box = page.locator(".timeline").bounding_box()
    return box["x"] + GUTTER + time / duration * (box["width"] - GUTTER), box["y"] + y


def click(page, time, y=RULER):
    page.mouse.click(*point(page, time, y))


def drag(page, start, end, y=EVENTS):
    page.mouse.move(*point(page, start, y))
    page.mouse.down()
    page.mouse.move(*point(page, end, y), steps=3)
    page.mouse.up()


def playhead(page):
    minutes, seconds = page.locator("#playhead").inner_text().split(":")
    return int(minutes) * 60 + float(seconds)


def listed(page):
    return page.locator("#event-list li.event")


def read_canvas(page, selector):
    """(height, width, RGBA)"""
    address = page.locator(selector).evaluate("(canvas) => canvas.toDataURL()")
    return np.array(Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))))


def grey_video(frames, rate):
    """A WebM whose frame n has the grey 8 * (n % 32). A lossy WebP picture is one VP8 key frame."""

    def element(name, *parts):
        body = b"".join(part if isinstance(part, bytes) else part.to_bytes(4) for part in parts)
        return bytes.fromhex(name) + (1 << 56 | len(body)).to_bytes(8) + body

    def cluster(number):
        Image.new("RGB", (64, 48), (8 * (number % 32),) * 3).save(picture := io.BytesIO(), "webp", quality=100)
        block = element("A3", b"\x81\x00\x00\x80", picture.getvalue()[20:])
        return element("1F43B675", element("E7", round(number * 1000 / rate)), block)

    info = element("1549A966", element("2AD7B1", 1_000_000), element("4489", struct.pack(">d", frames * 1000 / rate)))
    size = element("E0", element("B0", 64), element("BA", 48))
    track = element("AE", element("D7", 1), element("73C5", 1), element("83", 1), element("86", b"V_VP8"), size)
    segment = element("18538067", info, element("1654AE6B", track), *map(cluster, range(frames)))
    return element("1A45DFA3", element("4282", b"webm")) + segment
