"""Tags and filters that every template can use."""

from typing import Any

from django import template
from django.template.loader import render_to_string

register = template.Library()


@register.filter
def percent(share: float | None, digits: int = 0) -> str:
    return "–" if share in (None, "") else f"{share:.{digits}%}"


@register.filter
def duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    if seconds < 59.95:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


@register.simple_tag
def icon(name: str) -> str:
    return render_to_string("shell/icon.html", {"name": name})


@register.inclusion_tag("shell/pager.html", takes_context=True)
def pager(context: template.Context, page: Any) -> dict[str, Any]:
    return {"page": page, "request": context["request"]}
