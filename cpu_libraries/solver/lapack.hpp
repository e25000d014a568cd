// Calls to LAPACK without Fortran's conventions.
#pragma once

#include <algorithm>
#include <climits>
#include <limits>

#include "cpu_libraries/numerics/numerics.hpp"
#include "cpu_libraries/solver/operands.hpp"

// The routine for elements of type T. Some have one name for real matrices and another for complex ones.
#define ROUTINE_FOR(T, name) ROUTINES_FOR(T, name, name)
#define ROUTINES_FOR(T, real, complex)                                                \
  for_type<T>(numerics().s##real##_, numerics().d##real##_, numerics().c##complex##_, \
              numerics().z##complex##_)

namespace opencudart::libraries::solver {

template <typename T>
auto by_reference(T& argument) {
  if constexpr (std::is_pointer_v<T>) {
    return argument;
  } else {
    return &argument;
  }
}

// Passes numbers and letters by reference, adds `info` and the letters' lengths, and gives `info`.
template <typename Routine, typename... Arguments>
int lapack(Routine* routine, Arguments... arguments) {
  int info = 0;
  [&]<size_t... letter>(std::index_sequence<letter...>) {
    routine(by_reference(arguments)..., &info, (static_cast<void>(letter), size_t{1})...);
  }(std::make_index_sequence<(size_t{std::is_same_v<Arguments, char>} + ...)>{});
  return info;
}

// Calls `call(work, lwork)` to ask for the workspace's size, and then with a workspace. `least` is for
// routines whose answer to an empty problem is less than they then demand.
template <typename T, typename Call>
int with_workspace(const Call& call, int least = 1) {
  T wanted{};
  call(&wanted, -1);
  // A float may have rounded the size down.
  const double size = std::real(wanted) * (1.0 + std::numeric_limits<float>::epsilon());
  std::vector<T> work(static_cast<size_t>(std::clamp<double>(size, std::max(least, 1), INT_MAX)));
  return call(work.data(), static_cast<int>(work.size()));
}

// The iterative routines take a NaN or an infinity for a wrong argument, so they are never given one. The
// results are NaNs, and `info` says that the iteration did not converge.
inline constexpr int not_converged = 1;

template <typename T>
bool is_finite(const View<T>& a, char triangle = 'A') {
  for (int j = 0; j < a.columns; ++j)
    for (int i = triangle == 'L' ? j : 0; i < (triangle == 'U' ? j + 1 : a.rows); ++i)
      if (!std::isfinite(std::real(a(i, j))) || !std::isfinite(std::imag(a(i, j)))) return false;
  return true;
}

template <typename T>
void fill_with_nan(const View<T>& a) {
  a.assign([](int, int) { return std::numeric_limits<RealOf<T>>::quiet_NaN(); });
}

}  // namespace opencudart::libraries::solver
