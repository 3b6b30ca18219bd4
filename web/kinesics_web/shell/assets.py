"""Scripts, styles and icons, sent from the event loop, so that a rush of visitors keeps the threads for its pages."""

from typing import Any

from django.conf import settings
from whitenoise.middleware import WhiteNoiseMiddleware


class Assets:
    """WhiteNoise finds the files, and chooses the encoding and the status. They are small enough to read whole."""

    def __init__(self, application: Any) -> None:
        self.application, self.finder = application, WhiteNoiseMiddleware()

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        path, finder = scope["path"], self.finder
        find = finder.find_file if finder.autorefresh else finder.files.get
        if not (path.startswith(settings.STATIC_URL) and (asset := find(path))):
            return await self.application(scope, receive, send)
        asked = {
            "HTTP_" + name.decode("latin-1").upper().replace("-", "_"): value.decode("latin-1")
            for name, value in scope["headers"]
        }
        response, content = asset.get_response(scope["method"], asked), b""
        if response.file:
            with response.file as file:
                content = file.read()
        headers = [(name.encode(), value.encode()) for name, value in response.headers]
        headers.append((b"X-Content-Type-Options", b"nosniff"))
        await send({"type": "http.response.start", "status": int(response.status), "headers": headers})
        await send({"type": "http.response.body", "body": content})
