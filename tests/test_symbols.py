import pickle
from enum import auto

import pytest

from satir.symbols import Symbol


class Sense(Symbol):
    DENIED = auto()
    PLANNED = "to come"


def test_a_member_is_its_text():
    assert (Sense.DENIED, f"{Sense.PLANNED}") == ("denied", "to come")
    assert Sense("to come") is Sense.PLANNED


def test_other_text_is_refused():
    with pytest.raises(ValueError, match="'past' is not a valid Sense"):
        Sense("past")


def test_a_member_comes_back_from_a_worker_as_itself():
    assert pickle.loads(pickle.dumps(Sense.DENIED)) is Sense.DENIED
