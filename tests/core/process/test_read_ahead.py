import itertools

import pytest

from aquatwin.core.process.read_ahead import read_ahead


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
