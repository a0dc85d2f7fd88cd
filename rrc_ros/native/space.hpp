// Vectors and rigid transforms, in single or double precision.

#pragma once

#include <cmath>

template <class T>
struct Vector {
  T x, y, z;

  Vector operator+(Vector b) const { return {x + b.x, y + b.y, z + b.z}; }
  Vector operator-(Vector b) const { return {x - b.x, y - b.y, z - b.z}; }
  Vector operator*(T factor) const { return {x * factor, y * factor, z * factor}; }
  T dot(Vector b) const { return x * b.x + y * b.y + z * b.z; }
  Vector cross(Vector b) const { return {y * b.z - z * b.y, z * b.x - x * b.z, x * b.y - y * b.x}; }
  T norm() const { return std::sqrt(dot(*this)); }

  template <class U>
  Vector<U> as() const { return {U(x), U(y), U(z)}; }
};

using Vec = Vector<double>;

// A homogeneous 4 x 4 matrix, laid out as NumPy does. The identity by default.
struct Frame {
  double m[4][4] = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}};

  Vec origin() const { return {m[0][3], m[1][3], m[2][3]}; }
  Vec row(int i) const { return {m[i][0], m[i][1], m[i][2]}; }
  Vec rotate(Vec v) const { return {row(0).dot(v), row(1).dot(v), row(2).dot(v)}; }
  Vec place(Vec point) const { return rotate(point) + origin(); }

  Frame operator*(const Frame& b) const {
    Frame product;
    for (int i = 0; i < 3; i++)
      for (int j = 0; j < 4; j++)
        product.m[i][j] = row(i).dot({b.m[0][j], b.m[1][j], b.m[2][j]}) + (j == 3 ? m[i][3] : 0);
    return product;
  }
};

// The rotation by `angle` [rad] about the unit `axis`, by Rodrigues' formula.
inline Frame rotation(Vec axis, double angle) {
  const double cos = std::cos(angle);
  const Vec sin = axis * std::sin(angle), rest = axis * (1 - cos);
  return {{{rest.x * axis.x + cos, rest.x * axis.y - sin.z, rest.x * axis.z + sin.y, 0},
           {rest.y * axis.x + sin.z, rest.y * axis.y + cos, rest.y * axis.z - sin.x, 0},
           {rest.z * axis.x - sin.y, rest.z * axis.y + sin.x, rest.z * axis.z + cos, 0},
           {0, 0, 0, 1}}};
}
