"""Static web pages, in which other people's text stays text."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from plyground._base import svg
from plyground._support import files

#: Tells our own pages, which may be replaced, from any other.
_MARK = '<meta name="generator" content="plyground">'
_MAX_NAME_LETTERS = 50
_RESERVED = re.compile(
    r'[<>:"/\\|?*\x00-\x1f]|^\.|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.I
)
_STYLE = """
:root{color-scheme:light dark}
body{font:16px/1.5 system-ui,sans-serif;margin:1.5rem auto;padding:0 1rem;max-width:62rem}
h1,h2,p,li{overflow-wrap:anywhere}
img,svg{max-width:100%;height:auto;vertical-align:top;margin:0 .5rem .5rem 0}
.table{overflow:auto;max-height:85vh;width:fit-content;max-width:100%}
table{border-collapse:separate;border-spacing:0;font-variant-numeric:tabular-nums}
th,td{padding:.2rem .6rem;text-align:right;white-space:nowrap;border-bottom:1px solid #8885}
th{background:Canvas;position:sticky}
thead th{top:0;z-index:1}
tr>:first-child{text-align:left;left:0;max-width:40vw;overflow:hidden;text-overflow:ellipsis}
thead tr>:first-child{z-index:2}
tbody th{font-weight:normal}
button,select{font:inherit;max-width:100%}
input[type=range]{width:min(100%,24rem)}
"""


def text(content: object) -> str:
    """Markup for any text. A name that is written from right to left keeps to its place."""
    lines = "<br>".join(map(svg.escape, str(content).split("\n")))
    return lines if lines.isascii() else f"<bdi>{lines}</bdi>"


def link(target: str, inner: str, title: str | None = None) -> str:
    return svg.element("a", inner, href=target, title=title)


def table(header: Sequence[str], rows: Iterable[Sequence[str]], label: str) -> str:
    """Each cell is markup. The first of a row names it."""
    head = "".join(f'<th scope="col">{cell}</th>' for cell in header)
    body = "\n".join(
        f'<tr><th scope="row">{first}</th>{"".join(f"<td>{cell}</td>" for cell in rest)}</tr>'
        for first, *rest in rows
    )
    whole = f"<table><thead><tr>{head}</tr></thead><tbody>\n{body}\n</tbody></table>"
    return svg.element("div", whole, class_="table", tabindex="0", role="region", aria_label=label)


def listing(items: Iterable[str]) -> str:
    return "<ul>\n" + "\n".join(f"<li>{item}</li>" for item in items) + "\n</ul>"


def write(path: Path, title: str, parts: Iterable[str]) -> None:
    """Writes a page. A file there that is not one of ours is kept as a copy."""
    page = (
        f'<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">{_MARK}\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<link rel="icon" href="data:,"><title>{svg.escape(title)}</title><style>{_STYLE}</style>'
        f"</head>\n<body><main><h1>{text(title)}</h1>\n"
        + "\n".join(parts)
        + "\n</main></body></html>\n"
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    if files.holds_something(path) and _MARK.encode() not in path.read_bytes():
        with files.keeping_old(path):
            files.write_bytes(path, page.encode())
    else:
        files.write_bytes(path, page.encode())


def file_names(names: Iterable[str]) -> list[str]:
    """For each name, one that any file system takes and tells from the others."""
    taken: dict[str, str] = {}
    for name in names:
        safe = _RESERVED.sub("_", name[:_MAX_NAME_LETTERS]) or "_"
        while safe.casefold() in taken:
            safe += "_"
        taken[safe.casefold()] = safe
    return list(taken.values())


def checked_folder(out: files.StrPath, submissions: files.StrPath) -> str:
    """The folder for the results. What would fail only after the whole run fails now."""
    if not (folder := files.local(out)):
        raise ValueError("out must be a path, not be empty")
    if files.is_same(folder, submissions):
        raise ValueError(f"{folder} holds the submissions: choose another folder for the results")
    nearest = next(
        p for p in (Path(folder).absolute(), *Path(folder).absolute().parents) if p.exists()
    )
    if not nearest.is_dir():
        raise NotADirectoryError(f"{nearest} is not a folder")
    if not os.access(nearest, os.W_OK):
        raise PermissionError(f"{nearest} cannot be written to")
    return folder
