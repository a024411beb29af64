// What kernels assume of calls fails at run time: a stack that is too deep, a
// target that they cannot run, and a vector that must grow.
//
// RUN: %differential %s --launched --serial rare-path

#include "check.h"
#include <functional>
#include <offload.h>
#include <vector>

static unsigned odd(unsigned v, int depth);
static unsigned even(unsigned v, int depth) {
  return depth ? odd(v * 3, depth - 1) * 5 + v : v;
}
static unsigned odd(unsigned v, int depth) {
  return depth ? even(v + 1, depth - 1) ^ v : 7;
}

static void run(int depth, const std::function<int(int)> &f, int room) {
  int n = opaque(900);
  std::vector<unsigned> out(n), grown;
  grown.reserve(room);
  enter_gpu();
  for (int i = 0; i < n; ++i)
    out[i] = even(i, depth + i % 3);
  for (int i = 0; i < n; ++i)
    out[i] += f(i);
  for (int i = 0; i < n; ++i)
    if (out[i] & 1)
      grown.emplace_back(out[i]);
  exit_gpu();
  check_bytes("out", out.data(), n * sizeof out[0]);
  check_bytes("grown", grown.data(), grown.size() * sizeof out[0]);
  printf("%zu\n", grown.capacity());
}

int main() {
  run(opaque(9), [](int i) { return i / 2; }, opaque(900));
  run(opaque(500), [](int i) { return rand() % (i + 1); }, opaque(10));
}
