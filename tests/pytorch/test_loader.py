"""A dataset as a DataLoader."""

import time

import numpy as np
import pytest

import plyground as pg
from plyground import othello
from plyground.data import _passes, _snapshot
from plyground.examples import Pig
from support.datasets import shard_files

torch = pytest.importorskip("torch", reason="needs PyTorch: see `make test-torch`")
from plyground.torch import _ring  # noqa: E402

pytestmark = [pytest.mark.torch, pytest.mark.filterwarnings("ignore:This DataLoader will create")]


def numbered(data):
    return data.with_columns(row=np.arange(len(data)))


@pytest.fixture(scope="module")
def data():
    return numbered(pg.selfplay(othello.Board(size=6), pg.MCTS(5), 60, shard_games=7))


@pytest.fixture(autouse=True)
def _slots_come_round_many_times(monkeypatch):
    monkeypatch.setattr(_ring, "_SLOT_BYTES", 40_000)


def rows_of(batches):
    return [row for batch in batches for row in batch["row"].tolist()]


def check(batches, data, size):
    """Every row is there once, and is still whole after later batches have come."""
    assert sorted(rows_of(batches)) == list(range(len(data)))
    assert {len(batch["row"]) for batch in batches[:-1]} <= {size}
    for key, expected in data[rows_of(batches)].items():
        found = torch.cat([batch[key] for batch in batches]).numpy()
        np.testing.assert_array_equal(found, expected, strict=True)


@pytest.mark.parametrize("few_rows", [0, 10**6])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"num_workers": 1},
        {"num_workers": 2},
        {"num_workers": 3, "prefetch_factor": 1},
        {"num_workers": 2, "persistent_workers": True},
    ],
    ids=str,
)
def test_each_epoch_has_every_row_in_a_new_seeded_order(options, few_rows, data, monkeypatch):
    monkeypatch.setattr(_passes, "_FEW_ROWS", few_rows)
    loader = pg.torch.loader(data, 32, augment=False, seed=3, **options)
    assert isinstance(loader, torch.utils.data.DataLoader)
    first, second = list(loader), list(loader)
    for epoch in (first, second):
        assert len(epoch) == len(loader)
        check(epoch, data, 32)
    assert rows_of(first) != rows_of(second)
    next(iter(loader))
    loader.set_epoch(1)
    assert rows_of(loader) == rows_of(second)
    assert rows_of(pg.torch.loader(data, 32, seed=3, **options)) == rows_of(first)
    assert rows_of(pg.torch.loader(data, 32, seed=4, **options)) != rows_of(first)


def test_workers_do_not_overtake_a_slow_reader(data):
    loader = pg.torch.loader(data, 100, augment=False, num_workers=2)
    check([time.sleep(0.01) or batch for batch in loader], data, 100)


def test_a_worker_that_is_left_alone_does_not_overtake_the_reader(data):
    options = {"in_order": False, "worker_init_fn": lambda worker: time.sleep(worker / 2)}
    loader = pg.torch.loader(data, 100, augment=False, num_workers=2, **options)
    batches = [time.sleep(0.01) or batch for batch in loader]
    check(sorted(batches, key=lambda batch: -len(batch["row"])), data, 100)


def test_two_passes_may_run_at_once(data):
    loader = pg.torch.loader(data, 32, augment=False, num_workers=2)
    for batches in zip(*zip(loader, loader, strict=True), strict=True):
        check(batches, data, 32)


@pytest.mark.parametrize("where", ["memory", "disk"])
def test_spawned_workers_need_no_rules(where, tmp_path, monkeypatch):
    class Local(Pig):
        """It cannot be pickled."""

    monkeypatch.setattr(_snapshot, "_MAX_BYTES_IN_MEMORY", 0)
    data = numbered(pg.selfplay(Local(10).board(), pg.Random(), 20))
    data = data.save(tmp_path) if where == "disk" else data
    options = {"multiprocessing_context": "spawn", "persistent_workers": True}
    loader = pg.torch.loader(data, 8, num_workers=2, **options)
    first, second = list(loader), list(loader)
    check(first, data, 8)
    check(second, data, 8)
    assert rows_of(first) != rows_of(second)


@pytest.mark.parametrize("workers", [0, 2])
def test_unshuffled_rows_keep_their_order(workers, data):
    loader = pg.torch.loader(data, 32, shuffle=False, num_workers=workers)
    assert rows_of(loader) == list(range(len(data)))


def test_workers_turn_every_column_together(data):
    teacher = data.with_columns(teacher=data.arrays()["policy"])
    batches = list(pg.torch.loader(teacher, 32, num_workers=2))
    assert all(torch.equal(batch["teacher"], batch["policy"]) for batch in batches)
    assert not any(batch["policy"][~batch["legal"]].any() for batch in batches)
    turned = torch.cat([batch["action"] for batch in batches]).numpy()
    assert 0.7 < np.mean(turned != data[rows_of(batches)]["action"]) < 0.9


@pytest.mark.parametrize("workers", [0, 2])
def test_ranks_share_the_rows_and_take_as_many_steps(workers, data):
    some = data.filter(np.arange(len(data)) < 3 * 64 + 1)

    def ranks(**options):
        parts = [(rank, 3) for rank in range(3)]
        loaders = [pg.torch.loader(some, 32, part=p, num_workers=workers, **options) for p in parts]
        batches = list(map(list, loaders))
        assert list(map(len, batches)) == list(map(len, loaders))
        return batches

    assert sorted(row for rank in ranks() for row in rows_of(rank)) == list(range(len(some)))
    assert list(map(len, ranks())) == [3] * 3
    assert [[len(b["row"]) for b in rank] for rank in ranks(drop_last=True)] == [[32, 32]] * 3


@pytest.mark.parametrize("rows", [0, 1])
def test_workers_may_outnumber_the_rows(rows, data):
    loader = pg.torch.loader(data.filter(np.arange(len(data)) < rows), 8, num_workers=2)
    assert (len(loader), rows_of(loader)) == (rows, list(range(rows)))


@pytest.mark.parametrize("workers", [0, 1])
def test_unsigned_columns_become_tensors_that_pytorch_can_use(workers, data):
    wide = data.with_columns(count=np.full(len(data), 65_535, np.uint16))
    options = {"shuffle": False, "num_workers": workers, "keys": ["canonical_key", "count"]}
    [batch] = pg.torch.loader(wide, 10**6, **options)
    assert list(batch) == options["keys"]
    assert set((batch["count"] + 1).tolist()) == {65_536}
    assert batch["canonical_key"].dtype == torch.int64
    keys = batch["canonical_key"].numpy().view(np.uint64)
    assert np.array_equal(keys, data.arrays("canonical_key")["canonical_key"])


@pytest.mark.parametrize("workers", [0, 1])
def test_a_collate_function_is_given_each_batch(workers, data):
    loader = pg.torch.loader(data, 32, num_workers=workers, collate_fn=lambda b: len(b["row"]))
    assert sum(loader) == len(data)


def test_another_loader_can_be_built_on_its_dataset(data):
    loader = pg.torch.loader(data, 32, augment=False, num_workers=2)
    list(loader)
    check(list(torch.utils.data.DataLoader(loader.dataset, None, num_workers=2)), data, 32)


def test_a_damaged_shard_is_named_by_the_worker(data, tmp_path):
    [shard] = shard_files(data.save(tmp_path).path)
    opened = pg.Dataset.open(tmp_path)
    shard.write_bytes(shard.read_bytes()[::-1])
    with pytest.raises(pg.ParseError, match=shard.name):
        list(pg.torch.loader(opened, 32, num_workers=1))


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"data": "games"}, TypeError, "must be a Dataset, not str"),
        ({"batch_size": 0}, ValueError, "size must be at least 1"),
        ({"num_workers": 1.5}, TypeError, "num_workers must be an integer"),
        ({"part": (2, 2)}, ValueError, "counts from 0"),
        ({"keys": ["values"]}, ValueError, "unknown key"),
        ({"seed": -1}, ValueError, "seed"),
        ({"sampler": [0]}, ValueError, "sampler"),
        ({"workers": 2}, TypeError, "workers"),
    ],
)
def test_mistakes_are_named_at_once(options, error, words, data):
    with pytest.raises(error, match=words):
        pg.torch.loader(**{"data": data, "batch_size": 8} | options)
