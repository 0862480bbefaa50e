"""Pictures of boards, games, searches and matches, for notebooks and slides.

`board`, `heatmap` and `row` need nothing more. The widgets and plots need the `notebook` extra.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING

from plyground._support.browser import IS_BROWSER as _IS_BROWSER
from plyground._support.pickles import publish
from plyground.viz._boards import board, row
from plyground.viz._heatmap import heatmap
from plyground.viz._picture import Picture

if TYPE_CHECKING:
    from plyground.viz._play import BoardWidget
    from plyground.viz._plots import (
        plot_match,
        plot_matches,
        plot_nodes,
        plot_ratings,
        plot_scores,
        plot_sprt,
    )
    from plyground.viz._replay import ReplayWidget, replay
    from plyground.viz._tree import TreeWidget, tree

__all__ = [
    "BoardWidget",
    "Picture",
    "ReplayWidget",
    "TreeWidget",
    "board",
    "heatmap",
    "plot_match",
    "plot_matches",
    "plot_nodes",
    "plot_ratings",
    "plot_scores",
    "plot_sprt",
    "replay",
    "row",
    "tree",
]

_LAZY_NAMES = {
    "BoardWidget": "_play",
    "ReplayWidget": "_replay",
    "replay": "_replay",
    "TreeWidget": "_tree",
    "tree": "_tree",
    **{name: "_plots" for name in __all__ if name.startswith("plot_")},
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in _LAZY_NAMES:
            try:
                return getattr(_import_module(f"{__name__}.{_LAZY_NAMES[name]}"), name)
            except ModuleNotFoundError as error:
                if not (_IS_BROWSER and error.name == "matplotlib"):
                    raise
                # A student who is offline can do the rest of a notebook without its plots.
                return lambda *_, _sentence=str(error), **__: print(_sentence)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted(__all__)


publish(globals())
