"""The API's reference, as one page made from its OpenAPI schema. It needs no script and nothing from elsewhere."""

import json
from collections.abc import Mapping
from typing import Any

from jinja2 import Environment, PackageLoader

Schema = Mapping[str, Any]


def reference_html(openapi: Schema) -> str:
    environment = Environment(
        loader=PackageLoader("satir.web"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"json": json.dumps, "limits": _limits}
    return environment.get_template("reference.html").render(api=openapi)


def _limits(schema: Schema) -> str:
    words = {
        "minimum": "at least {}",
        "exclusiveMinimum": "more than {}",
        "maximum": "at most {}",
        "maxLength": "up to {} characters",
        "maxItems": "up to {} items",
    }
    options = schema.get("anyOf", [schema])
    return ", ".join(
        wording.format(f"{option[key]:,.10g}")
        for option in options
        for key, wording in words.items()
        if key in option
    )
