import os
import shutil
import subprocess
import sys
from pathlib import Path

import graphsweep

KERNEL = "from graphsweep.compiled import kernel\n{imports}\n@kernel\ndef {name}():\n    return {value}\n"


def test_a_cached_kernel_follows_a_change_to_one_that_it_calls(tmp_path):
    package = tmp_path / "graphsweep"
    shutil.copytree(Path(graphsweep.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    imports = "from graphsweep.callee import inner"
    (package / "caller.py").write_text(KERNEL.format(imports=imports, name="outer", value="inner()"))
    command = [sys.executable, "-c", "from graphsweep.caller import outer; print(outer())"]
    env = {**os.environ, "PYTHONPATH": str(tmp_path)}
    for value in (1, 22):
        (package / "callee.py").write_text(KERNEL.format(imports="", name="inner", value=value))
        assert int(subprocess.check_output(command, env=env)) == value


def test_a_cached_kernel_runs_without_the_compiler(tmp_path):
    # Allocating, hashing text and raising each need a symbol that numba registers. Only its compiler
    # imports `gdb_hook`.
    (tmp_path / "mine.py").write_text(
        "import sys, numpy, pytest\n"
        + KERNEL.format(imports="", name="count", value="len({'a', 'b', 'a'}) + numpy.ones(3).sum()")
        + KERNEL.format(imports="", name="refuse", value="numpy.ones(-1)")
        + "pytest.raises(ValueError, refuse)\n"
        + "print(count(), len(count.stats.cache_hits), 'numba.misc.gdb_hook' in sys.modules)"
    )
    runs = [subprocess.check_output([sys.executable, tmp_path / "mine.py"], text=True) for _ in range(2)]
    assert runs == ["5.0 0 True\n", "5.0 1 False\n"]
