"""Which encoding a file is read in, and what the user is told."""

import warnings

import pytest

import plyground as pg
from plyground import formats

TEMPLATES = [
    "(;GM[4]CA[UTF-8]PB[{}];B[hh])",
    "(;GM[Othello]PB[{}]B[f5];)",
    '[Black "{}"]\n1. f5',
    "Piskvorky 15x15, 11:11, 0\n8,8,0\n{}\nb\n0",
    '<database><player id="1" name="{}"/><game black="1"/></database>',
    "Black,Moves\n{},f5d6",
]


def black(content, **options):
    """The name, and the warnings."""
    with warnings.catch_warnings(record=True, action="always") as said:
        games = formats.loads(content, **options)
    return games[-1].headers["Black"], [str(warning.message) for warning in said]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Zoë Åberg", "cp1252"),
        ("Conceição", "cp1252"),
        ("Jääskeläinen", "cp1252"),
        ("张三vs李四", "gb18030"),
        ("高梨悠介", "cp932"),
        ("Иванов", "cp1251"),
    ],
)
@pytest.mark.parametrize("template", TEMPLATES)
def test_a_legacy_encoding_is_guessed_with_one_warning(template, name, encoding):
    found, [warning] = black(template.format(name).encode(encoding))
    assert found == name
    assert encoding in warning
    assert "encoding=" in warning


@pytest.mark.parametrize(
    ("name", "encoding"), [("Œuf \u2019é\u2019", "cp1252"), ("王", "gb2312"), ("朱镕基", "gbk")]
)
@pytest.mark.parametrize("template", TEMPLATES)
def test_a_name_too_short_to_tell_is_never_guessed_in_silence(template, name, encoding):
    content = template.format(name).encode(encoding)
    assert len(black(content)[1]) == 1
    assert black(content, encoding=encoding) == (name, [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
@pytest.mark.parametrize("template", TEMPLATES)
def test_unicode_needs_no_warning(template, encoding):
    assert black(template.format("祁观 é").encode(encoding)) == ("祁观 é", [])


@pytest.mark.parametrize(
    ("text", "saved_as"),
    [
        # The second byte of this character is a backslash.
        ("(;GM[4]CA[Shift_JIS]PB[能];B[hh])", "shift_jis"),
        # These two bytes are valid UTF-8 too.
        ("(;GM[4]PB[直]CA[gb2312];B[hh])", "gb2312"),
        ("(;GM[4]CA[gb2312]PB[直];B[hh])", "utf-8"),
        ("(;GM[4]CA[ISO-8859-1]PB[é];B[hh])", "utf-8-sig"),
        ("(;GM[4]CA[ISO-8859-1]PB[\u2019];B[hh])", "cp1252"),
        ("(;GM[4]CA[utf-16]PB[é];B[hh])", "utf-8"),
        ("(;GM[4]CA[unicode_escape]PB[é];B[hh])", "utf-8"),
        ('<?xml version="1.0" encoding="koi8-r"?>' + TEMPLATES[4].format("Я"), "koi8-r"),
    ],
)
def test_a_declaration_comes_first_if_it_can_be_true(text, saved_as):
    [name] = (letter for letter in text if not letter.isascii())
    assert black(text.encode(saved_as)) == (name, [])


def test_the_callers_encoding_comes_before_a_declaration():
    content = "(;GM[4]CA[ISO-8859-1]PB[Иван];B[hh])".encode("cp1251")
    assert black(content, encoding="cp1251") == ("Иван", [])
    with pytest.raises(pg.ParseError, match="the text is not utf-8"):
        formats.loads(content, encoding="utf-8")


@pytest.mark.parametrize(
    "text",
    [
        "(;GM[4]C[see CA[gbk\\] there]PB[José Müller];B[hh])",
        "(;GM[4]PB[José Müller];B[hh]CA[gbk])",
        '[Black "José Müller"]\n1. f5 {CA[gbk] <?xml encoding="gbk"?>}',
    ],
)
def test_a_declaration_elsewhere_is_only_text(text):
    assert black(text.encode()) == ("José Müller", [])
    assert black(text.encode("cp1252"))[0] == "José Müller"


def test_the_first_accent_may_come_late_or_last():
    late = "(;GM[4]PB[Ann];B[hh])\n" * 9000 + "(;GM[4]PB[Zoë Åberg];B[hh])"
    assert black(late.encode("cp1252"))[0] == "Zoë Åberg"
    assert black("Moves,Black\nf5d6,Conceição Bué".encode("cp1252"))[0] == "Conceição Bué"
