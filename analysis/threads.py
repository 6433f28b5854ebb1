"""How many threads the linear algebra library may use."""

from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Its threads spin while they wait, which on a busy computer made fits five times slower."""
    with threadpool_limits(1, "blas"):
        yield
