"""Writes weft.models, weft.events and weft.params from the repository's schemas. It needs only the standard library.

With --check it writes nothing, and fails if they are out of date.
"""

import argparse
import json
import keyword
import re
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Schema = dict[str, Any]

HERE = Path(__file__).resolve().parent
SCHEMAS = HERE.parent.parent / "schemas"

SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}
SHARED = {
    "events/event.json": "Evidence",
    "envelope.json#/$defs/time": "Time",
    "envelope.json#/$defs/time_or_date": "TimeOrDate",
    "envelope.json#/$defs/custom_name": "str",
}
IMPORTS = {
    "collections.abc": ["Sequence"],
    "datetime": ["datetime"],
    "typing": ["Any", "ClassVar", "Literal"],
    "pydantic": ["Field"],
    "typing_extensions": ["Required", "TypedDict"],
    "._base": ["Data", "Model", "Payload", "Time", "TimeOrDate", "When"],
    "._event": ["Evidence"],
    ".models": ["Query"],
}
# A field of such a name would hide a type, or a method of pydantic's.
RESERVED = {"bool", "construct", "copy", "datetime", "dict", "float", "int", "json", "list", "schema", "str"}

# What the schemas leave open, because the server passes it through as JSON.
FIELD_TYPES = {("IndexReply", "evidence"): "list[Evidence]"}

# The routes that have a method of their own.
LISTS = ["days", "entities", "episodes", "evidence", "facts", "places", "scenes", "states"]
READS = ["alerts", "now"]
POSTS = ["query", "recall"]
TIMES = {"as_of", "at", "from", "to"}


def attribute(name: str) -> str:
    return name + "_" if keyword.iskeyword(name) or name in RESERVED else name


def class_name(name: str) -> str:
    return "".join(word.capitalize() for word in re.split(r"[._]", name))


def docstring(text: str | None, indent: str = "    ") -> list[str]:
    if not text:
        return []
    escaped = re.sub(r'"(?="|$)', r'\\"', text.replace("\\", "\\\\"))
    quoted = f'"""{escaped}"""'
    return textwrap.wrap(quoted, 120, initial_indent=indent, subsequent_indent=indent, break_long_words=False)


def union(*types: str) -> str:
    members = dict.fromkeys(member for each in types for member in ([each] if "[" in each else each.split(" | ")))
    return "Any" if "Any" in members else " | ".join(sorted(members, key=lambda member: member == "None"))


class Module:
    """The text of one generated module."""

    def __init__(self, summary: str, base: str, components: dict[str, Schema]) -> None:
        self.summary = summary
        self.base = base
        self.components = components
        self.blocks: list[list[str]] = []

    def annotation(self, schema: Schema, name: str) -> str:
        """Returns a schema's Python type. If that needs a class, it is added under the name."""
        kind = schema.get("type")
        if "$ref" in schema:
            return self.reference(schema["$ref"])
        if "anyOf" in schema:
            return union(*(self.annotation(choice, name) for choice in schema["anyOf"]))
        if "enum" in schema:
            # A later server may reply with more values than these.
            return "str" if self.base == "Model" else f"Literal{json.dumps(schema['enum'])}"
        if isinstance(kind, list):
            return union(*("int | float" if each == "number" else SCALARS[each] for each in kind))
        if kind == "array":
            return f"list[{self.annotation(schema['items'], name + 'Item')}]"
        if kind == "object" and "properties" in schema:
            self.add_class(name, self.base, schema)
            return name
        if kind == "object":
            return f"dict[str, {self.annotation(schema.get('additionalProperties') or {}, name + 'Value')}]"
        if schema.get("format") == "date-time":
            return "datetime"
        return SCALARS[kind] if kind else "Any"

    def reference(self, target: str) -> str:
        name = target.removeprefix("#/components/schemas/")
        if name not in self.components:
            return SHARED.get(target, "Any")
        return name if "properties" in self.components[name] else self.annotation(self.components[name], name)

    def add_class(self, name: str, base: str, schema: Schema, *first: str) -> None:
        required = schema.get("required", [])
        body = list(first)
        for key, field in sorted(schema.get("properties", {}).items(), key=lambda item: item[0] not in required):
            annotation = FIELD_TYPES.get((name, key)) or self.annotation(field, name + class_name(key))
            body.append("    " + self.declaration(key, annotation, key in required))
            body += docstring(field.get("description"))
        heading = docstring(schema.get("description"))
        self.blocks.append([f"class {name}({base}):", *heading, *[""] * bool(heading), *(body or ["    pass"])])

    def declaration(self, key: str, annotation: str, required: bool) -> str:
        name = attribute(key)
        options = []
        if not required and self.base == "Model" and annotation.startswith("list["):
            options.append("default_factory=list")
        elif not required:
            annotation = union(annotation, "None")
            options.append("default=None")
        if name != key:
            options += [f'validation_alias="{key}"', f'serialization_alias="{key}"']
        if options == ["default=None"]:
            return f"{name}: {annotation} = None"
        return f"{name}: {annotation} = Field({', '.join(options)})" if options else f"{name}: {annotation}"

    def text(self) -> str:
        code = "\n\n\n".join("\n".join(block) for block in self.blocks)
        words = set(re.findall(r"\w+", re.sub(r'""".*?"""', "", code, flags=re.DOTALL)))
        words -= set(re.findall(r"^class (\w+)", code, flags=re.MULTILINE))
        groups: list[list[str]] = [["from __future__ import annotations"], [], [], []]
        for module, names in IMPORTS.items():
            used = [name for name in names if name in words]
            group = 3 if module.startswith(".") else 1 if module.split(".")[0] in sys.stdlib_module_names else 2
            if used:
                groups[group].append(f"from {module} import {', '.join(used)}")
        imports = "\n\n".join("\n".join(group) for group in groups if group)
        return f'# Code generated by generate.py. DO NOT EDIT.\n"""{self.summary}"""\n\n{imports}\n\n\n{code}\n'


class Keywords(Module):
    """A module of keyword arguments, in which None means the same as leaving one out."""

    def declaration(self, key: str, annotation: str, required: bool) -> str:
        if key in TIMES:
            annotation = "When"
        annotation = annotation.replace("list[", "Sequence[").replace("Query", "Query | QueryParams")
        return f"{attribute(key)}: {f'Required[{annotation}]' if required else union(annotation, 'None')}"


def models(components: dict[str, Schema]) -> Module:
    module = Module("What the server replies with, from schemas/openapi.json.", "Model", components)
    for name, schema in components.items():
        if "properties" in schema:
            module.add_class(name, "Model", schema)
    return module


def events() -> Module:
    module = Module("The data of each type of event, from schemas/events.", "Data", {})
    for path in sorted((SCHEMAS / "events").glob("*.*.json")):
        schema = json.loads(path.read_bytes())
        data = {
            "description": schema["description"],
            "properties": schema["properties"]["data"]["properties"],
            "required": schema["else"]["properties"]["data"].get("required", []),
        }
        module.add_class(class_name(path.stem), "Payload", data, f'    event_type: ClassVar[str] = "{path.stem}"')
    return module


def parameters(operation: Schema) -> Iterator[tuple[str, Schema]]:
    for parameter in operation["parameters"]:
        name, description = parameter["name"], parameter["description"]
        schema = parameter["schema"]
        if re.search("separated by commas|Repeat the parameter", description):
            schema = {"anyOf": [schema, {"type": "array", "items": schema}]}
        if name == "limit":
            description = "The most items in all. Pages are fetched as they are needed."
        if parameter["in"] == "query" and name != "cursor":
            yield name, {**schema, "description": description}


def params(openapi: Schema) -> Module:
    module = Keywords(
        "The keyword arguments of reads, from schemas/openapi.json.", "", openapi["components"]["schemas"]
    )
    for route in sorted(LISTS + READS + POSTS):
        operation = openapi["paths"]["/v1/households/{household}/" + route]["post" if route in POSTS else "get"]
        if route in POSTS:
            schema = operation["requestBody"]["content"]["application/json"]["schema"]
        else:
            schema = {"properties": dict(parameters(operation))}
        if route == "recall":
            del schema["properties"]["query"]  # It is the positional argument.
        schema["description"] = operation["summary"]
        module.add_class(class_name(route) + "Params", "TypedDict, total=False", schema)
    return module


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    check = parser.parse_args().check
    openapi = json.loads((SCHEMAS / "openapi.json").read_bytes())
    modules = {"models": models(openapi["components"]["schemas"]), "events": events(), "params": params(openapi)}
    for name, module in modules.items():
        path = HERE / "src" / "weft" / f"{name}.py"
        text = module.text().encode()
        if not check:
            path.write_bytes(text)
        elif path.read_bytes() != text:
            sys.exit(f"{path} is out of date: run python3 pkg/python/generate.py")


if __name__ == "__main__":
    main()
