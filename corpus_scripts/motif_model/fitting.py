"""Fitting the small networks of voice separation and motif ranking. Needs m21nets[train]."""

from itertools import pairwise

import numpy as np
import torch

from m21nets.numeric.perceptron import Perceptron


def concatenate(groups):
    """The features of several groups of examples, as those of one."""
    return {name: np.concatenate([g[name] for g in groups], dtype="f4") for name in groups[0]}


def fit(
    features, targets, hidden, *, steps, weights=None, decay=0.01, noise=0.0, batch=512, seed=0
):
    """A network whose score is the log-odds of targets between 0 and 1.

    Examples are drawn in proportion to `weights`, and blurred by `noise` standard deviations.
    """
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    rows = np.array(list(features.values()), "f4").T
    mean, spread = rows.mean(axis=0, dtype="f8"), rows.std(axis=0, dtype="f8") + 1e-3
    inputs = torch.from_numpy(np.ascontiguousarray((rows - mean) / spread, "f4"))
    wanted = torch.from_numpy(np.asarray(targets, "f4").reshape(len(rows), -1))
    widths = [rows.shape[1], *hidden, wanted.shape[1]]
    linear = [torch.nn.Linear(*sizes) for sizes in pairwise(widths)]
    network = torch.nn.Sequential(*[m for layer in linear for m in (layer, torch.nn.ReLU())][:-1])
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=steps)
    chances = None if weights is None else weights / weights.sum()
    draws = np.random.default_rng(seed).choice(len(rows), (steps, batch), p=chances)
    for drawn in torch.from_numpy(draws):
        optimiser.zero_grad()
        scores = network(inputs[drawn] + noise * torch.randn(batch, widths[0]))
        torch.nn.functional.binary_cross_entropy_with_logits(scores, wanted[drawn]).backward()
        optimiser.step()
        schedule.step()
    layers = [np.vstack([m.weight.detach().numpy().T, m.bias.detach().numpy()]) for m in linear]
    # The first layer takes over the standardising of the features.
    layers[0][:-1] /= spread[:, None]
    layers[0][-1] -= mean @ layers[0][:-1]
    return Perceptron(tuple(features), layers)


def ensemble(members):
    """One network that gives the mean score of several, each with one hidden layer."""
    hidden = np.hstack([member.layers[0] for member in members])
    outputs = np.vstack([member.layers[1][:-1] for member in members])
    bias = np.sum([member.layers[1][-1] for member in members], axis=0)
    return Perceptron(members[0].inputs, [hidden, np.vstack([outputs, bias]) / len(members)])
