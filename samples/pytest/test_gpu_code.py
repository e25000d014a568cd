"""Ordinary tests of CuPy and numba code. Nothing here knows of opencudart."""

import cupy
import numpy
import pytest
from numba import cuda

RANDOM = numpy.random.default_rng(1)


def test_an_elementwise_kernel_and_a_reduction():
    x = RANDOM.integers(0, 100, 10_000)
    assert int((cupy.asarray(x) ** 2).sum()) == (x**2).sum()


def test_a_sort():
    x = RANDOM.random(5_000)
    assert (cupy.sort(cupy.asarray(x)).get() == numpy.sort(x)).all()


def test_a_product_and_a_solution():
    a, x = RANDOM.random((40, 40)) + 40 * numpy.eye(40), RANDOM.random(40)
    b = cupy.asarray(a) @ cupy.asarray(x)
    numpy.testing.assert_allclose(b.get(), a @ x)
    numpy.testing.assert_allclose(cupy.linalg.solve(cupy.asarray(a), b).get(), x)


def test_a_fourier_transform():
    x = RANDOM.random((6, 50))
    numpy.testing.assert_allclose(cupy.fft.rfft(cupy.asarray(x)).get(), numpy.fft.rfft(x), atol=1e-12)


def test_random_numbers():
    assert float(cupy.random.RandomState(7).rand(100_000).mean()) == pytest.approx(0.5, abs=0.01)


@cuda.jit
def histogram(values, counts):
    i = cuda.grid(1)
    if i < values.size:
        cuda.atomic.add(counts, values[i], 1)


def test_a_numba_kernel_on_a_cupy_array():
    values = RANDOM.integers(0, 16, 100_000)
    counts = cupy.zeros(16, dtype=numpy.int32)
    histogram.forall(values.size)(cuda.to_device(values), counts)
    assert (counts.get() == numpy.bincount(values)).all()


@pytest.mark.real_gpu
def test_a_large_array():
    assert int(cupy.ones(2**33, dtype=numpy.int8).sum()) == 2**33
