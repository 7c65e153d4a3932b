import platform
import subprocess
import sys

import pytest

PROGRAM = """
import resource
from akgp.encoders.memory import keep_freed_memory

def new_pages():
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    blocks = [bytearray(4 << 20) for _ in range(8)]
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before

keep_freed_memory()
print(new_pages(), new_pages())
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="other allocators are left alone")
def test_freed_memory_is_used_again():
    first, second = map(int, subprocess.check_output([sys.executable, "-c", PROGRAM]).split())
    assert second < first / 2
