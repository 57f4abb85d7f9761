import math

import pytest
import torch

from models.training.converters.words import word_errors
from models.training.data.batches import Batch
from models.training.learning.losses import cosine_loss, favour_imitated, margin_loss


def test_the_margin_is_added_to_the_angle_and_unknown_labels_are_skipped():
    cosine = torch.tensor([[0.5, 0.4], [0.9, -0.9]])
    own, other = 30 * math.cos(math.pi / 3 + 0.2), 30 * 0.4
    expected = math.log(1 + math.exp(other - own))
    assert margin_loss(cosine, torch.tensor([0, -1]), 0.2).item() == pytest.approx(expected, 1e-5)


def test_the_cosine_loss_is_the_converted_mean_less_the_genuine_mean():
    source = torch.tensor([[1.0, 0]] * 3)
    target = torch.tensor([[0.6, 0.8], [0, 2], [0.8, 0.6]])
    loss = cosine_loss(source, target, torch.tensor([True, True, False]))
    assert loss.item() == pytest.approx((0.6 + 0) / 2 - 0.8)


def test_word_errors_count_each_kind_of_edit_once():
    assert word_errors(["a", "b", "c", "d", "e"], ["a", "x", "c", "e", "f", "g"]) == 4


def test_only_a_conversions_known_target_gets_a_head_start():
    # A genuine clip at another speed, and conversions to speaker 2, to nobody known, and to
    # speaker 0 at another speed.
    source, target, method = torch.tensor([[0, 1, 1, 1], [3, 2, -1, 6], [0, 4, 4, 4]])
    batch = Batch(None, source, target, method, None, None, None)
    raised = favour_imitated(torch.zeros(4, 3), batch, 0.25)
    assert raised.tolist() == [[0, 0, 0], [0, 0, 0.25], [0, 0, 0], [0.25, 0, 0]]
