// Functions with many loops get one version each, which shares its caller's
// data on the device: through recursion, virtual calls and exceptions, and with
// arrays on its own stack.
//
// RUN: %differential %s --parallel --at-most bytes_to_device=800000
// RUN: %offload-cxx -O2 -c %s -o /dev/null -Rpass=offload \
// RUN:   -mllvm -offload-targets=cpu 2>&1 | grep 'offloaded as' | sort \
// RUN:   | cut -d: -f2 | uniq -d | count 0

#include "check.h"
#include <offload.h>
#include <stdexcept>

struct Weights {
  int of[600];
};

// Its stack is reused by whatever is called next.
static void smooth(int *a, int n, Weights weights) {
  int local[4000];
  for (int i = 0; i < 600; ++i)
    weights.of[i] += i;
  for (int i = 0; i < n; ++i)
    local[i] = a[i] + weights.of[i % 600];
  for (int i = 1; i < n; ++i)
    a[i] = (local[i] + local[i - 1]) % 1000;
}

[[gnu::noinline]] static int use_stack(int seed) {
  volatile int filler[6000];
  for (int i = 0; i < 6000; ++i) // may be serial
    filler[i] = seed + i;
  return filler[seed];
}

static void cycle(int *a, int n) {
  if (n < 500)
    return;
  for (int i = 0; i < n / 2; ++i)
    a[n + i] = a[2 * i] + a[2 * i + 1];
  cycle(a + n, n / 2);
  for (int i = 0; i < n; ++i)
    a[i] = (a[i] + a[n + i / 2]) % 1000;
}

struct Phase {
  virtual void run(int *a, int n) = 0;
};
struct Shift : Phase {
  int by = 3;
  void run(int *a, int n) override {
    for (int i = 0; i < n; ++i)
      a[i] += by;
  }
};
struct Fail : Phase {
  void run(int *a, int n) override {
    for (int i = 0; i < n; ++i)
      a[i] ^= 5;
    throw std::runtime_error("done");
  }
};

int main() {
  int n = opaque(4000), *a = random_ints(2 * n, 1000), seen = 0;
  Weights weights = {};
  Shift shift;
  Fail fail;
  Phase *phases[] = {&shift, &fail};
  try {
    offload::region region;
    for (int step = 0; step < 30; ++step) {
      for (int i = 0; i < 600; ++i)
        weights.of[i] = a[i];
      smooth(a, n, weights);
      smooth(a + 1, n - 1, weights);
      cycle(a, n);
      phases[opaque(step == 29)]->run(a, n);
      if (step == 9)
        seen += use_stack(step);
    }
  } catch (const std::runtime_error &) {
    seen += a[7];
  }
  check_bytes("a", a, 2 * n * sizeof *a);
  printf("%d %d\n", seen, weights.of[5]);
}
