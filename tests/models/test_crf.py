"""The CRF against a search through every sequence."""

import re
from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_cws.models.network_crf import CRF, forward_backward, restrict, viterbi
from hf_cws.models.network_labels import IGNORED, forbidden_states

TAGS = 2
LEGAL = re.compile(r"(?:S\d|B(\d)(?:M\1)*E\1)+")


def is_legal(states):
    return LEGAL.fullmatch("".join(f"{'BMES'[state // TAGS]}{state % TAGS}" for state in states))


def random_crf(seed, length):
    torch.manual_seed(seed)
    crf = CRF(TAGS, learned=True)
    for weight in crf.parameters():
        torch.nn.init.normal_(weight)
    return crf, (2 * torch.randn(length, 4 * TAGS)).requires_grad_()


def every_path(crf, emissions):
    paths = torch.tensor([path for path in product(range(4 * TAGS), repeat=len(emissions)) if is_legal(path)])
    moves = crf.transitions()[paths[:, :-1], paths[:, 1:]].sum(dim=1)
    return paths, emissions[torch.arange(len(emissions)), paths].sum(dim=1) + moves


def permitted(emissions, lengths):
    starts = torch.zeros(len(emissions), dtype=torch.bool)
    starts[np.cumsum(lengths) - lengths] = True
    return restrict(emissions.detach(), starts, torch.zeros_like(starts))


@settings(max_examples=25)
@given(seed=st.integers(0, 999), lengths=st.lists(st.integers(1, 4), min_size=1, max_size=3))
def test_loss_gradient_marginals_and_viterbi(seed, lengths):
    crf, emissions = random_crf(seed, sum(lengths))
    expected_loss, gold, best, marginals = 0, [], [], []
    for part in emissions.split(lengths):
        paths, scores = every_path(crf, part)
        expected_loss += scores.logsumexp(0) - scores[seed % len(paths)]
        gold += paths[seed % len(paths)].tolist()
        best += paths[scores.argmax()].tolist()
        marginals.append(torch.einsum("p,pcs->cs", scores.softmax(0), torch.eye(4 * TAGS)[paths]))
    forbidden = torch.tensor(gold)[:, None] != torch.arange(4 * TAGS)
    loss = crf.loss(emissions, forbidden, torch.arange(len(lengths)).repeat_interleave(torch.tensor(lengths)))
    weights = [emissions, *crf.parameters()]
    torch.testing.assert_close(loss, expected_loss, atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(*(torch.autograd.grad(v, weights) for v in (loss, expected_loss)), atol=1e-4, rtol=1e-4)
    lattice = permitted(emissions, np.array(lengths)), crf.transitions(), np.array(lengths)
    assert viterbi(*lattice).tolist() == best
    torch.testing.assert_close(forward_backward(*lattice)[1], torch.cat(marginals))


@pytest.mark.parametrize("scale", [0, 1, 1000])
def test_long_texts_stay_legal_and_finite(scale):
    crf, emissions = random_crf(0, 3000)
    lattice = permitted(emissions * scale, np.array([3000])), crf.transitions(), np.array([3000])
    assert is_legal(viterbi(*lattice).tolist())
    torch.testing.assert_close(forward_backward(*lattice)[1].sum(dim=1), torch.ones(3000))


@settings(max_examples=25)
@given(
    seed=st.integers(0, 999), is_ignored=st.lists(st.booleans(), min_size=2, max_size=4).filter(lambda v: not all(v))
)
def test_partial_labels_sum_over_every_path_that_agrees(seed, is_ignored):
    crf, emissions = random_crf(seed, len(is_ignored))
    paths, scores = every_path(crf, emissions)
    continues = (paths // TAGS == 1) | (paths // TAGS == 2)
    labels = (1 + 2 * (paths % TAGS) + continues).masked_fill(torch.tensor(is_ignored), IGNORED)
    gold, rows = labels[seed % len(paths)], torch.zeros(len(is_ignored))
    expected = scores.logsumexp(0) - scores[(labels == gold).all(dim=1)].logsumexp(0)
    loss = crf.loss(emissions, forbidden_states(gold, rows, TAGS)[1], rows)
    outcomes = [(value, *torch.autograd.grad(value, [emissions, *crf.parameters()])) for value in (loss, expected)]
    torch.testing.assert_close(*outcomes, atol=1e-4, rtol=1e-4)


def test_illegal_labels_are_an_error():
    with pytest.raises(ValueError, match="illegal sequence"):
        forbidden_states(torch.tensor([1, 4]), torch.zeros(2), TAGS)
