import torch

from models.protection.perception import audibility, stoi_loss


def test_a_change_beside_a_loud_tone_is_masked_and_one_far_from_it_is_not():
    power = torch.zeros(1, 257)
    power[0, [32, 36, 200]] = torch.tensor([1000.0, 1.0, 1.0])
    beside, far = torch.zeros(2, 1, 257)
    beside[0, 36] = far[0, 200] = 6

    assert audibility(power, beside) == 0
    assert audibility(power, far) > 0.1


def test_a_steady_gain_costs_no_intelligibility_and_a_wavering_one_does():
    torch.manual_seed(0)
    power = torch.rand(80, 257)

    assert stoi_loss(power, torch.full((80, 257), 6.0)) < 1e-5
    assert stoi_loss(power, 3 * torch.randn(80, 1)) > 0.3
