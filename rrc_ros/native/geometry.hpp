// The distance in every pair of things that must not touch, and its slope.

#pragma once

#include <utility>
#include <vector>

#include "arrays.hpp"
#include "shapes.hpp"
#include "sweep.hpp"

// A shape of the arm, in the frame of its body.
struct Sphere {
  Index body;
  Vec centre;
  double radius;
  bool level;  // It only turns on the table, so it may stand in it, and can get no deeper.
};

struct Capsule {
  Index body;
  Vec start, end;
  double radius;
};

// The pairs are each sphere and the table, each sphere and each solid, then the capsules'.
struct Geometry {
  Index joints;
  std::vector<Sphere> spheres;
  double table;
  std::vector<Solid<double>> solids;
  std::vector<std::pair<Capsule, Capsule>> capsules;

  // Exceptions cannot leave a `WIDE` function, so the bodies are checked once, beforehand.
  Geometry checked() const {
    for (const Sphere& sphere : spheres) within(sphere.body, joints);
    for (const auto& [a, b] : capsules) within(a.body, joints), within(b.body - BASE, joints + 1);
    return *this;
  }

  Index scene_pairs() const { return spheres.size() * (1 + solids.size()); }
  Index pairs() const { return scene_pairs() + capsules.size(); }

  Array<float> distances(const Array<double>& frames) const {
    const Index n = frames.shape(0);
    const Sweep sweep(items<Frame>(frames, {n, joints, 4, 4}, "frames"), n, joints);
    Array<float> result({pairs(), n});
    to_scene(sweep, n, slots<float>(result));
    to_itself(sweep, n, slots<float>(result) + scene_pairs() * n);
    return result;
  }

  Array<double> gradients(const Array<double>& frames, const Array<double>& axes,
                          const Array<Index>& which, const Array<Index>& poses) const {
    const Index n = frames.shape(0), m = which.shape(0);
    const Frame* all_bodies = items<Frame>(frames, {n, joints, 4, 4}, "frames");
    const Vec* all_axes = items<Vec>(axes, {n, joints, 3}, "axes");
    const Index* pair = items<Index>(which, {m}, "pairs");
    const Index* pose = items<Index>(poses, {m}, "poses");
    Array<double> result({m, joints});
    double* slope = slots<double>(result);
    for (Index i = 0; i < m; i++) {
      const Frame* bodies = all_bodies + within(pose[i], n) * joints;
      const Vec* axis = all_axes + pose[i] * joints;
      const auto [point, apart, moved, other] = contact(bodies, within(pair[i], pairs()));
      const Vec normal = apart * (1 / (apart.norm() + 1e-12));
      for (Index joint = 0; joint < joints; joint++) {
        const Vec velocity = axis[joint].cross(point - bodies[joint].origin());
        *slope++ = other < joint && joint <= moved ? normal.dot(velocity) : 0;
      }
    }
    return result;
  }

 private:
  WIDE void to_scene(const Sweep& sweep, Index n, float* rows) const {
    Track centre(n);
    for (const Sphere& sphere : spheres) {
      sweep.follow(sphere.body, sphere.centre, centre);
      const float radius = sphere.radius, floor = sphere.level ? -1e3 : table + sphere.radius;
      float* row = std::exchange(rows, rows + n);
      for (Index i = 0; i < n; i++) row[i] = centre.z[i] - floor;
      for (const auto& each : solids) {
        const Solid<float> solid = each.as<float>();
        row += spheres.size() * n;
        for (Index i = 0; i < n; i++) row[i] = solid.distance(centre[i]) - radius;
      }
    }
  }

  WIDE void to_itself(const Sweep& sweep, Index n, float* __restrict row) const {
    Track a_start(n), a_end(n), b_start(n), b_end(n);
    for (const auto& [a, b] : capsules) {
      sweep.follow(a.body, a.start, a_start);
      sweep.follow(a.body, a.end, a_end);
      sweep.follow(b.body, b.start, b_start);
      sweep.follow(b.body, b.end, b_end);
      const float girth = a.radius + b.radius;
      for (Index i = 0; i < n; i++)
        row[i] = approach(a_start[i], a_end[i], b_start[i], b_end[i]).apart.norm() - girth;
      row += n;
    }
  }

  // A `point` of the body `moved`, and the way `apart` from the body `other`.
  struct Contact {
    Vec point, apart;
    Index moved, other;
  };

  Contact contact(const Frame* bodies, Index pair) const {
    const auto place = [&](Index body, Vec point) {
      return body == BASE ? point : bodies[body].place(point);
    };
    if (pair >= scene_pairs()) {
      const auto& [a, b] = capsules[pair - scene_pairs()];
      const auto [point, apart] = approach(place(a.body, a.start), place(a.body, a.end),
                                           place(b.body, b.start), place(b.body, b.end));
      return {point, apart, a.body, b.body};
    }
    const Sphere& sphere = spheres[pair % spheres.size()];
    const Index solid = pair / spheres.size();
    const Vec centre = place(sphere.body, sphere.centre);
    return {centre, solid ? solids[solid - 1].normal(centre) : Vec{0, 0, 1}, sphere.body, BASE};
  }
};
