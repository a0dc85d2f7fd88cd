// The gaps that a step of the optimizer must keep open.

#pragma once

#include <vector>

#include "arrays.hpp"
#include "shapes.hpp"

// How far a gap is beyond its margin, and its flat index.
using Cell = std::pair<float, Index>;

// For each of `n` poses, a few cells that include its `count` tightest.
WIDE inline std::vector<Cell> candidates(const float* distance, const float* margin, Index pairs,
                                         Index n, Index count) {
  const auto room = [&](Index cell) { return distance[cell] - margin[cell]; };
  // Deal the pairs into `count` groups. Each has a cell as tight as the loosest group's tightest.
  std::vector<float> least(count * n, INFINITY), bar(n, -INFINITY);
  for (Index pair = 0; pair < pairs; pair++) {
    float* group = least.data() + pair % count * n;
    for (Index i = 0; i < n; i++) group[i] = smaller(room(pair * n + i), group[i]);
  }
  for (Index group = 0; group < count; group++)
    for (Index i = 0; i < n; i++) bar[i] = larger(least[group * n + i], bar[i]);

  std::vector<Cell> found;
  for (Index first = 0; first < pairs * n; first += n) {
    int any = 0;  // Most pairs are far in every pose, and this loop has no branch.
    for (Index i = 0; i < n; i++) any |= room(first + i) <= bar[i];
    for (Index i = 0; any && i < n; i++)
      if (room(first + i) <= bar[i]) found.emplace_back(room(first + i), first + i);
  }
  return found;
}

inline py::tuple tightest(const Array<float>& distances, const Array<float>& margins, Index pieces,
                          Index count) {
  const Index pairs = distances.shape(0), n = distances.shape(1);
  if (pieces < 1 || n % pieces || count < 1) throw py::value_error("The pieces must be equal.");
  const float* distance = items<float>(distances, {pairs, n}, "distances");
  const float* margin = items<float>(margins, {pairs, n}, "margins");
  std::vector<Cell> best(pieces * count, {INFINITY, 0});
  for (Cell cell : candidates(distance, margin, pairs, n, count)) {
    Cell* piece = best.data() + cell.second % n / (n / pieces) * count;
    if (cell < piece[count - 1])
      for (Index i = 0; i < count; i++)
        if (cell < piece[i]) std::swap(cell, piece[i]);
  }
  Array<double> rooms({pieces, count});
  Array<Index> cells({pieces, count});
  for (Index i = 0; i < pieces * count; i++)
    std::tie(slots<double>(rooms)[i], slots<Index>(cells)[i]) = best[i];
  return py::make_tuple(rooms, cells);
}
