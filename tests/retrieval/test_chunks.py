import threading

import pytest
import torch

from akgp.encoders.cache import Cache, transient
from akgp.retrieval.chunks import in_chunks


@pytest.fixture
def two_cores():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


def test_other_threads_keep_the_order_and_read_the_callers_transient_entries(two_cores):
    cache, keys = Cache("chunks"), [str(number) for number in range(11)]
    with transient():
        cache.store({key: key.encode() for key in keys})
        found = list(in_chunks(lambda own: [(cache[key], threading.get_ident()) for key in own], keys, 3))
    values, threads = zip(*found, strict=True)
    assert list(values) == [key.encode() for key in keys] and threading.get_ident() not in threads
