// Minima and maxima into bins, and marks, where subscripts repeat.
// RUN: %differential %s --parallel
// RUN: %differential %s --flags=-DSERIAL --levels 2 \
// RUN:   --serial order-sensitive-value --serial conflicting-iterations
#include "check.h"
#include <algorithm>
#include <cmath>
#include <offload.h>

constexpr int Count = 20000, Bins = 300;

template <typename T, typename Update>
static void scatter(const T *x, Update update, T first = 50) {
  int *to = random_ints(Count, Bins), n = opaque(Count);
  T *bins = new T[Bins];
  std::fill_n(bins, Bins, T(50));
  bins[0] = first;
  enter_gpu();
  for (int i = 0; i < n; ++i)
    update(bins[to[i]], x[i]);
  exit_gpu();
  check_bytes("bins", bins, Bins * sizeof(T));
}

template <typename T> static T *values() {
  T *x = new T[Count];
  std::generate_n(x, Count, [] { return T(int(random_u32() % 9000) - 4000); });
  return x;
}

int main() {
  float *f = values<float>();
  auto lower = [](auto &bin, auto x) {
    if (x < bin)
      bin = x;
  };
#ifdef SERIAL
  for (int i = 0; i < Count; ++i)
    f[i] = i % 3 ? 0.0F : -0.0F;
  scatter(f, lower);
  // A NaN is taken here, and then replaced by whatever comes next.
  f = values<float>();
  std::fill_n(f + Count - 900, 600, NAN);
  scatter(f, [](float &bin, float x) { bin = bin < x ? bin : x; });
  // What is stored is not what was compared.
  scatter(values<int>(), [](int &bin, int x) {
    if (x < bin)
      bin = x + 700;
  });
  // The last of two marks stays.
  scatter(values<int>(), [](int &bin, int x) { bin = x > 0 ? 1 : 2; });
#else
  std::fill_n(f + 500, 90, NAN);
  f[7] = -INFINITY, f[8] = INFINITY;
  scatter(f, lower, NAN);
  scatter(f, [](float &bin, float x) { bin = std::max(bin, x); }, NAN);
  scatter(values<double>(),
          [](double &bin, double x) { bin = x < bin ? x : bin; });
  scatter(values<long>(), lower);
  scatter(values<unsigned>(), [](unsigned &bin, unsigned x) {
    if (bin <= x)
      bin = x;
  });
  scatter(values<char>(), [](char &bin, char x) {
    if (x > 125)
      bin = 1;
  });
#endif
}
