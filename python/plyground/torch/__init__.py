"""PyTorch modules as networks, and datasets as data loaders. Both need the `torch` extra."""

from __future__ import annotations

from typing import TYPE_CHECKING

from plyground._support.extras import needs

if TYPE_CHECKING:
    from collections.abc import Iterable

    import torch

    from plyground.data import Dataset
    from plyground.torch._loader import Loader
    from plyground.torch._network import Network

__all__ = ["loader", "network"]


def network(
    module: torch.nn.Module, device: torch.device | str | None = None, *, name: str | None = None
) -> Network:
    """A module as the `network` of `MCTS`.

    Each call runs the module in evaluation mode and without gradients, on the device and in the
    type of its weights. The module is not copied, so the network follows its later training.

    Args:
        module: Maps a batch of observations to a pair: policy logits and values.
        device: Where to move the module first. By default it stays where it is.
        name: What results call it. By default, the module's class.
    """
    with needs("torch"):
        from plyground.torch._network import Network

    return Network(module, device, name)


def loader(
    data: Dataset,
    batch_size: int,
    *,
    num_workers: int = 0,
    shuffle: bool = True,
    augment: bool = True,
    seed: int = 0,
    keys: Iterable[str] | None = None,
    part: tuple[int, int] | None = None,
    drop_last: bool = False,
    **options: object,
) -> Loader:
    """A `torch.utils.data.DataLoader` of `data.batches`, as dicts of tensors.

    Each pass over it is an epoch, which gives every row once and in a new order. Epochs count from
    0, and `set_epoch(n)` chooses the next. Its length is its number of batches.

    Args:
        data: Any dataset.
        batch_size: The rows in each batch, except perhaps the last.
        num_workers: How many processes share out each pass. With 0, this one does the work.
        shuffle: False gives the rows in the order of `arrays`.
        augment: Shows each row under one of the game's symmetries, drawn at random.
        seed: With the epoch and `num_workers`, it fixes the batches.
        keys: As for `Dataset.arrays`.
        part: `(rank, world_size)` gives one rank's share. All ranks need the same seed.
        drop_last: Leaves out the rows that do not fill a batch on every rank.
        **options: Those of `DataLoader`, such as `persistent_workers` and `pin_memory`. A
            `collate_fn` is given each finished batch.
    """
    with needs("torch"):
        from plyground.torch._loader import Batches, Loader
    from plyground.data import Dataset

    if not isinstance(data, Dataset):
        raise TypeError(f"data must be a Dataset, not {type(data).__name__}")
    one_pass = data._pass(batch_size, augment, keys, shuffle, part, drop_last)
    return Loader(Batches(one_pass, seed), None, num_workers=num_workers, **options)
