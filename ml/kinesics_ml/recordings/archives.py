"""Unpacking zips of recordings, within limits."""

import errno
import lzma
import shutil
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path, PurePath, PurePosixPath
from unicodedata import normalize

from kinesics_ml.errors import InputError

MAX_MEMBERS = 100_000
MAX_UNPACKED_BYTES = 20_000_000_000
MAX_SWELLING = 200  # numbers as text pack about 4 to 1, and a channel of zeros 50 to 1


def is_archive(path: PurePath) -> bool:
    """Workbooks are zips too, but are read whole."""
    return path.suffix.lower() == ".zip"


def safe_path(name: str) -> PurePosixPath:
    """A name from outside as a path that stays inside its folder."""
    text = "".join(letter for letter in normalize("NFC", name).replace("\\", "/") if letter.isprintable())
    parts = [part.strip() for part in text.split("/") if part.strip(". ")]
    if not parts or len(text) > 500 or any(len(part.encode()) > 250 for part in parts):
        raise InputError(f"The file name “{text[:60]}” is empty or too long.")
    return PurePosixPath(*parts)


def is_clutter(path: PurePosixPath) -> bool:
    """What operating systems and editors leave in folders."""
    hidden = any(part.startswith((".", "~$")) or part == "__MACOSX" for part in path.parts)
    return hidden or path.name.lower() in ("thumbs.db", "desktop.ini")


def unpack(archive: Path, folder: Path, name: str = "") -> list[str]:
    """Returns a problem for each member that could not be unpacked. A zip inside it stays packed."""
    name = name or archive.name
    try:
        opened = zipfile.ZipFile(archive)
    except (zipfile.BadZipFile, NotImplementedError, UnicodeError) as error:
        raise InputError(f"{name} is not a zip that can be opened: {error}.") from None
    problems = []
    with opened:
        members = [member for member in opened.infolist() if not member.filename.endswith(("/", "\\"))]
        size = sum(member.file_size for member in members)  # zipfile never yields more than a member declares
        if len(members) > MAX_MEMBERS:
            raise InputError(f"{name} holds {len(members):,} files, and the limit is {MAX_MEMBERS:,}.")
        if size > min(MAX_UNPACKED_BYTES, max(10**8, MAX_SWELLING * archive.stat().st_size)):
            limit = f"{MAX_UNPACKED_BYTES // 10**9} GB, and {MAX_SWELLING} times its own size"
            raise InputError(f"{name} would unpack to {size / 10**9:.1f} GB. The limit is {limit}.")
        for member in members:
            try:
                _extract(opened, member, folder)
            except InputError as error:
                problems.append(f"{name}: {error}")
    return problems


def _extract(archive: zipfile.ZipFile, member: zipfile.ZipInfo, folder: Path) -> None:
    name = member.filename
    with suppress(UnicodeError):  # macOS writes UTF-8 without the flag that says so
        name = name if member.flag_bits & 0x800 else name.encode("cp437").decode()
    inside = safe_path(name)
    if is_clutter(inside):
        return
    target = folder / inside
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        copy = target.open("xb")
    except (FileExistsError, NotADirectoryError):
        raise InputError(f"“{inside}” has the name of another file, and was left out.") from None
    try:
        with copy, archive.open(member) as source:
            shutil.copyfileobj(source, copy)
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError, OSError) as error:
        target.unlink()
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):  # the disk, not the zip
            raise
        raise InputError(f"“{inside}” is damaged or needs a password, and was left out.") from None
