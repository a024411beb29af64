// Regions run in a global's constructor, and in a destructor and an atexit
// handler registered before the first region.
//
// Those two come after a driver's own exit handlers, so only host threads can
// still take them.
//
// RUN: %differential %s --parallel --devices cpu
// RUN: %if opencl %{ %differential %s --devices opencl --launched \
// RUN:   --serial process-exiting %}

#include "check.h"
#include <offload.h>

constexpr int N = 6000;
static unsigned table[N];

static void advance(const char *when) {
  int n = opaque(N);
  enter_gpu();
  for (int i = 0; i < n; ++i)
    table[i] = table[i] * 7 + i;
  exit_gpu();
  printf("%s %u\n", when, table[N - 1]);
  check_bytes(when, table, sizeof table);
}

struct Earliest {
  Earliest() {
    atexit([] { advance("atexit"); });
  }
  ~Earliest() { advance("destructor"); }
};
struct Early {
  Early() { advance("constructor"); }
};

// The first priority that a program may use, ahead of any ordinary initialiser.
[[gnu::init_priority(101)]] static Earliest earliest;
[[gnu::init_priority(102)]] static Early early;

int main() { advance("main"); }
