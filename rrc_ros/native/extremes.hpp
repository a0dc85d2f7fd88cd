// The exact extremes of cubic pieces.

#pragma once

#include <cmath>

#include "arrays.hpp"

inline Array<double> extremes(const Array<double>& cubics, const Array<double>& steps) {
  const Index pieces = steps.shape(0), joints = cubics.shape(2), n = pieces * joints;
  const double* c = items<double>(cubics, {4, pieces, joints}, "cubics");
  const double* lengths = items<double>(steps, {pieces}, "steps");
  Array<double> result({Index(4), pieces, joints});
  double* out = slots<double>(result);
  constexpr double noise = 1e-13;  // Of positions [rad], which a very short piece would magnify.
  for (Index i = 0; i < n; i++) {
    const double c0 = c[i], c1 = c[n + i], c2 = c[2 * n + i], c3 = c[3 * n + i];
    double lowest = c0, highest = c0, speed = std::abs(c1);
    // The stable form of the roots of the velocity, then the root of the acceleration, and the end.
    const double half = -c2 - std::copysign(std::sqrt(std::abs(c2 * c2 - 3 * c3 * c1)), c2);
    for (const double root : {half / (3 * c3), c1 / half, -c2 / (3 * c3), 1.0}) {
      const double s = root > 0 ? std::min(root, 1.0) : 0;  // NaN counts as 0.
      const double position = c0 + s * (c1 + s * (c2 + s * c3));
      lowest = std::min(position, lowest), highest = std::max(position, highest);
      speed = std::max(std::abs(c1 + s * (2 * c2 + 3 * s * c3)), speed);
    }
    const double step = lengths[i / joints], bend = std::max(std::abs(c2 + 3 * c3), std::abs(c2));
    out[i] = lowest, out[n + i] = highest;
    out[2 * n + i] = std::max(speed - noise, 0.0) / step;
    out[3 * n + i] = 2 * (bend - noise) / (step * step);
  }
  return result;
}
