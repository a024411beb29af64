// A server that is busy for longer than the timeout is not taken for dead.
// REQUIRES: opencl, pocld, netns
// RUN: %offload-cc -O2 %s -o %t
// RUN: %with-servers env OFFLOAD_DEVICE=opencl OFFLOAD_REQUIRE=1 \
// RUN:   OFFLOAD_REMOTE_TIMEOUT=2 OFFLOAD_REPORT=%t.json %t
// RUN: %check-report %t.json --parallel --at-least kernel_seconds=3
#include <offload.h>
#include <time.h>

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + 1e-9 * now.tv_nsec;
}

static unsigned long states[2] = {1, 2};

static double churn(long rounds) {
  double start = seconds();
  enter_gpu();
  for (int i = 0; i < 2; ++i) {
    unsigned long x = states[i];
    for (long round = 0; round < rounds; ++round)
      x = (x ^ x >> 29) * 6364136223846793005ul;
    states[i] = x;
  }
  exit_gpu();
  return seconds() - start;
}

int main(void) {
  long rounds = 1 << 20;
  churn(rounds);
  for (double took; (took = churn(rounds)) < 3;)
    rounds *= took < 0.5 ? 4 : 4 / took;
  return states[0] == states[1];
}
