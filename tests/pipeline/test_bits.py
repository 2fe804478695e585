from hypothesis import given
from hypothesis import strategies as st

from graphsweep.bits import divided


@given(divisor=st.integers(1, 10**9), multiple=st.integers(1, 2**20), off=st.integers(-1, 1))
def test_division_by_floats_is_exact_next_to_a_multiple(divisor, multiple, off):
    assert divided(divisor * multiple + off, divisor) == divmod(divisor * multiple + off, divisor)
