import os
import subprocess
import sys

import pytest

from aquatwin.core.storage.files import private_temporary_folder

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it sets POSIX permissions")

PROGRAM = """
from aquatwin.core.numerics.compiled import kernel

@kernel
def double(x):
    return 2 * x

print(double(21), len(double.stats.cache_hits))
"""


def test_kernels_are_cached_where_neither_the_package_nor_home_can_be_written(tmp_path):
    # Files where the folders would go stop even root, whom permissions do not.
    for name in "__pycache__", "home":
        (tmp_path / name).touch()
    (tmp_path / "program.py").write_text(PROGRAM)
    places = {"HOME": "home", "XDG_CACHE_HOME": "home", "NUMBA_CACHE_DIR": "home", "TMPDIR": ""}
    environment = os.environ | {key: str(tmp_path / name) for key, name in places.items()}
    command = [sys.executable, tmp_path / "program.py"]
    outputs = [subprocess.check_output(command, env=environment, text=True) for _ in range(2)]
    assert outputs == ["42 0\n", "42 1\n"]


def test_compiled_code_is_never_kept_where_others_can_write(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    private_temporary_folder().chmod(0o777)
    assert private_temporary_folder() is None
