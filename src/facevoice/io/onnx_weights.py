"""The float32 weights in an ONNX file, read as plain protobuf. Nothing of the model is run."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet

# Field numbers in onnx.proto: of a model, of its graph, and of a tensor.
_GRAPH, _INITIALIZERS = 7, 5
_DIMS, _DATA_TYPE, _NAME, _RAW_DATA = 1, 2, 8, 9
_FLOAT32 = 1


def _fields(message: bytes) -> dict[int, list[Any]]:
    fields = defaultdict(list)
    try:
        parsed = Empty.FromString(message)
    except DecodeError as error:
        raise ValueError("This is no ONNX file.") from error
    for field in UnknownFieldSet(parsed):
        fields[field.field_number].append(field.data)
    return fields


def read_onnx_weights(path: Path) -> dict[str, np.ndarray]:
    (graph,) = _fields(path.read_bytes())[_GRAPH]
    return {
        tensor[_NAME][0].decode(): np.frombuffer(tensor[_RAW_DATA][0], "<f4").reshape(tensor[_DIMS])
        for tensor in map(_fields, _fields(graph)[_INITIALIZERS])
        if tensor[_DATA_TYPE] == [_FLOAT32]
    }
