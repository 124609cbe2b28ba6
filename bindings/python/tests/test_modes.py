"""The normwise and reproducible modes, the tolerance, and the report of the last product."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pytest

import crossgemm
from kinds import Kind, integers

K = 150
A, B = np.random.default_rng(4).standard_normal((2, K, 2 * K)).view("complex128")
NOTHING = crossgemm.Report("none", moduli=0, native_tiles=0, tiles=0)
needs_integer_path = pytest.mark.skipif(crossgemm.backend() == "cpu", reason="the cpu backend has one method")


@pytest.mark.parametrize("tolerance", [0, 1e-10, np.float32(1e-4)])
@pytest.mark.parametrize("math", ["normwise", " Reproducible "])
def test_the_normwise_bound(kind: Kind, math: str, tolerance: Any) -> None:
    product = kind.get(crossgemm.matmul(kind.put(A[:9]), kind.put(B), math=math, tolerance=tolerance))
    error = product - A[:9].astype(np.clongdouble) @ B
    norms = np.outer(np.linalg.norm(A[:9], axis=1), np.linalg.norm(B, axis=0))
    assert np.all(
        np.maximum(abs(error.real), abs(error.imag)) <= ((2 * K + 4) * 2.0**-53 + float(tolerance)) * norms
    )


def test_reproducible_bits_depend_on_a_row_and_a_column_alone(kind: Kind) -> None:
    whole = crossgemm.matmul(A[:20], B, math="reproducible")
    part = crossgemm.matmul(kind.put(B.T[5:9]), kind.put(A[3:17]).T, math="reproducible")
    kind.assert_equal(part, whole[3:17, 5:9].T)


def test_a_tolerance_holds_for_its_own_call_only(kind: Kind) -> None:
    a, b = kind.put(A[:9]), kind.put(B)
    before, coarse, after = (
        kind.get(crossgemm.matmul(a, b, math="reproducible", tolerance=x)) for x in (0, 1e-4, 0)
    )
    assert np.array_equal(before, after)
    assert not np.array_equal(before, coarse)


@needs_integer_path
def test_the_report_shows_the_moduli_that_a_tolerance_saves(kind: Kind) -> None:
    moduli = []
    for tolerance in 0, 1e-4:
        crossgemm.matmul(kind.put(A[:9]), kind.put(B), math="reproducible", tolerance=tolerance)
        report = crossgemm.last_report()
        assert (report.method, report.native_tiles, report.tiles) == ("integer", 0, 2)
        moduli.append(report.moduli)
    assert moduli[0] > moduli[1] > 0


def test_reproducible_refuses_16_bit_data(kind: Kind) -> None:
    a = kind.put(integers(3, 3, dtype="float16"))
    with pytest.raises(RuntimeError, match="REPRODUCIBLE"):
        crossgemm.matmul(a, a, math="reproducible")
    assert crossgemm.last_report() == NOTHING


@needs_integer_path
def test_the_report_counts_native_tiles(kind: Kind) -> None:
    a = A.copy()
    a[0, 0] = np.nan
    crossgemm.matmul(kind.put(a), kind.put(B), math="integer")
    report = crossgemm.last_report()
    assert (report.method, report.native_tiles, report.tiles) == ("integer", 2, 4)


@needs_integer_path
def test_the_report_counts_tiles_of_few_terms(kind: Kind) -> None:
    product = crossgemm.matmul(kind.put(np.eye(*A.shape)), kind.put(B), math="integer")
    report = crossgemm.last_report()
    assert (report.few_term_tiles, report.shortened_tiles, report.moduli) == (report.tiles, 0, 0)
    assert np.array_equal(kind.get(product), np.eye(*A.shape) @ B)


def test_the_report_of_other_methods(kind: Kind) -> None:
    a = kind.put(integers(4, 4))
    for empty in (a[:0], a), (a[:, :0], a[:0]):
        crossgemm.matmul(a, a, math="native")
        report = crossgemm.last_report()
        assert report.method in ("cpu", "direct", "tiled")
        assert (report.moduli, report.native_tiles, report.tiles) == (0, 0, 0)
        crossgemm.matmul(*empty)
        assert crossgemm.last_report() == NOTHING


def test_each_thread_has_its_own_report() -> None:
    a = integers(4, 4)
    crossgemm.matmul(a, a, math="reproducible")
    ours = crossgemm.last_report()
    assert ours != NOTHING
    for _ in range(2):
        with ThreadPoolExecutor(1) as thread:
            assert thread.submit(crossgemm.last_report).result() == NOTHING
            thread.submit(crossgemm.matmul, a, a, math="native").result()
            assert thread.submit(crossgemm.last_report).result() != NOTHING
            thread.submit(crossgemm.matmul, a[:0], a).result()
    assert crossgemm.last_report() == ours
