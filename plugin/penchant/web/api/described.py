"""Routes whose annotations both check requests and make the OpenAPI description."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any, Literal, NamedTuple, get_type_hints

import msgspec
from flask import Blueprint, Response, request

from penchant.web.context import given
from penchant_profiles.errors import PenchantError

type _View = Callable[..., Any]
type _Method = Literal["get", "post"]


class Failure(msgspec.Struct):
    """The cause, in a sentence."""

    error: str


class _Route(NamedTuple):
    method: _Method
    path: str
    view: _View
    asked: Any
    answer: Any


class Api:
    def __init__(self, blueprint: Blueprint) -> None:
        self._blueprint = blueprint
        self._routes: list[_Route] = []
        blueprint.add_url_rule("/openapi.json", "openapi", self.description)

    def route(self, method: _Method, path: str) -> Callable[[_View], _View]:
        """The view's one parameter, `asked`, is the query string of a GET or the body of a POST."""

        def register(view: _View) -> _View:
            hints = get_type_hints(view)
            shape = hints["asked"]
            self._routes.append(_Route(method, path, view, shape, hints["return"]))

            def respond() -> Response:
                answer = view(given(shape) if method == "get" else _body(shape))
                return Response(msgspec.json.encode(answer), mimetype="application/json")

            self._blueprint.add_url_rule(path, view.__name__, respond, methods=[method])
            return view

        return register

    def description(self) -> dict[str, Any]:
        shapes = [shape for one in self._routes for shape in (one.asked, one.answer)]
        (failure, *schemas), components = msgspec.json.schema_components(
            [Failure, *shapes], ref_template="#/components/schemas/{name}"
        )
        paths = {}
        for one, asked, answer in zip(self._routes, schemas[::2], schemas[1::2], strict=True):
            operation = {
                "operationId": one.view.__name__,
                "summary": " ".join((one.view.__doc__ or "").split()),
                "responses": {"200": _json(answer, "Done"), "default": _json(failure, "Failed")},
            }
            if one.method == "get":
                operation["parameters"] = _parameters(components.pop(one.asked.__name__))
            else:
                operation["requestBody"] = _json(asked, "") | {"required": True}
            paths[f"/api{one.path}"] = {one.method: operation}
        return {
            "openapi": "3.1.0",
            "info": {"title": "Penchant", "version": version("penchant")},
            "security": [{"token": []}],
            "paths": paths,
            "components": {
                "schemas": components,
                "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            },
        }


def _body(shape: Any) -> Any:
    try:
        return msgspec.json.decode(request.get_data(), type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise PenchantError(str(error).replace("`$.", "`")) from None


def _json(schema: dict[str, Any], description: str) -> dict[str, Any]:
    return {"description": description, "content": {"application/json": {"schema": schema}}}


def _parameters(struct: dict[str, Any]) -> Any:
    return [
        {"name": name, "in": "query", "required": name in struct["required"], "schema": schema}
        for name, schema in struct["properties"].items()
    ]
