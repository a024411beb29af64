// Four threads start the same region at once, sharing one input and writing
// adjacent slices of one output.
//
// RUN: %differential %s --parallel --flags='-pthread'

#include "check.h"
#include <latch>
#include <offload.h>
#include <thread>

static long long step(int *out, const int *in, int n, int salt) {
  long long sum = 0;
  enter_gpu();
  for (int i = 0; i < n; ++i)
    out[i] += in[i] ^ salt;
  for (int i = 0; i < n; ++i)
    sum += out[i];
  exit_gpu();
  return sum;
}

int main() {
  int n = opaque(5003), *in = random_ints(n, 1000),
      *out = random_ints(4 * n, 1000);
  long long sums[4] = {};
  std::latch start(4);
  std::thread threads[4];
  for (int t = 0; t < 4; ++t)
    threads[t] = std::thread([&, t] {
      start.arrive_and_wait();
      for (int round = 0; round < 25; ++round) {
        sums[t] += step(out + t * n, in, n - t, 100 * t + round);
        sums[t] += out[t * n + round]++;
      }
    });
  for (std::thread &thread : threads)
    thread.join();
  for (long long sum : sums)
    printf("%lld\n", sum);
  check_bytes("out", out, 4 * n * sizeof *out);
}
