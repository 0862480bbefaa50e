"""MkDocs hooks for the pages that are made from the README, the docstrings and `--help`."""

import argparse
import inspect
import os
import re
from pathlib import Path

from mkdocs.plugins import event_priority
from mkdocs.structure.files import File

import plyground
from plyground import cli

ROOT = Path(__file__).parents[2]
LINK_OUT_OF_DOCS = re.compile(r"\]\(\.\./([^)#]+)\)")
DOCSTRING_ALONE = """\
    options: {members: false, show_root_heading: false, show_root_toc_entry: false}"""


def public_modules():
    members = (getattr(plyground, name) for name in dir(plyground))
    return [plyground, *filter(inspect.ismodule, members)]


def api_path(module):
    return f"api/{module.__name__}.md"


def is_lent(module, name):
    """Whether the package offers this very object too. It is then described once, there."""
    is_shared = module is not plyground and name in plyground.__all__
    return is_shared and getattr(plyground, name) is getattr(module, name)


def api_page(module):
    modules = {found.__name__ for found in public_modules()}
    names = sorted(module.__all__, key=str.lower)
    lent = [name for name in names if is_lent(module, name)]
    paths = [f"{module.__name__}.{name}" for name in names if name not in lent]
    text = [f"# {module.__name__}", f"::: {module.__name__}\n{DOCSTRING_ALONE}"]
    if lent:
        text.append("Also here: " + ", ".join(f"[`{n}`][plyground.{n}]" for n in lent) + ".")
    return "\n\n".join(text + [f"::: {path}" for path in paths if path not in modules])


def help_sections(parser, level=2):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, command in action.choices.items():
                yield f"\n\n{'#' * level} {name}\n\n```text\n{command.format_help()}```"
                yield from help_sections(command, level + 1)


def front_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    return re.sub(r'(\]\(|src=")docs/', r"\1", readme)


def on_config(config):
    [section] = (entry for entry in config.nav if "API" in entry)
    section["API"] = [{module.__name__: api_path(module)} for module in public_modules()]


@event_priority(100)
def on_files(files, config):
    pages = {"index.md": front_page()}
    pages |= {api_path(module): api_page(module) for module in public_modules()}
    for path, content in pages.items():
        files.append(File.generated(config, path, content=content))
    for page in files.documentation_pages():
        for path in LINK_OUT_OF_DOCS.findall(page.content_string):
            if (ROOT / path).is_file() and f"files/{path}" not in files.src_uris:
                files.append(File.generated(config, f"files/{path}", abs_src_path=str(ROOT / path)))


def on_page_markdown(markdown, page, **_):
    if page.file.src_uri == "commands.md":
        os.environ["COLUMNS"] = "90"
        markdown += "".join(help_sections(cli._parser()))
    # GitHub needs a bar in a table's code to be escaped, and Python-Markdown would show the escape.
    markdown = re.sub(r"`[^`\n]+`", lambda code: code[0].replace("\\|", "|"), markdown)
    # A link to a notebook or an example in the checkout leads to the site's copy of it.
    return LINK_OUT_OF_DOCS.sub(r"](files/\1)", markdown)


def on_page_content(html, **_):
    """The stubs name each game's board as the extension does, and not as users do."""
    return re.sub(r">([A-Z][a-z]+)Board<", lambda name: f">{name[1].lower()}.Board<", html)
