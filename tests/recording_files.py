"""Small recordings as files."""

import io
import struct
import zipfile

from hypothesis import strategies as st

MP4 = b"\0\0\0\x18ftypmp42" + bytes(100)


def logger_csv(rows=100, seed=0, times=True):
    """Two channels at 50 Hz, with times in milliseconds."""
    lines = [f"{20 * row}," * times + f"{(row * 7 + seed) % 13}.5,{-row}" for row in range(rows)]
    return "\n".join(["time_ms," * times + "ax,ay", *lines]) + "\n"


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in dict(files).items():
            archive.writestr(name, content)
    return file.getvalue()


def zipped_folder(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return zipped((path.relative_to(folder.parent).as_posix(), path.read_bytes()) for path in files)


def saved(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def xdf(rates):
    """A second of one counting channel for each stream, by its name."""

    def chunk(tag, content):
        return struct.pack("<BIH", 4, len(content) + 2, tag) + content

    chunks = [b"XDF:", chunk(1, b"<info><version>1.0</version></info>")]
    for number, (name, rate) in enumerate(rates.items()):
        about = {"name": name, "channel_count": 1, "nominal_srate": rate, "channel_format": "float32"}
        info = "".join(f"<{key}>{value}</{key}>" for key, value in about.items())
        samples = b"".join(struct.pack("<Bdf", 8, 5 + at / rate, at) for at in range(rate))
        chunks += [chunk(2, struct.pack("<I", number) + f"<info>{info}</info>".encode())]
        chunks += [chunk(3, struct.pack("<IBI", number, 4, rate) + samples)]
    return b"".join(chunks)


@st.composite
def damaged(draw, content):
    """The file with a few stretches cut out or overwritten."""
    pieces = [b"", b"0", b"-", b"9" * 12, b"1e400", b",", b";", b'"', b"\n", b"null", b"[", b"}", b"\0", b"\xff", b":"]
    for _ in range(draw(st.integers(1, 3))):
        at, piece = draw(st.integers(0, len(content))), draw(st.sampled_from(pieces))
        content = content[:at] + piece + content[at + draw(st.sampled_from([len(piece), 0, 1, 7, 40, 10**6])) :]
    return content
