"""The ASGI application: pages and the API over HTTP, and every app's WebSockets."""

import os
from typing import Any

import django
from channels.routing import ProtocolTypeRouter, URLRouter
from channels.sessions import CookieMiddleware
from django.urls import re_path


def build_application() -> Any:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "kinesics_web.settings")
    django.setup(set_prefix=False)

    # These import models, which Django allows only once it is set up.
    from kinesics_web.annotation import sockets as annotation
    from kinesics_web.live import sockets as live
    from kinesics_web.shell.assets import Assets
    from kinesics_web.shell.handler import Handler
    from kinesics_web.shell.limits import Limits
    from kinesics_web.shell.sockets import GuardedSocket

    routes = [*annotation.routes, *live.routes, re_path("", GuardedSocket.as_asgi())]
    return Limits(ProtocolTypeRouter({"http": Assets(Handler()), "websocket": CookieMiddleware(URLRouter(routes))}))


application = build_application()
