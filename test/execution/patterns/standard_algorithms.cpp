// The standard library's loops, through iterators, spans and lambdas.
//
// RUN: %differential %s --parallel

#include "check.h"
#include <algorithm>
#include <numeric>
#include <offload.h>
#include <span>
#include <vector>

int main() {
  int n = opaque(20011), *raw = random_ints(n, 100000);
  std::span<const int> in(raw, n);
  std::vector<int> a(n), b(n);
  std::vector<long> sums(n);

  enter_gpu();
  std::iota(a.begin(), a.end(), 5);
  std::transform(in.begin(), in.end(), a.begin(), b.begin(),
                 [](int x, int y) { return x % 97 - y % 5; });
  std::for_each(a.begin(), a.end(), [n](int &x) { x ^= n; });
  long total = std::accumulate(b.begin(), b.end(), 0L);
  long product = std::inner_product(a.begin(), a.end(), b.begin(), 0L);
  long even =
      std::count_if(in.begin(), in.end(), [](int x) { return x % 2 == 0; });
  long highest = std::max_element(b.begin(), b.end()) - b.begin();
  bool any = std::any_of(in.begin(), in.end(), [](int x) { return x > 99990; });
  long found = std::find(b.begin(), b.end(), -4) - b.begin();
  std::inclusive_scan(b.begin(), b.end(), sums.begin(), std::plus<>(), 0L);
  std::fill(a.begin(), a.begin() + n / 2, 7);
  std::copy(a.begin() + n / 4, a.end(), b.begin());
  exit_gpu();

  printf("%ld %ld %ld %ld %d %ld\n", total, product, even, highest, any, found);
  check_bytes("b", b.data(), n * sizeof(int));
  check_bytes("sums", sums.data(), n * sizeof(long));
}
