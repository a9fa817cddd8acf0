import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nx_ddpg._solver.cholesky import dense
from nx_ddpg._solver.cholesky.products import NO, YES, Block, multiply, workspace

rng = np.random.default_rng


def block_of(matrix, by_rows=False):
    """Return a block that holds the matrix, and a view of it. A row of NaN lies beside it."""
    rows, columns = matrix.T.shape if by_rows else matrix.shape
    values = workspace((rows + 1) * columns)
    values.fill(np.nan)
    view = values[: (rows + 1) * columns].reshape(columns, rows + 1)[:, :rows]
    view[:] = matrix if by_rows else matrix.T
    if by_rows:
        return Block(values, 0, rows + 1, 1), view
    return Block(values, 0, 1, rows + 1), view.T


def check_product(shape, beta, by_rows, lower):
    m, n, k = shape
    A, B, C = rng(0).normal(size=(m, k)), rng(1).normal(size=(k, n)), rng(2).normal(size=(m, n))
    target, result = block_of(C if beta else np.full_like(C, np.nan))
    factors = block_of(A)[0], block_of(B, by_rows)[0]
    multiply(target, beta, -2.0, *factors, shape, YES if lower else NO)
    part = np.tril if lower else np.asarray
    np.testing.assert_allclose(part(result), part(beta * C - 2 * A @ B), atol=1e-10)
    assert np.isnan(target.values[m :: m + 1]).all()


@given(
    shape=st.tuples(st.integers(1, 40), st.integers(1, 12), st.sampled_from([0, 1, 7, 200])),
    beta=st.sampled_from([0.0, 1.0]),
    by_rows=st.booleans(),
    lower=st.booleans(),
)
def test_small_products_equal_numpys(shape, beta, by_rows, lower):
    check_product(shape, beta, by_rows, lower)


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("by_rows", [False, True])
def test_large_products_equal_numpys(by_rows, lower):
    check_product((600, 600, 90), 1.0, by_rows, lower)


def test_workspaces_fit_the_tiles_of_any_processor(monkeypatch):
    monkeypatch.setattr("nx_ddpg._solver.cholesky.products.TILE_ROWS", 8)
    assert len(workspace(100)) >= 100 + 16


def test_a_large_product_with_one_column():
    size = 5500
    A, B, C = (np.zeros_like(workspace(entries)) for entries in (size * size, size, size))
    A[: size * size : size + 1], B[:size] = 2, np.arange(size)
    factors = Block(A, 0, 1, size), Block(B, 0, 1, 1)
    multiply(Block(C, 0, 1, size), 0.0, 1.0, *factors, (size, 1, size), NO)
    np.testing.assert_array_equal(C, 2 * B)


@pytest.mark.parametrize("size", [1, 8, 9, 50, dense.WIDE])
def test_a_block_is_inverted_from_its_lower_triangle(size):
    root = rng(0).normal(size=(size, size))
    A = root @ root.T + np.eye(size)
    block, result = block_of(np.where(np.tri(size), A, np.nan))
    log_det = dense.invert(block, size, workspace(dense.PIVOTS * size))
    np.testing.assert_allclose(result, np.linalg.inv(A), atol=1e-10)
    assert log_det == pytest.approx(np.linalg.slogdet(A)[1])
    assert np.isnan(dense.invert(block_of(-A)[0], size, workspace(dense.PIVOTS * size)))
