// The first statement reads what the second wrote an iteration earlier.
//
// RUN: %differential %s --parallel --at-most launches=4

#include <offload.h>

#include "check.h"

void balance(int n, float *net, float *flow, const float *head,
             const float *width) {
  enter_gpu();
  for (int i = 1; i < n; ++i) {
    net[i] = flow[i - 1] - head[i] * width[i];
    flow[i] = head[i] * head[i] * width[i];
  }
  exit_gpu();
}

int main(void) {
  int n = opaque(40003);
  float *net = random_f32(n), *flow = random_f32(n);
  balance(n, net, flow, random_f32(n), random_f32(n));
  check_f32("net", net, n);
  check_f32("flow", flow, n);
}
