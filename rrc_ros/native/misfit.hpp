// How far a push lies from what each particle of a belief would wish for.

#pragma once

#include <cstring>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "arrays.hpp"

// One number for each of several particles, with the arithmetic of a single one.
constexpr Index LANES = 8;
using Lanes = float __attribute__((vector_size(LANES * sizeof(float))));

// A copy of constant length is one instruction, and only the last particles need another.
inline void copy_lanes(void* to, const void* from, Index count) {
  if (count == LANES) std::memcpy(to, from, sizeof(Lanes));
  else std::memcpy(to, from, count * sizeof(float));
}

// The arguments of `misfit`, once checked. `normal` and `shown` may be null.
struct Push {
  Index joints, features, axes;
  const float *fixed, *slopes, *curves, *about, *normal, *shown, *seen, *lag;
  float stiffness, offset, slip, small;

  WIDE void compare(const float* weights, const float* betas, const float* shares, Index m, Index n,
                    float* distances, float* sizes, float* volumes) const {
    struct alignas(sizeof(Lanes)) Weight { Lanes value, size; };
    struct alignas(sizeof(Lanes)) Joint { Lanes wish, give; };
    std::vector<Weight> weight(features);
    std::vector<Joint> joint(joints);
    const Lanes zero{};

    for (Index i = 0; i < n; i += LANES) {
      const Index count = std::min(LANES, n - i);
      for (Index k = 0; k < features; k++) {
        Lanes value{};
        copy_lanes(&value, weights + k * n + i, count);
        weight[k] = {value, value < 0 ? -value : value};
      }

      // The wish is -H^-1 g, and the give is the diagonal of H^-1.
      for (Index j = 0; j < joints; j++) {
        Lanes slope = zero + fixed[j], curve{};
        for (Index k = 0; k < features; k++) {
          slope += slopes[j * features + k] * weight[k].value;
          curve += curves[j * features + k] * weight[k].size;
        }
        const Lanes give = 1 / (stiffness + curve);
        joint[j] = {(curve * about[j] - slope) * give, give};
      }

      // What lies beyond a limit is no option: the best one left is on the wall.
      if (normal) {
        Lanes depth = zero + offset, yield{};
        for (Index j = 0; j < joints; j++) {
          depth -= normal[j] * joint[j].wish;
          yield += normal[j] * normal[j] * joint[j].give;
        }
        const Lanes force = (depth < 0 ? zero : depth) / yield;
        for (Index j = 0; j < joints; j++) joint[j].wish += normal[j] * joint[j].give * force;
      }

      // Products of the push, the wish and the lag, each pair weighted by the precision.
      Lanes seen_seen{}, seen_wish{}, wish_wish{}, lag_seen{}, lag_wish{}, lag_lag{};
      Lanes beta{}, length{}, volume = zero + 1;
      copy_lanes(&beta, betas + i, count);
      for (Index a = 0; a < axes; a++) {
        Lanes wish{}, looseness = zero + 1;
        if (shown)
          for (Index j = 0; j < joints; j++) wish += shown[a * joints + j] * joint[j].wish;
        else
          wish = joint[a].wish, looseness = stiffness * joint[a].give;
        const Lanes precision = 1 / (slip * slip + looseness / beta);
        seen_seen += precision * (seen[a] * seen[a]);
        seen_wish += precision * seen[a] * wish;
        wish_wish += precision * wish * wish;
        lag_seen += precision * (lag[a] * seen[a]);
        lag_wish += precision * lag[a] * wish;
        lag_lag += precision * (lag[a] * lag[a]);
        length += wish * wish, volume *= precision;
      }

      // A lag adds one direction to the covariance (Sherman and Morrison).
      const Lanes shrink = 1 / (1 + lag_lag);
      volume *= shrink;
      copy_lanes(volumes + i, &volume, count);
      for (Index s = 0; s < m; s++) {
        Lanes share{};
        copy_lanes(&share, shares + s * n + i, count);
        const Lanes along = lag_seen - share * lag_wish;
        const Lanes miss =
            seen_seen + share * (share * wish_wish - 2 * seen_wish) - along * along * shrink;
        // People are as sloppy, in proportion, about a large push as about a small one.
        const Lanes size = share * share * length + small * small;
        const Lanes distance = (miss < 0 ? zero : miss) / size;
        copy_lanes(distances + s * n + i, &distance, count);
        copy_lanes(sizes + s * n + i, &size, count);
      }
    }
  }
};

using Floats = Array<float>;

inline std::tuple<Floats, Floats, Floats> misfit(
    const Floats& weights, const Floats& betas, const Floats& shares, const Floats& fixed,
    const Floats& slopes, const Floats& curves, const Floats& about, float stiffness,
    const std::optional<std::pair<Floats, float>>& wall, const std::optional<Floats>& shown,
    const Floats& seen, const Floats& lag, float slip, float small) {
  const Index joints = slopes.shape(0), features = slopes.shape(1);
  const Index axes = shown ? shown->shape(0) : joints, n = betas.shape(0), m = shares.shape(0);
  const Push push{joints, features, axes,
                  items<float>(fixed, {joints}, "fixed"),
                  items<float>(slopes, {joints, features}, "slopes"),
                  items<float>(curves, {joints, features}, "curves"),
                  items<float>(about, {joints}, "about"),
                  wall ? items<float>(wall->first, {joints}, "wall") : nullptr,
                  shown ? items<float>(*shown, {axes, joints}, "shown") : nullptr,
                  items<float>(seen, {axes}, "seen"),
                  items<float>(lag, {axes}, "lag"),
                  stiffness, wall ? wall->second : 0, slip, small};
  Floats distances({m, n}), sizes({m, n}), volumes(n);
  push.compare(items<float>(weights, {features, n}, "weights"), items<float>(betas, {n}, "betas"),
               items<float>(shares, {m, n}, "shares"), m, n, slots<float>(distances),
               slots<float>(sizes), slots<float>(volumes));
  return {distances, sizes, volumes};
}
