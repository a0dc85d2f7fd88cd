// The arm in many poses, laid out so that the processor can work on several at once.

#pragma once

#include <vector>

#include "arrays.hpp"
#include "space.hpp"

constexpr Index BASE = -1;

// Where one point is in each pose. Single precision is good to a micrometre, and twice as quick.
struct Track {
  std::vector<float> x, y, z;

  explicit Track(Index n) : x(n), y(n), z(n) {}
  Vector<float> operator[](Index i) const { return {x[i], y[i], z[i]}; }
};

class Sweep {
 public:
  // From the frames of all `joints` bodies in the first of `n` poses, then in the next.
  Sweep(const Frame* frames, Index n, Index joints) : n_(n), entries_((1 + joints) * 12 * n) {
    const Frame base;
    for (Index i = 0; i < n; i++)
      for (Index body = BASE; body < joints; body++) {
        const Frame& frame = body == BASE ? base : frames[i * joints + body];
        for (int entry = 0; entry < 12; entry++)
          entries_[((1 + body) * 12 + entry) * n + i] = frame.m[entry / 4][entry % 4];
      }
  }

  // Fills `track` for a `point` that moves with `body`.
  void follow(Index body, Vec point, Track& track) const {
    const Vector<float> p = point.as<float>();
    const float* row = entries_.data() + (1 + body) * 12 * n_;
    for (float* out : {track.x.data(), track.y.data(), track.z.data()}) {
      for (Index i = 0; i < n_; i++)
        out[i] = p.dot({row[i], row[n_ + i], row[2 * n_ + i]}) + row[3 * n_ + i];
      row += 4 * n_;
    }
  }

 private:
  Index n_;
  std::vector<float> entries_;
};
