"""Attribute values as JSON text, for formats that hold only numbers and strings.

JSON's own types stand for themselves. Every other value is an object with one member, whose name
says what the value is: ``{"tuple": [1, 2]}``. Stored files rely on these names, so none may change.
"""

import base64
import json
from collections.abc import Callable, Mapping
from datetime import date, datetime
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse


def to_json(value: Any) -> str:
    """Return the value as ASCII text. Raise TypeError if ``from_json`` could not restore it."""
    try:
        return json.dumps(_tagged(value), separators=(",", ":"))
    except RecursionError:
        raise TypeError("a value that is nested so deeply cannot be stored") from None


def from_json(text: str) -> Any:
    try:
        return _DECODER.decode(text)
    except (TypeError, KeyError, OverflowError, RecursionError) as error:
        raise ValueError(f"not a stored value ({error!r})") from error


def _tagged(value: Any) -> Any:
    match value:
        case None | str() | int() | float():
            return value
        case np.generic() if value.dtype.kind in "biuf" and value.itemsize <= 8:
            return value.item()
        case _ if value is pd.NA or value is pd.NaT:
            return None
        case list():
            return [_tagged(item) for item in value]
        case tuple():
            return {"tuple": [_tagged(item) for item in value]}
        case set() | frozenset():
            tag = "set" if isinstance(value, set) else "frozenset"
            return {tag: sorted(map(_tagged, value), key=repr)}
        case Mapping():
            return {"dict": [[_tagged(key), _tagged(item)] for key, item in value.items()]}
        case np.ndarray() if value.dtype.kind in "biufUO":
            return {"array": _array_parts(value)}
        case sparse.sparray() | sparse.spmatrix() if value.dtype.kind in "biuf":
            return {"sparse": _sparse_parts(value.tocsr())}
        case date():
            return {"datetime" if isinstance(value, datetime) else "date": value.isoformat()}
        case bytes():
            return {"bytes": base64.b64encode(value).decode()}
    raise TypeError(f"a value of type {type(value).__name__} cannot be stored")


def _array_parts(array: np.ndarray) -> list[Any]:
    items = array.ravel().tolist()
    dtype = "str" if array.dtype.kind == "U" else array.dtype.name
    return [dtype, array.shape, _tagged(items) if dtype == "object" else items]


def _array(dtype: str, shape: list[int], items: list[Any]) -> np.ndarray:
    flat = np.fromiter(items, object) if dtype == "object" else np.array(items, dtype)
    return flat.reshape(shape)


def _sparse_parts(matrix: sparse.csr_array) -> list[Any]:
    parts = matrix.indptr, matrix.indices, matrix.data
    return [matrix.dtype.name, matrix.shape, *(part.tolist() for part in parts)]


def _sparse(dtype: str, shape: list[int], indptr: Any, indices: Any, data: Any) -> sparse.csr_array:
    matrix = sparse.csr_array((np.array(data, dtype), indices, indptr), shape=tuple(shape))
    matrix.check_format()  # SciPy's kernels trust indices, so those from a file are checked.
    return matrix


_RESTORERS: dict[str, Callable[[Any], Any]] = {
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "dict": dict,
    "array": lambda parts: _array(*parts),
    "sparse": lambda parts: _sparse(*parts),
    "date": date.fromisoformat,
    "datetime": datetime.fromisoformat,
    "bytes": base64.b64decode,
}


def _restored(tagged: dict[str, Any]) -> Any:
    ((tag, contents),) = tagged.items()
    return _RESTORERS[tag](contents)


_DECODER = json.JSONDecoder(object_hook=_restored)
