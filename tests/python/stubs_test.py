"""The type stubs, against the library's tables and the compiled part."""

import ast
import pydoc
from pathlib import Path

import pytest

import train_cascade as tc
from train_cascade import _native, _options

PACKAGE = Path(tc.__file__).parent
TYPES = {"": "bool", "N": "int", "2|3": "int", "X": "float", "WxH": "Pair | int | str"}
TYPES.update(dict.fromkeys(["FILE", "DIR", "MODEL", "PATH..."], "Path"))


def definitions(stub):
    return {node.name: node for node in ast.parse((PACKAGE / stub).read_text()).body if hasattr(node, "name")}


def keywords_of(name):
    node = definitions("_keywords.pyi")[name]
    keywords = {line.target.id: ast.unparse(line.annotation) for line in node.body}
    for base in node.bases:
        if base.id != "TypedDict":
            keywords.update(keywords_of(base.id))
    return keywords


def type_of(field):
    if field.is_dataset:
        return "Data"
    single = TYPES.get(field.value_name.split("=")[0], "str")
    return f"{single} | Sequence[{single}]" if field.repeats else single


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("Read", tc.Dataset.open),
        ("Context", tc.Detector),
        ("Detect", tc.Detector.detect),
        ("Train", tc.train),
        ("Validate", tc.validate),
    ],
)
def test_stubs_and_help_have_the_keywords_of_the_tables(name, function):
    fields = getattr(_options, name.upper()).fields.values()
    assert keywords_of(f"{name}Keywords") == {field.name: f"{type_of(field)} | None" for field in fields}
    shown = pydoc.render_doc(function, renderer=pydoc.plaintext)
    assert [field.name for field in fields if field.help not in shown] == []


def test_the_stub_of_the_compiled_part_has_its_names():
    def public(names):
        return {name for name in names if not name.startswith("_")}

    stubs = definitions("_native.pyi")
    assert {*stubs, "version"} == public(vars(_native))
    for name, node in stubs.items():
        if isinstance(node, ast.ClassDef):
            assert public(method.name for method in node.body) == public(vars(getattr(_native, name)))
    assert (PACKAGE / "py.typed").exists()
