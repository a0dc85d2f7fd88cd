// NumPy's arrays. Every shape and index is checked before memory is touched.

#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <algorithm>
#include <initializer_list>
#include <string>

// Compiles a loop a second time, for processors that take eight floats at once. The results agree.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define WIDE __attribute__((target_clones("avx2", "default")))
#else
#define WIDE
#endif

namespace py = pybind11;
using Index = py::ssize_t;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

// The memory of `array` as `Item`s, if it has this `shape`.
template <class Item, class T>
const Item* items(const Array<T>& array, std::initializer_list<Index> shape, const char* name) {
  if (!std::equal(shape.begin(), shape.end(), array.shape(), array.shape() + array.ndim()))
    throw py::value_error(std::string(name) + " has the wrong shape.");
  return reinterpret_cast<const Item*>(array.data());
}

// The memory of a new array as `Item`s.
template <class Item, class T>
Item* slots(Array<T>& array) { return reinterpret_cast<Item*>(array.mutable_data()); }

inline Index within(Index index, Index count) {
  if (index < 0 || index >= count) throw py::index_error("An index is out of range.");
  return index;
}
