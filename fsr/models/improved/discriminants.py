"""Linear discriminant analysis."""

import numpy as np

from fsr.core.arrays import Doubles, Floats, Ints

_SHRINKAGE = 0.01


def sum_by_class(values: Floats | Doubles, labels: Ints, classes: int) -> Doubles:
    """(classes, D) sums of the rows of (samples, D) `values`."""
    return np.column_stack([np.bincount(labels, column, classes) for column in values.T])


def discriminant_axes(values: Floats, labels: Ints, count: int) -> Floats:
    """The (D, count) axes that best part the classes, scaled to unit spread within a class."""
    values = values - values.mean(axis=0)
    sizes = np.bincount(labels)
    sums = sum_by_class(values, labels, len(sizes))
    between = (sums.T / np.maximum(sizes, 1)) @ sums / len(values)
    total = (values.T @ values).astype(np.float64) / len(values)
    within = total - between
    # The second term keeps the matrix invertible when every class is a single point.
    ridge = _SHRINKAGE * within.diagonal().mean() + 1e-5 * total.diagonal().mean() + 1e-12
    whitening = np.linalg.inv(np.linalg.cholesky(within + ridge * np.eye(len(within)))).T
    _, directions = np.linalg.eigh(whitening.T @ between @ whitening)
    return (whitening @ directions[:, ::-1][:, :count]).astype(np.float32, order="C")
