"""A graph that the driver read reaches every worker that needs it, whoever dies."""

import pickle

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

from graphsweep_flows import sweep
from graphsweep_tasks.parcels import Parcel
from tests.flows.support import witnessed
from tests.specs import probe


@pytest.fixture
def rings(tmp_path):
    for n in (40, 50):
        (tmp_path / f"{n}.txt").write_text("".join(f"{node} {(node + 1) % n}\n" for node in range(n)))
    return [str(tmp_path / f"{n}.txt") for n in (40, 50)]


def test_it_is_sent_again_when_its_only_holder_dies(rings, run_here, tmp_path):
    spec = probe({"file": rings[0]}, replicates=3, die_at=1)
    result = sweep(spec, tmp_path / "out", workers=1, tracking=False, progress=False)
    assert result.trials.replicate.tolist() == [0, 2]
    assert set(result.trials["shape"]) == set(run_here(probe({"file": rings[0]})).trials["shape"])
    assert result.errors.replicate.tolist() == [1]
    assert "the worker died 3 times" in result.errors.error[0]


def test_a_helper_that_has_run_no_block_fetches_it(rings, run_here, tmp_path, probe_log):
    spec = probe({"file": rings[1]}, pieces=150, pause=0.02, replicates=1)
    result = sweep(spec, tmp_path / "out", workers=2, tracking=False, progress=False)
    assert len(witnessed(probe_log)) == 2
    assert_frame_equal(result.trials, run_here(spec).trials, check_exact=True)


def test_each_point_gets_its_own_graph(rings, run_here, tmp_path):
    spec = probe({"file": rings}, replicates=20, pause=0.02)
    result = sweep(spec, tmp_path / "out", workers=2, tracking=False, progress=False)
    assert result.trials["shape"].nunique() == 2
    assert_frame_equal(result.trials, run_here(spec).trials, check_exact=True)


def test_an_array_that_arrives_at_an_odd_offset_is_aligned():
    array = np.arange(5.0)
    pickled = pickle.dumps(array, protocol=5, buffer_callback=lambda buffer: None)
    arrived = Parcel("key", pickled, [memoryview(bytearray(b"\0" + array.tobytes()))[1:]]).value
    assert arrived.flags.aligned
    assert arrived.tolist() == array.tolist()


def test_an_array_that_arrives_aligned_is_not_copied():
    array = np.arange(5.0)
    array.flags.writeable = False  # as a graph's are
    pickled = pickle.dumps(array, protocol=5, buffer_callback=lambda buffer: None)
    assert np.shares_memory(Parcel("key", pickled, [memoryview(array).cast("B")]).value, array)
