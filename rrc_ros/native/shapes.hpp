// Distances between shapes [m]. They have no branches, so that several run side by side.

#pragma once

#include "space.hpp"

template <class T>
inline T larger(T a, T b) { return a > b ? a : b; }

template <class T>
inline T smaller(T a, T b) { return a < b ? a : b; }

// The signed distance from (a, b) to the quadrant in which both are negative.
template <class T>
inline T to_corner(T a, T b) {
  const T most = larger(a, b), least = larger(smaller(a, b), T(0));
  return std::copysign(std::sqrt(most * most + least * least), most);
}

// An upright box, cylinder or sphere: a rectangle grown by a rim, extruded, and grown by a ball.
template <class T>
struct Solid {
  Vector<T> centre, half;
  T cos_yaw, sin_yaw, rim, ball;

  // Negative inside.
  T distance(Vector<T> point) const {
    const Vector<T> p = point - centre;
    const T along = std::abs(cos_yaw * p.x + sin_yaw * p.y) - half.x;
    const T across = std::abs(cos_yaw * p.y - sin_yaw * p.x) - half.y;
    return to_corner(to_corner(along, across) - rim, std::abs(p.z) - half.z) - ball;
  }

  // The way off it, of any length. One-sided differences find a way off a ridge too.
  Vector<T> normal(Vector<T> point) const {
    constexpr T step = 1e-6;
    const auto slope = [&](Vector<T> way) {
      return (distance(point + way * step) - distance(point)) / step;
    };
    return {slope({1, 0, 0}), slope({0, 1, 0}), slope({0, 0, 1})};
  }

  template <class U>
  Solid<U> as() const {
    return {centre.template as<U>(), half.template as<U>(),
            U(cos_yaw), U(sin_yaw), U(rim), U(ball)};
  }
};

// Where one segment comes nearest to another, and the vector to there from the other.
template <class T>
struct Approach {
  Vector<T> point, apart;
};

// Of the segment from `a` to `a_end`, and that from `b` to `b_end`. Either may be a point.
template <class T>
inline Approach<T> approach(Vector<T> a, Vector<T> a_end, Vector<T> b, Vector<T> b_end) {
  const auto share = [](T value) { return smaller(larger(value, T(0)), T(1)); };
  const Vector<T> u = a_end - a, v = b_end - b, offset = a - b;
  const T uu = u.dot(u) + T(1e-12), vv = v.dot(v) + T(1e-12);
  const T uv = u.dot(v), uo = u.dot(offset), vo = v.dot(offset);
  const T guess = share((uv * vo - uo * vv) / larger(uu * vv - uv * uv, T(1e-20)));
  const T on_second = share((uv * guess + vo) / vv);
  const Vector<T> along = u * share((uv * on_second - uo) / uu);
  return {a + along, offset + along - v * on_second};
}
