"""The compiler options of every kernel, and the one instruction that numba lacks.

`nogil` keeps a Dask worker's heartbeat alive. There is no `fastmath`: it lets two CPUs round
differently, which would break repeatability on a mixed cluster.
"""

import functools
import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import intrinsic

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile on first call and keep the machine code on disk."""
    # numba notices changes to a kernel's own file only, yet keeps the code of all that it calls. It
    # names cache files after the function, so this keeps an upgrade from running the old code.
    function.__qualname__ += f"_{_package_hash()}"
    compiled: Any = numba.njit(function, nogil=True, error_model="numpy")
    with suppress(RuntimeError):  # neither the install nor the home folder can be written to
        compiled._cache = _QuickCache(function)
    return cast(F, compiled)


class _QuickCache(FunctionCache):
    """numba's own, which would first set up the whole compiler: a third of a command's start-up."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)  # the allocator is all that machine code needs of it
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


@functools.cache
def _package_hash() -> str:
    """Of the files that hold kernels, and of this one, which names graphsweep.compiled too."""
    texts = (path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    return hashlib.sha256(b"".join(text for text in texts if b"graphsweep.compiled" in text)).hexdigest()[:12]


def inlined(function: F) -> F:
    """For the steps of a kernel's inner loop, where a call would cost as much as the work."""
    return cast(F, numba.njit(forceinline=True, error_model="numpy")(function))


def _prefetch(_typing: Any, array: Any, index: Any) -> Any:
    """In a kernel, `prefetch(array, index)` starts to load a contiguous array's item. Any index is safe."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        operands = [address, *map(ir.IntType(32), (0, 3, 1))]  # to read, into every cache, as data
        kind = ir.FunctionType(ir.VoidType(), [each.type for each in operands])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind), operands)

    return numba.void(array, numba.intp), emit


prefetch: Any = intrinsic(_prefetch)
