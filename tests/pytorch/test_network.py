"""A module as a network."""

import concurrent.futures
import copy
import multiprocessing
import pickle
import time

import numpy as np
import pytest

import plyground as pg
from plyground import othello
from support.datasets import same_rows

torch = pytest.importorskip("torch", reason="needs PyTorch: see `make test-torch`")
from support.torch_modules import Constant, Net  # noqa: E402

pytestmark = pytest.mark.torch

BOARD = othello.Board(size=6)


@pytest.fixture(scope="module")
def seen():
    return pg.selfplay(BOARD, pg.Random(), 1).arrays()["observation"]


@pytest.fixture
def net():
    torch.manual_seed(0)
    return Net()


def plainly(module, observations):
    dtype = next(module.parameters()).dtype
    answer = copy.deepcopy(module).eval()(torch.tensor(observations, dtype=dtype))
    return [part.detach().float().numpy() for part in answer]


@pytest.mark.parametrize("dtype", ["float32", "float64", "bfloat16"])
def test_it_answers_as_the_module_does_in_evaluation_mode(dtype, net, seen):
    network = pg.torch.network(net)
    before = copy.deepcopy(net.to(getattr(torch, dtype)).state_dict())
    for found, expected in zip(network(seen), plainly(net, seen), strict=True):
        np.testing.assert_array_equal(found, expected, strict=True)
    assert all(torch.equal(value, before[key]) for key, value in net.state_dict().items())


@pytest.mark.parametrize("is_training", [False, True])
def test_each_part_gets_its_mode_back_even_after_an_error(is_training, net, seen):
    net.train(is_training).body[1].train(not is_training)
    modes, during = [part.training for part in net.modules()], []
    net.register_forward_pre_hook(
        lambda *_: during.extend([torch.is_grad_enabled(), *(p.training for p in net.modules())])
    )
    pg.torch.network(net)(seen)
    with pytest.raises(RuntimeError):
        pg.torch.network(net)(seen[:, :1])
    assert set(during) == {False}
    assert [part.training for part in net.modules()] == modes
    assert torch.is_grad_enabled()


def test_threads_that_share_a_module_never_see_it_train(net, seen):
    during = []
    net.register_forward_pre_hook(lambda *_: time.sleep(0.001) or during.append(net.training))
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: pg.torch.network(net)(seen), range(40)))
    assert (set(during), net.training) == ({False}, True)


def test_it_follows_training_and_its_answers_do_not(seen):
    module = Constant()
    network, optimizer = pg.torch.network(module), torch.optim.SGD(module.parameters(), 1)
    before, _ = network(seen[:1])
    module(torch.tensor(seen[:1]))[0].sum().backward()
    optimizer.step()
    assert (before == 0).all()
    assert (network(seen[:1])[0] == -1).all()


def test_the_input_goes_to_the_modules_device(net, seen):
    def report(_, inputs):
        raise LookupError(inputs[0].device.type)

    net.register_forward_pre_hook(report)
    with pytest.raises(LookupError, match="meta"):
        pg.torch.network(net, "meta")(seen)
    assert next(net.parameters()).is_meta


def test_results_name_it(net):
    old, new = pg.torch.network(net), pg.torch.network(net, name="new")
    text = str(pg.match(pg.MCTS(2, new), pg.MCTS(2, old), BOARD, games=2))
    assert "network=new" in text
    assert "network=Net" in text
    assert pickle.loads(pickle.dumps(new)).name == "new"


@pytest.mark.parametrize(
    "method", sorted({*multiprocessing.get_all_start_methods()} - {"forkserver"})
)
def test_an_executor_plays_with_it(method):
    agent = pg.MCTS(4, pg.torch.network(Constant(), "cpu"))
    expected = pg.selfplay(BOARD, agent, 4)
    with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        assert same_rows(pg.selfplay(BOARD, agent, 4, executor=pool), expected)


def test_mistakes_are_named(net, seen):
    with pytest.raises(TypeError, match=r"call it, as Net\(\)"):
        pg.torch.network(Net)
    with pytest.raises(TypeError, match=r"torch\.nn\.Module, not builtin"):
        pg.torch.network(len)
    for device in ("gpu", "cuda:99"):
        with pytest.raises(ValueError, match=f"'{device}' cannot be used"):
            pg.torch.network(net, device)
    with pytest.raises(TypeError, match=r"Flatten must return two tensors.*not \(Tensor\)"):
        pg.torch.network(torch.nn.Flatten())(seen[:2])


def test_a_bare_module_is_told_what_it_needs(net):
    with pytest.raises(TypeError, match=r"pg\.torch\.network"):
        pg.MCTS(4, net)(BOARD)
