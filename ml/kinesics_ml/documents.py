"""JSON as people save it: one document, or one on each line."""

import json
import re
from pathlib import Path
from typing import Any

from kinesics_ml.errors import InputError
from kinesics_ml.tables import open_text

MAX_DOCUMENT_BYTES = 500_000_000  # parsed, it takes several times as much memory
_NOT_SPACE = re.compile(r"\S")


def read_document(path: Path) -> Any:
    """JSON Lines give a list."""
    if path.stat().st_size > MAX_DOCUMENT_BYTES:
        raise InputError(f"{path.name} is larger than {MAX_DOCUMENT_BYTES // 10**6} MB, the limit for JSON.")
    with open_text(path) as file:
        text = file.read()
    decoder = json.JSONDecoder()
    documents, at = [], 0
    try:
        while start := _NOT_SPACE.search(text, at):
            document, at = decoder.raw_decode(text, start.start())
            documents.append(document)
    except json.JSONDecodeError as error:
        raise InputError(f"{path.name}, line {error.lineno}: this is not valid JSON ({error.msg}).") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path.name} is nested too deeply, or holds a number that is far too long.") from None
    return documents[0] if len(documents) == 1 else documents
