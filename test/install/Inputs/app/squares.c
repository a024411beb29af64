#include <offload.h>

void squares(long *out, int n) {
  enter_gpu();
  for (int i = 0; i < n; ++i)
    out[i] = (long)i * i;
  exit_gpu();
}
