// Level 1: Givens rotations, plain and modified.
#include <array>

#include "cpu_libraries/blas/entry_points.hpp"

namespace opencudart::libraries::blas {
namespace {

// Multiplies each pair (x, y) by a 2 by 2 matrix, given by columns.
template <typename T>
void rotate(const Device& device, const Matrix& x, const Matrix& y, const std::array<T, 4>& h) {
  const Mapped<T> first{device, x, Use::update};
  const Mapped<T> second{device, y, Use::update};
  for (int64_t i = 0; i < x.columns; ++i) {
    const T old = first[i];
    first[i] = h[0] * old + h[2] * second[i];
    second[i] = h[1] * old + h[3] * second[i];
  }
  first.store();
  second.store();
}

void rot(const Handle& it, const Matrix& x, const Matrix& y, Pointer c, Pointer s) {
  if (x.columns <= 0) return;
  launch_as(it.stream, x.first.type,
            [=, cosine = it.factor("c", c), sine = it.factor("s", s)]<typename T>(const Device& device) {
              const T along = cosine.get<RealOf<T>>(device);
              const T across = sine.get<T>(device);
              rotate<T>(device, x, y, {along, -conjugated(across), across, along});
            });
}

// The first element of `param`, which says which elements of the matrix follow it. The rest are implied.
enum Form { identity = -2, whole = -1, unit_diagonal = 0, unit_corners = 1 };

bool is_stored(double form, int element) {
  const bool is_diagonal = element == 0 || element == 3;
  return form < 0 || is_diagonal == (form > 0);
}

void rotm(const Handle& it, const Matrix& x, const Matrix& y, Pointer param) {
  if (x.columns <= 0) return;
  const auto element = [&](int index) {
    return it.factor(
        "param", {param.address == nullptr ? nullptr : advanced(param.address, index, size_of(param.type)),
                  param.type});
  };
  launch_as(
      it.stream, x.first.type,
      [=, flag = element(0), stored = std::array{element(1), element(2), element(3), element(4)}]<typename T>(
          const Device& device) {
        const auto form = flag.get<double>(device);
        if (form == double{identity}) return;
        std::array<T, 4> h{1, -1, 1, 1};
        for (int index = 0; index < 4; ++index) {
          if (is_stored(form, index)) h[index] = stored[index].get<T>(device);
        }
        rotate(device, x, y, h);
      });
}

void rotg(const Handle& it, Pointer a_place, Pointer b_place, Pointer c_place, Pointer s_place) {
  launch(it.stream,
         [a = Result{it, "a", a_place}, b = Result{it, "b", b_place}, c = Result{it, "c", c_place},
          s = Result{it, "s", s_place}, is_real = !has_two_parts(a_place.type)](const Device& device) {
           const DoubleComplex x = a.get(device);
           const DoubleComplex y = b.get(device);
           const double norm = std::hypot(std::abs(x), std::abs(y));
           if (!is_real) {
             const bool is_swap = x == 0.0;
             const DoubleComplex phase = x / std::abs(x);
             a.set(device, is_swap ? y : phase * norm);
             c.set(device, is_swap ? 0 : std::abs(x) / norm);
             s.set(device, is_swap ? 1 : phase * (std::conj(y) / norm));
             return;
           }
           const bool x_leads = std::abs(x) > std::abs(y);
           const double r = norm == 0 ? 0 : std::copysign(norm, x_leads ? x.real() : y.real());
           const double cosine = norm == 0 ? 1 : x.real() / r;
           const double sine = norm == 0 ? 0 : y.real() / r;
           a.set(device, r);
           // One number from which both can be recovered.
           b.set(device, x_leads || norm == 0 ? sine : cosine != 0 ? 1 / cosine : 1);
           c.set(device, cosine);
           s.set(device, sine);
         });
  finish(it);
}

// The rotation that zeroes the second element of (sqrt(d1) x1, sqrt(d2) y1).
struct ModifiedRotation {
  double d1;
  double d2;
  double x1;
  Form form = whole;
  std::array<double, 4> h{};

  void eliminate(double y1) {
    const double p1 = d1 * x1;
    const double p2 = d2 * y1;
    const bool x_leads = std::abs(p1 * x1) > std::abs(p2 * y1);
    if (d1 >= 0 && p2 == 0) {
      form = identity;
    } else if (d1 >= 0 && x_leads && 1 + y1 / x1 * (p2 / p1) > 0) {
      const double u = 1 + y1 / x1 * (p2 / p1);
      *this = {d1 / u, d2 / u, x1 * u, unit_diagonal, {1, -y1 / x1, p2 / p1, 1}};
    } else if (d1 >= 0 && !x_leads && p2 * y1 >= 0) {
      const double u = 1 + p1 / p2 * (x1 / y1);
      *this = {d2 / u, d1 / u, y1 * u, unit_corners, {p1 / p2, -1, 1, x1 / y1}};
    } else {
      *this = {0, 0, 0};
    }
    if (form == identity) return;
    x1 *= rescale(d1, 0);
    rescale(d2, 1);
  }

  // Brings a weight within 4096 squared of 1, at the cost of its row of the matrix. Gives that row's factor.
  double rescale(double& weight, int row) {
    double total = 1;
    while (weight != 0 && std::isfinite(weight) &&
           (std::abs(weight) <= 0x1p-24 || std::abs(weight) >= 0x1p24)) {
      const double step = std::abs(weight) < 1 ? 0x1p-12 : 0x1p12;
      weight /= step * step;
      total *= step;
      form = whole;
    }
    h[row] *= total;
    h[row + 2] *= total;
    return total;
  }
};

void rotmg(const Handle& it, Pointer d1_place, Pointer d2_place, Pointer x1_place, Pointer y1_place,
           Pointer param_place) {
  launch(it.stream,
         [d1 = Result{it, "d1", d1_place}, d2 = Result{it, "d2", d2_place}, x1 = Result{it, "x1", x1_place},
          y1 = it.factor("y1", y1_place), param = Result{it, "param", param_place}](const Device& device) {
           ModifiedRotation rotation{d1.get(device).real(), d2.get(device).real(), x1.get(device).real()};
           rotation.eliminate(y1.get<double>(device));
           const double form = rotation.form;
           param.set(device, form);
           if (rotation.form == identity) return;
           d1.set(device, rotation.d1);
           d2.set(device, rotation.d2);
           x1.set(device, rotation.x1);
           for (int index = 0; index < 4; ++index) {
             if (is_stored(form, index)) param.set(device, rotation.h[index], index + 1);
           }
         });
  finish(it);
}

}  // namespace

#define ROT(name, Int, T, Sine)                                                                          \
  ENTRY_POINT(name,                                                                                      \
              (Int n, Same<T> * x, Int incx, Same<T> * y, Int incy, const Real<T>* c, const Sine<T>* s), \
              rot(it, vector("x", x, n, incx), vector("y", y, n, incy), c, s))
FOR_ALL(WITH_64, ROT, rot_v2, Same)
WITH_64(ROT, cublasCsrot_v2, cuComplex, Real)
WITH_64(ROT, cublasZdrot_v2, cuDoubleComplex, Real)

#define ROT_EX(name, Int)                                                                           \
  ENTRY_POINT(name,                                                                                 \
              (Int n, void* x, cudaDataType xType, Int incx, void* y, cudaDataType yType, Int incy, \
               const void* c, const void* s, cudaDataType csType, cudaDataType executionType),      \
              require_types(is_floating(xType) && yType == xType &&                                 \
                            (csType == xType || csType == real_type(xType)) &&                      \
                            executionType == working_type(xType));                                  \
              rot(it, vector("x", {x, xType}, n, incx), vector("y", {y, yType}, n, incy),           \
                  {c, real_type(csType)}, {s, csType}))
WITH_64(ROT_EX, cublasRotEx)

#define ROTM(name, Int, T)                                                                 \
  ENTRY_POINT(name, (Int n, Same<T> * x, Int incx, Same<T> * y, Int incy, const T* param), \
              rotm(it, vector("x", x, n, incx), vector("y", y, n, incy), param))
FOR_REAL(WITH_64, ROTM, rotm_v2)

#define ROTG(name, Int, T) \
  ENTRY_POINT(name, (Same<T> * a, Same<T> * b, Real<T> * c, Same<T> * s), rotg(it, a, b, c, s))
FOR_ALL(ONLY_32, ROTG, rotg_v2)

#define ROTMG(name, Int, T)                                                                  \
  ENTRY_POINT(name, (Same<T> * d1, Same<T> * d2, Same<T> * x1, const T* y1, Same<T>* param), \
              rotmg(it, d1, d2, x1, y1, param))
FOR_REAL(ONLY_32, ROTMG, rotmg_v2)

}  // namespace opencudart::libraries::blas
