"""Finds the strings that users see: messages in code, wording in TOML files, prose in notebooks."""

import ast
import json
import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent
WORDED_KEYS = {"title", "about", "reason", "label", "assumption", "columns", "labels", "note", "short", "assumptions"}


def strings_of(path):
    """Each string of a file, or a (singular, plural) pair."""
    if path.suffix == ".py":
        yield from _in_code(path.read_text("utf-8"))
    elif path.suffix == ".toml":
        yield from _in_toml(tomllib.loads(path.read_text("utf-8")), worded=False)
    elif path.suffix == ".ipynb" and ".ipynb_checkpoints" not in path.parts:
        for cell in json.loads(path.read_text("utf-8"))["cells"]:
            source = "".join(cell["source"])
            yield from [source] if cell["cell_type"] == "markdown" else _in_code(source)


def _in_code(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Call):
            name = getattr(node.func, "id", getattr(node.func, "attr", ""))
            texts = [argument.value for argument in node.args if isinstance(argument, ast.Constant)]
            if name in ("msg", "say") and texts and texts[0]:
                yield texts[0]
            elif name == "counted" and len(texts) >= 2:
                yield texts[0], texts[1]


def _in_toml(value, worded):
    if isinstance(value, dict):
        for key, item in value.items():
            if key != "set":
                yield from _in_toml(item, worded or (key in WORDED_KEYS))
    elif isinstance(value, list):
        for item in value:
            yield from _in_toml(item, worded)
    elif worded and isinstance(value, str) and value:
        yield value
