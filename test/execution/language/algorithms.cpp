// Standard algorithms and views whose loops need a transform.
//
// RUN: %differential %s --parallel --at-most launches=30 --flags=-std=c++23

#include "check.h"
#include <algorithm>
#include <iterator>
#include <offload.h>
#include <ranges>
#include <vector>

int main() {
  int n = opaque(6001), *keys = random_ints(n, 4), *wide = random_ints(n, 999);
  std::vector<int> a(keys, keys + n), b(wide, wide + n), out(n), odd;
  double *x = random_f64(n);
  odd.reserve(n);

  enter_gpu();
  auto [least, most] = std::minmax_element(b.begin(), b.end());
  auto [low, high] = std::minmax_element(x, x + n - 1);
  auto last = std::unique_copy(a.begin(), a.end(), out.begin());
  std::copy_if(b.begin(), b.end(), std::back_inserter(odd),
               [](int v) { return v & 1; });
  auto end = std::remove_if(a.begin(), a.end(), [](int v) { return v == 2; });
#ifdef __cpp_lib_ranges_zip
  for (auto [sum, term] : std::views::zip(out, b))
    sum += term;
#endif
  exit_gpu();

  printf("%td %td %td %td\n", least - b.begin(), most - b.begin(), low - x,
         high - x);
  printf("%td %td\n", last - out.begin(), end - a.begin());
  check_bytes("a", a.data(), n * sizeof(int));
  check_bytes("out", out.data(), n * sizeof(int));
  check_bytes("odd", odd.data(), odd.size() * sizeof(int));
}
