// From a compiled program's parameters to the solver's arguments.

#pragma once

#include <vector>

#include "arrays.hpp"

inline void gather(const std::vector<Array<double>>& parameters, const Array<Index>& sources,
                   const Array<double>& factors, const Array<Index>& targets,
                   py::array_t<double, py::array::c_style> entries) {
  const Index n = sources.shape(0);
  const Index* source = items<Index>(sources, {n}, "sources");
  const Index* target = items<Index>(targets, {n}, "targets");
  const double* factor = items<double>(factors, {n}, "factors");
  double* entry = entries.mutable_data();
  const Index room = entries.size();
  Index i = 0, first = 0;
  for (const Array<double>& parameter : parameters) {
    const double* value = parameter.data();
    const Index size = parameter.size();
    for (; i < n && source[i] < first + size; i++)
      entry[within(target[i], room)] = factor[i] * value[within(source[i] - first, size)];
    first += size;
  }
  if (i < n) throw py::value_error("The parameters have too few values.");
}
