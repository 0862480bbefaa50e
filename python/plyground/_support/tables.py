"""Small tables of results, as plain text and as HTML."""

import html
from collections.abc import Sequence

from plyground._support.text import printable, width


class Tabular:
    """A result that prints as a title over a table, in a terminal and in a notebook."""

    def _title(self) -> str:
        raise NotImplementedError

    def _rows(self) -> Sequence[Sequence[str]]:
        """The header, then the body. The first column is text, and the others are figures."""
        raise NotImplementedError

    def __repr__(self) -> str:
        rows = [[printable(cell) for cell in row] for row in self._rows()]
        widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
        lines = [
            "  ".join([name + " " * (widths[0] - width(name)), *map(str.rjust, rest, widths[1:])])
            for name, *rest in rows
        ]
        return "\n".join([*map(printable, self._title().split("\n")), *lines])

    def _repr_html_(self) -> str:
        def line(row: Sequence[str], tag: str) -> str:
            first, *figures = map(html.escape, row)
            cells = "".join(f'<{tag} style="text-align:right">{cell}</{tag}>' for cell in figures)
            return f'<tr><{tag} style="text-align:left">{first}</{tag}>{cells}</tr>'

        header, *body = self._rows()
        title = html.escape(self._title()).replace("\n", "<br>")
        return (
            f"<p>{title}</p><table><thead>{line(header, 'th')}</thead>"
            f"<tbody>{''.join(line(row, 'td') for row in body)}</tbody></table>"
        )
