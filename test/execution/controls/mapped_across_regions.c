// Mapped arrays stay on the device between regions; the scratch array never
// crosses the bus.
//
// RUN: %differential %s --parallel --at-most bytes_to_device=500000 \
// RUN:   --at-most bytes_from_device=500000

#include <offload.h>

#include "check.h"

void step(double *state, double *scratch, int n) {
  enter_gpu();
  for (int i = 0; i < n; ++i)
    scratch[i] = state[i] + state[n - 1 - i];
  for (int i = 0; i < n; ++i)
    state[i] = 0.4 * scratch[i] + 1e-6 * i;
  exit_gpu();
}

int main(void) {
  int n = opaque(50000);
  double *state = random_f64(n), *scratch = random_f64(n);
  offload_map(state, n * sizeof *state, OFFLOAD_TOFROM);
  offload_map(scratch, n * sizeof *scratch, OFFLOAD_ALLOC);
  for (int t = 0; t < 40; ++t) {
    step(state, scratch, n);
    if (t == 20) {
      offload_update_host(state, 100 * sizeof *state);
      check_f64("probe", state, 100);
      state[7] = 99;
      offload_update_device(&state[7], sizeof *state);
    }
  }
  offload_unmap(scratch);
  offload_unmap(state);
  check_f64("state", state, n);
}
