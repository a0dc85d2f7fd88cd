// The inner loops of planning and learning. `rrc_ros/_native.pyi` documents them.

#include <pybind11/stl.h>

#include <array>

#include "extremes.hpp"
#include "gather.hpp"
#include "geometry.hpp"
#include "kinematics.hpp"
#include "misfit.hpp"
#include "tightest.hpp"

using namespace py::literals;
using Triple = std::array<double, 3>;

static Vec vec(Triple v) { return {v[0], v[1], v[2]}; }

PYBIND11_MODULE(_native, module) {
  module.def("forward", &forward);
  module.def("point_jacobian", &point_jacobian);
  module.def("direction_jacobian", &direction_jacobian);
  module.def("extremes", &extremes);
  module.def("gather", &gather);
  module.def("tightest", &tightest);
  module.def("misfit", &misfit, "weights"_a, "betas"_a, "shares"_a, py::kw_only(), "fixed"_a,
             "slopes"_a, "curves"_a, "about"_a, "stiffness"_a, "wall"_a, "shown"_a, "seen"_a,
             "lag"_a, "slip"_a, "small"_a);

  py::class_<Sphere>(module, "Sphere")
      .def(py::init([](Index body, Triple centre, double radius, bool level) {
        return Sphere{body, vec(centre), radius, level};
      }));
  py::class_<Capsule>(module, "BodyCapsule")
      .def(py::init([](Index body, std::array<Triple, 2> ends, double radius) {
        return Capsule{body, vec(ends[0]), vec(ends[1]), radius};
      }));
  py::class_<Solid<double>>(module, "Solid")
      .def(py::init([](Triple centre, double yaw, Triple half, double rim, double ball) {
        return Solid<double>{vec(centre), vec(half), std::cos(yaw), std::sin(yaw), rim, ball};
      }));
  py::class_<Geometry>(module, "Geometry")
      .def(py::init([](Index joints, std::vector<Sphere> spheres, double table,
                       std::vector<Solid<double>> solids,
                       std::vector<std::pair<Capsule, Capsule>> capsules) {
        return Geometry{joints, spheres, table, solids, capsules}.checked();
      }))
      .def("distances", &Geometry::distances)
      .def("gradients", &Geometry::gradients);
}
