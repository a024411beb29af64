// Pools a batch of feature maps. All four loops are parallel, so every output can be a work item: 4 * 8 * 32 * 32.
//
// RUN: %differential %s --parallel --at-least max_work_items=32768

#include <math.h>
#include <offload.h>

#include "check.h"

int main(void) {
  int batch = opaque(4), maps = opaque(8), side = opaque(32),
      window = opaque(2), full = side * window;
  float *in = random_f32(batch * maps * full * full),
        *out = random_f32(batch * maps * side * side);
  enter_gpu();
  for (int b = 0; b < batch; ++b)
    for (int m = 0; m < maps; ++m)
      for (int y = 0; y < side; ++y)
        for (int x = 0; x < side; ++x) {
          float top = 0;
          for (int v = 0; v < window; ++v)
            for (int u = 0; u < window; ++u)
              top = fmaxf(top,
                          in[((b * maps + m) * full + y * window + v) * full +
                             x * window + u]);
          out[((b * maps + m) * side + y) * side + x] = top;
        }
  exit_gpu();
  check_f32("out", out, batch * maps * side * side);
}
