"""The files of expected digests: a name and a digest on each line."""

from support.compatibility.material import FOLDER


def read(group):
    lines = (FOLDER / f"{group}.txt").read_text("utf-8").splitlines()
    return dict(line.split() for line in lines)


def write(group, digests):
    lines = [f"{name} {digest}\n" for name, digest in sorted(digests.items())]
    (FOLDER / f"{group}.txt").write_text("".join(lines), "utf-8")
