import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from akgp.encoders.parallel import across_cores, in_batches_ahead

CPU = torch.device("cpu")


@pytest.fixture
def cores(request):
    before = torch.get_num_threads()
    torch.set_num_threads(request.param)
    yield request.param
    torch.set_num_threads(before)


@pytest.mark.parametrize("cores", [2], indirect=True)
def test_each_item_gets_a_core_and_other_threads_keep_them_all(cores):
    together = threading.Barrier(cores, timeout=60)

    def threads_used(_):
        together.wait()
        return torch.get_num_threads()

    assert list(across_cores(threads_used, range(4), CPU)) == [1] * 4
    assert list(across_cores(lambda _: torch.get_num_threads(), range(1), CPU)) == [cores]
    with ThreadPoolExecutor(1) as later:
        assert later.submit(torch.get_num_threads).result() == cores


@pytest.mark.parametrize("cores", [1, 2], indirect=True)
def test_results_keep_their_order_and_a_failure_is_raised(cores):
    def halved(batch):
        return [number / 2 for number in batch]

    assert list(in_batches_ahead(int, halved, "2468042", 2, CPU)) == [1, 2, 3, 4, 0, 2, 1]
    with pytest.raises(ValueError, match="'x'"):
        list(in_batches_ahead(int, halved, "246x042", 2, CPU))
