"""The terminal games behind `plyground play`. Nothing here is public.

A `_session.Session` is a game in progress. `_plain` shows one line by line, and `_app` on the whole
screen. Only `_app` and the modules under `_screens` need Textual.
"""

__all__: list[str] = []
