// Every byte of an array of over 4 GB is written, then read.
//
// REQUIRES: large
// RUN: %differential %s --parallel --levels 2

#include "check.h"
#include <offload.h>

int main(void) {
  size_t n = ((size_t)opaque(4100) << 20) + 3;
  unsigned char *a = malloc(n);
  unsigned long on_device = 0, on_host = 0;
  enter_gpu();
  for (size_t i = 0; i < n; ++i)
    a[i] = i + (i >> 29);
  for (size_t i = 0; i < n; ++i)
    on_device += a[i];
  exit_gpu();
  for (size_t i = 0; i < n; i += 4093)
    on_host = on_host * 3 + a[i];
  printf("%lu %lu %d\n", on_device, on_host, a[n - 1]);
}
