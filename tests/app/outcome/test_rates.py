import pytest

from app.outcome.rates import link_rates
from app.records import Linking


@pytest.mark.parametrize(("among", "words"), [(1, "1 other call"), (1000, "1,000 other calls")])
def test_link_rates_say_what_a_call_was_among(among, words):
    assert f"each among {words}: " in link_rates(Linking((), 2, 0.01, (), among, 0.01, 0.3))
