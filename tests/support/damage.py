"""Strategies that break a sound sample in a few places, so that a fuzz test gets deep into it."""

import copy

from hypothesis import strategies as st

PIECES = [*"{}[]()<>\"',;:|#&*!%\\\n\t -.019aé退$?", "{{", "{%", "null", "1e999", "\\u0000", "../"]
ODD_VALUES = [None, True, 0, -1, 0.5, 10**30, "", " ", "x", "*", "../x", "{{", "[", "file://x"]
ODD_VALUES += [[], [None], ["x"], [[]], [{}], {}, {"x": None}, {"x": {}}, {"": 1}]


@st.composite
def damaged_text(draw, text):
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(text)))
        piece = draw(st.sampled_from(["", *PIECES]))
        text = text[:start] + piece + text[start + draw(st.integers(0, 4)) :]
    return text


def _places(node):
    if isinstance(node, dict | list):
        for key in list(node) if isinstance(node, dict) else range(len(node)):
            yield node, key
            yield from _places(node[key])


@st.composite
def damaged(draw, document):
    """A JSON document with one of its values removed or replaced."""
    document = copy.deepcopy(document)
    places = list(_places(document))
    parent, key = places[draw(st.integers(0, len(places) - 1))]
    value = draw(st.sampled_from([..., *ODD_VALUES]))
    if value is ...:
        del parent[key]
    else:
        parent[key] = copy.deepcopy(value)
    return document
