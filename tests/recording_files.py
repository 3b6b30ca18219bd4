"""Small recordings as files."""

import io
import zipfile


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
