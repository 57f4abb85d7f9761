import pytest
import torch

from models.network.trident import Head
from models.training.whitening import fold, whitening


def test_a_crowded_direction_is_played_down_by_its_shrunk_moment():
    embeddings = torch.tensor([[5.0, 0.0], [-1.0, 0.0], [2.0, 0.0], [0.0, 3.0]])
    # The moments are 1.5 and 0.5 of their mean; halfway to 1, they are 1.25 and 0.75.
    expected = [1.25**-0.5, 0, 0, 0.75**-0.5]
    assert whitening(embeddings, 0.5).flatten().tolist() == pytest.approx(expected, abs=1e-6)


def test_a_folded_head_gives_the_matrix_times_its_old_output():
    torch.manual_seed(0)
    head, pooled, matrix = Head(6, 3), 3 * torch.randn(9, 6) + 1, torch.randn(3, 3)
    torch.nn.init.normal_(head.norm.weight)
    torch.nn.init.normal_(head.norm.bias)
    head(pooled)
    before = head.eval()(pooled)
    fold(head, matrix)
    torch.testing.assert_close(head(pooled), before @ matrix.T)
