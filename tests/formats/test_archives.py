"""Compressed files, zips, folders and lists of paths."""

import bz2
import gzip
import io
import lzma
import random
import subprocess
import sys
import tarfile
import warnings
import zipfile

import pytest

import plyground as pg
from plyground import cli, formats, othello
from support.processes import needs_limits
from support.records import BINARY, all_of, names, played, specimens

pytestmark = pytest.mark.filterwarnings("error")


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


PACKERS = {
    ".gz": gzip.compress,
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
    ".zip": lambda content: zipped({"games": content}),
}
FILES = {name: text.encode() for name, text in specimens().items()} | BINARY


@pytest.mark.parametrize("ending", PACKERS)
@pytest.mark.parametrize("format", FILES)
def test_every_format_opens_from_every_archive(tmp_path, format, ending):
    expected = list(map(all_of, formats.loads(FILES[format], format=format)))
    (tmp_path / f"games{ending}").write_bytes(packed := PACKERS[ending](FILES[format]))
    assert list(map(all_of, pg.load(tmp_path / f"games{ending}"))) == expected
    assert list(map(all_of, formats.loads(packed))) == expected


MEMBERS = {
    "round10.txt": b"f5f4",
    "round2.txt.gz": gzip.compress(b"f5f6"),
    "round1.SGF": b"(;GM[2];B[f5];W[d6])",
    "z/more.zip": zipped({"a.txt": b"e6f4"}),
    "README.txt": b"Games such as f5d6 f5d6",
    "notes.txt": b"We met on Monday.",
    "photo.jpg": b"\xff\xd8",
    ".DS_Store": b"\0",
    "__MACOSX/._round1.SGF": b"\0",
}


@pytest.mark.parametrize("kind", ["folder", "zip"])
def test_many_files_are_read_in_order_and_the_rest_are_reported(tmp_path, kind):
    for name, content in (MEMBERS if kind == "folder" else {"": zipped(MEMBERS)}).items():
        (path := tmp_path / "club" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    with pytest.warns(UserWarning, match="club") as said:
        assert list(map(names, pg.load(tmp_path / "club"))) == ["f5d6", "f5f6", "f5f4", "e6f4"]
    reported = {name for name in MEMBERS for warning in said if name in str(warning.message)}
    assert reported == {"README.txt", "notes.txt", "photo.jpg"}


def test_a_list_of_paths_keeps_its_order(tmp_path):
    for name in ("f5d6", "e6f4"):
        (tmp_path / name).write_text(name)
    assert list(map(names, pg.load([tmp_path / "f5d6", str(tmp_path / "e6f4")]))) == [
        "f5d6",
        "e6f4",
    ]
    assert len(pg.load(tmp_path.glob("*"))) == 2


def test_a_bad_member_is_named_and_can_be_skipped():
    content = zipped(
        {"a.txt": "f5d6", "b.txt": "f5a1", "c.json": '{"format": 1}', "d.gz": b"\x1f\x8b"}
    )
    with pytest.raises(pg.ParseError, match=r"b\.txt: game 1"):
        formats.loads(content)
    with pytest.warns(UserWarning, match="left out") as said:
        assert (len(formats.loads(content, errors="skip")), len(said)) == (1, 3)


@pytest.mark.parametrize("place", ["", "names/", None])
def test_wthors_names_are_found_in_a_zip_or_beside_it(tmp_path, place):
    game = played(othello.Board(), 99)
    game.headers.update(Black="Zoë", White="Bo", Event="Cup")
    pg.save(game, tmp_path / "WTH_2020.wtb")
    members = {"WTH_2020.wtb": (tmp_path / "WTH_2020.wtb").read_bytes()}
    for name in () if place is None else ("WTHOR.JOU", "WTHOR.TRN"):
        members[place + name.lower()] = (tmp_path / name).read_bytes()
        (tmp_path / name).unlink()
    (tmp_path / "base.zip").write_bytes(zipped(members))
    assert pg.load(tmp_path / "base.zip")[0].headers.items() >= game.headers.items()


def tarred():
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("a.txt"))
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(b"f5d6\n" * 99)[:-9], "compressed data cannot be read"),
        (zipped({"a.txt": "f5d6"})[:-9], "zip archive cannot be read"),
        (zipped({}), "holds no game file"),
        (zipped({"[Content_Types].xml": "", "xl/a.xml": ""}), "save it as CSV"),
        (gzip.compress(gzip.compress(gzip.compress(b"f5"))), "nested over the limit"),
        (tarred(), "a tar archive is not read"),
        (b"Rar!\x1a\7", "a RAR archive is not read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_unpacked_says_why(tmp_path, content, cause):
    (tmp_path / "bad").write_bytes(content)
    with pytest.raises(pg.ParseError, match=f"bad: .*{cause}"):
        pg.load(tmp_path / "bad")


@pytest.mark.parametrize("ending", PACKERS)
def test_damage_gives_games_or_a_parse_error(ending):
    clean, chance, refused = PACKERS[ending](FILES["sgf"]), random.Random(ending), 0
    warnings.simplefilter("ignore", UserWarning)
    for _ in range(400):
        content = bytearray(clean)
        content[chance.choice([chance.randrange(40), -chance.randrange(80)])] = chance.randrange(
            256
        )
        try:
            formats.loads(content)
        except pg.ParseError:
            refused += 1
    assert refused


CAPPED = """
import resource, sys
import plyground as pg
pg.formats.loads("f5")
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 50_000_000,) * 2)
try:
    pg.load(sys.argv[1])
except pg.ParseError as error:
    print(error)
"""


@needs_limits
@pytest.mark.parametrize("ending", PACKERS)
def test_an_outsized_archive_is_refused_in_little_memory(tmp_path, ending):
    megabyte = b"f5d6\n" * 210_000
    if ending == ".zip":
        content = zipped({f"{number}.txt": megabyte for number in range(70)})
    else:
        content = PACKERS[ending](megabyte) * 70
    (tmp_path / "large").write_bytes(content)
    done = subprocess.run([sys.executable, "-c", CAPPED, tmp_path / "large"], capture_output=True)
    assert b"unpacks to over 64 MB and 200 times" in done.stdout, done.stderr


def test_converting_a_folder_into_itself_does_not_double_its_games(tmp_path):
    (tmp_path / "a.txt").write_text("f5d6")
    command = ["convert", str(tmp_path), str(tmp_path / "all.json")]
    assert (cli.main(command), cli.main(command)) == (0, 2)
    assert len(pg.load(tmp_path / "all.json")) == 1
