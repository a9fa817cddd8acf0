"""A two-layer graph convolutional network (Kipf and Welling, 2017), the trained peer."""

import warnings

import networkx as nx
import numpy as np
import torch
from scipy import sparse
from sklearn.preprocessing import normalize

HIDDEN = 64
EPOCHS = 200


class _Product(torch.autograd.Function):
    """A product with a fixed sparse matrix, whose transpose is kept for the backward pass."""

    @staticmethod
    def forward(context, both_ways, dense):
        context.transpose = both_ways[1]
        return both_ways[0] @ dense

    @staticmethod
    def backward(context, gradient):
        return None, context.transpose @ gradient


def _both_ways(matrix):
    warnings.filterwarnings("ignore", "Sparse")
    return [
        torch.sparse_csr_tensor(M.indptr, M.indices, M.data, M.shape, dtype=torch.float32)
        for M in (sparse.csr_array(matrix), sparse.csr_array(matrix.T))
    ]


def gcn_labels(G, X, seeds):
    """Train on the seeds, a dict from row to class number, and return a class for each row."""
    torch.manual_seed(0)
    A = nx.to_scipy_sparse_array(G, weight=None)
    A = ((A + A.T + sparse.eye_array(len(G))) > 0).astype(float)
    scale = sparse.diags_array(A.sum(axis=1) ** -0.5)
    S = _both_ways(scale @ A @ scale)
    features = _both_ways(normalize(X) if sparse.issparse(X) else (X - X.mean(0)) / X.std(0))
    rows, classes = torch.tensor(list(seeds)), torch.tensor(np.array(list(seeds.values())))
    first = torch.nn.Linear(X.shape[1], HIDDEN)
    second = torch.nn.Linear(HIDDEN, int(classes.max()) + 1)

    def logits(training):
        hidden = _Product.apply(S, _Product.apply(features, first.weight.T.contiguous()))
        hidden = torch.dropout(torch.relu(hidden + first.bias), 0.5, training)
        return _Product.apply(S, hidden @ second.weight.T) + second.bias

    adam = torch.optim.Adam([*first.parameters(), *second.parameters()], 0.01, weight_decay=5e-4)
    for _ in range(EPOCHS):
        adam.zero_grad()
        torch.nn.functional.cross_entropy(logits(True)[rows], classes).backward()
        adam.step()
    return logits(False).argmax(axis=1).numpy()
