"""Triangle meshes: read from files in metres, and packed as text that needs no file.

A mesh is the corners of its triangles [m], shape (triangles, 3, 3).
"""

from __future__ import annotations

import base64
import zlib
from functools import lru_cache
from pathlib import Path
from xml.etree.ElementTree import ParseError, iterparse

import numpy as np
from numpy.typing import ArrayLike

from rrc_ros.arrays import Array
from rrc_ros.errors import InputError

MAX_TRIANGLES = 500_000
"""In one mesh, and in all those of a layout."""

MAX_MEGABYTES = 25
"""Of a mesh's file: what a binary STL of as many triangles takes."""

SMALLEST = 0.002
"""A smaller mesh [m] has been scaled to metres twice."""

TOO_MANY = f"over the limit of {MAX_TRIANGLES:,} triangles; simplify it, as MeshLab can"

_STL_ROW = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])


def read_mesh(path: Path, scale: ArrayLike, largest: float) -> Array:
    """The mesh in an STL, OBJ, COLLADA or PLY file. One over `largest` [m] across is refused."""
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    if path.stat().st_size > MAX_MEGABYTES * 1e6 + 100:
        raise InputError(f"it is over the limit of {MAX_MEGABYTES} MB; simplify it, as MeshLab can")
    corners: Array = _triangles(path) * np.asarray(scale, dtype=float) * _unit(path)
    if len(corners) > MAX_TRIANGLES:
        raise InputError(f"it is {TOO_MANY}")
    if not (len(corners) and np.isfinite(corners).all()):
        raise InputError("it holds no triangles, or some are NaN")
    size = centred(corners)[2].max()
    if not SMALLEST <= size <= largest:
        raise InputError(f"it is {size:.3g} m across; give it a `scale` that makes it metres")
    return corners


def centred(corners: Array) -> tuple[Array, Array, Array]:
    """`corners` (..., 3) about the centre of their bounding box; that centre; its extents."""
    low, high = corners.reshape(-1, 3).min(axis=0), corners.reshape(-1, 3).max(axis=0)
    return corners - (low + high) / 2, (low + high) / 2, np.maximum(high - low, 1e-6)


def pack(corners: Array) -> str:
    """Single-precision numbers, compressed, in Base64."""
    return base64.b64encode(zlib.compress(corners.astype("<f4").tobytes())).decode()


@lru_cache(maxsize=2048)
def unpack(text: str) -> Array:
    """The inverse of `pack`. Do not change the result."""
    try:
        data = zlib.decompressobj().decompress(base64.b64decode(text), 36 * (MAX_TRIANGLES + 1))
        corners = np.frombuffer(data, "<f4").reshape(-1, 3, 3).astype(float)
    except (ValueError, zlib.error) as error:
        raise InputError(f"its triangles are damaged ({error})") from error
    if len(corners) > MAX_TRIANGLES:
        raise InputError(f"it is {TOO_MANY}")
    if not (len(corners) and np.isfinite(corners).all()):
        raise InputError("its triangles are missing, NaN or infinite")
    return corners


def _triangles(path: Path) -> Array:
    """Not by Coal, which joins the wrong vertices in an OBJ file of several materials."""
    try:
        data = path.read_bytes()
        if path.suffix.lower() == ".stl" and len(data) == 84 + 50 * _stl_count(data):
            # The usual kind is one table, and spares every node half a second of importing.
            return np.frombuffer(data, _STL_ROW, offset=84)["corners"].astype(float)
        import trimesh

        mesh = trimesh.load(path, force="mesh", process=False, skip_materials=True)
        return np.reshape(getattr(mesh, "triangles", ()), (-1, 3, 3))
    except Exception as error:  # Each of trimesh's readers fails in ways of its own.
        raise InputError(f"it holds no mesh that can be read ({error!r:.100})") from error


def _stl_count(data: bytes) -> int:
    return int.from_bytes(data[80:84], "little")


def _unit(path: Path) -> float:
    """The length that a COLLADA file states for its unit [m], which the mesh loader drops."""
    if path.suffix.lower() != ".dae":
        return 1.0
    try:
        with path.open("rb") as file:
            for _, element in iterparse(file):
                if element.tag.rpartition("}")[2] == "asset":  # The first is the whole file's.
                    unit = element.find("{*}unit")
                    return 1.0 if unit is None else float(unit.get("meter", "1").replace(",", "."))
    except (ParseError, ValueError) as error:
        raise InputError(f"its unit cannot be read ({error})") from error
    return 1.0
