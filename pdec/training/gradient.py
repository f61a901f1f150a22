"""The sum of squares and its gradient, by one reverse pass that forms no row of the Jacobian."""

from __future__ import annotations

from functools import partial, reduce

import torch
from torch import Tensor

from pdec.models.model import Model
from pdec.training.goals import Block
from pdec.training.system import System


def loss_and_gradient(system: System, weights: Tensor) -> tuple[Tensor, Tensor]:
    """Both stay on the device. Only unknown constants make the host wait for it."""
    model = system.model.with_weights(weights)
    job = partial(_of_block, system, model)
    total = reduce(Tensor.add_, system.workers.map(job, system.blocks))
    return total[-1], 2 * total[:-1]


def _of_block(system: System, model: Model, block: Block) -> Tensor:
    """J'r, and then r'r."""
    found, tapes = system.recorded(model, block)
    residual = block.residual(found.values)
    total = residual.new_zeros(model.starts[-1] + len(model.constants) + 1)
    *parts, rest = total.tensor_split(model.starts[1:])

    pending = [(found, residual * block.weights)]
    for found, pull in pending:
        for site, slopes in zip(found.placed.sites, found.by_site, strict=True):
            slopes = (slopes * pull[:, None]).sum(0, keepdim=True)
            for share, tape in zip(system.shares(site), tapes[site], strict=True):
                more = torch.empty_like(parts[share.piece])
                tape.pull(model.seeds(share, slopes), more[:, None, None])
                parts[share.piece].add_(more)
        for k, constant in enumerate(model.constants):
            rest[k] += (found.by_unknown[:, k] * pull).sum() * constant.slope
        for nodes, slopes, inner in found.integrals():
            sums = pull.new_zeros(nodes.count).index_add_(0, nodes.groups, (slopes * pull).sum(0))
            pending.append((inner, (sums[nodes.owners] * nodes.weights)[None]))
    rest[-1] = residual.square().sum()
    return total
