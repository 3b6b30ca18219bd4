"""The OpenAPI schema."""

from typing import Any, ClassVar

from drf_spectacular.generators import SchemaGenerator


class OnceGenerated(SchemaGenerator):
    """Describing every view takes a second, and gives the same for every caller."""

    _schema: ClassVar[dict[str, Any]] = {}

    def get_schema(self, request: Any = None, public: bool = False) -> dict[str, Any]:
        if not self._schema:
            self._schema.update(super().get_schema(None, public=True))
        return self._schema
