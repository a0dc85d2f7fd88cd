// Forward kinematics and Jacobians of many configurations.

#pragma once

#include "arrays.hpp"
#include "space.hpp"

inline py::tuple forward(const Array<double>& placements, const Array<double>& own_axes,
                         const Array<double>& tool, const Array<double>& q) {
  const Index n = q.shape(0), joints = own_axes.shape(0);
  const Frame* placement = items<Frame>(placements, {joints, 4, 4}, "placements");
  const Vec* own_axis = items<Vec>(own_axes, {joints, 3}, "axes");
  const Frame* mount = items<Frame>(tool, {4, 4}, "tool");
  const double* angle = items<double>(q, {n, joints}, "q");
  Array<double> frames({n, joints, Index(4), Index(4)}), axes({n, joints, Index(3)});
  Array<double> tools({n, Index(4), Index(4)});
  Frame *frame = slots<Frame>(frames), *tool_frame = slots<Frame>(tools);
  Vec* axis = slots<Vec>(axes);
  for (Index pose = 0; pose < n; pose++) {
    Frame body;
    for (Index joint = 0; joint < joints; joint++) {
      body = body * placement[joint] * rotation(own_axis[joint], *angle++);
      *frame++ = body;
      *axis++ = body.rotate(own_axis[joint]);
    }
    *tool_frame++ = body * *mount;
  }
  return py::make_tuple(frames, axes, tools);
}

inline Array<double> point_jacobian(const Array<double>& frames, const Array<double>& axes,
                                    const Array<double>& points, Index body) {
  const Index n = axes.shape(0), joints = axes.shape(1);
  const Frame* frame = items<Frame>(frames, {n, joints, 4, 4}, "frames");
  const Vec* axis = items<Vec>(axes, {n, joints, 3}, "axes");
  const Vec* point = items<Vec>(points, {n, 3}, "points");
  Array<double> columns({n, joints, Index(3)});
  Vec* column = slots<Vec>(columns);
  for (Index pose = 0; pose < n; pose++)
    for (Index joint = 0; joint < joints; joint++, frame++, axis++)
      *column++ = joint <= body ? axis->cross(point[pose] - frame->origin()) : Vec{0, 0, 0};
  return columns;
}

inline Array<double> direction_jacobian(const Array<double>& axes,
                                        const Array<double>& directions) {
  const Index n = axes.shape(0), joints = axes.shape(1);
  const Vec* axis = items<Vec>(axes, {n, joints, 3}, "axes");
  const Vec* direction = items<Vec>(directions, {n, 3}, "directions");
  Array<double> columns({n, joints, Index(3)});
  Vec* column = slots<Vec>(columns);
  for (Index pose = 0; pose < n; pose++)
    for (Index joint = 0; joint < joints; joint++) *column++ = axis++->cross(direction[pose]);
  return columns;
}
