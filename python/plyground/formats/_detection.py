"""Telling a file's format from its content and its extension."""

from plyground.formats._source import Source


def detect(source: Source) -> str:
    return "json" if source.text.peek(100).lstrip().startswith("{") else "ggf"
