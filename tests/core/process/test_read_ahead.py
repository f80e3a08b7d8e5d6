import itertools
import threading

import pytest

from aquatwin.core.process.read_ahead import map_ahead, read_ahead


def test_items_keep_their_order_and_an_error_its_place():
    def items():
        yield from range(5)
        raise ValueError("the sixth")

    ahead = read_ahead(items(), depth=3)
    assert list(itertools.islice(ahead, 5)) == [0, 1, 2, 3, 4]
    with pytest.raises(ValueError, match="the sixth"):
        next(ahead)


def test_no_more_than_the_depth_is_read_beyond_what_was_taken():
    endless = itertools.count()
    ahead = read_ahead(endless, depth=3)
    next(ahead)
    ahead.close()
    assert next(endless) <= 1 + 3


def test_a_map_keeps_its_order_when_a_later_item_is_done_first():
    second_done = threading.Event()

    def squared(number):
        assert number or second_done.wait(10)
        second_done.set()
        return number**2

    assert list(map_ahead(squared, range(5), workers=2)) == [0, 1, 4, 9, 16]
