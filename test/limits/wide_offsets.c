// Rows that lie more than 4 GB apart. Few pages are touched, so this is cheap.
//
// RUN: %differential %s --parallel --levels 2 %if !large %{ --devices cpu %}

#include "check.h"
#include <offload.h>

int main(void) {
  size_t rows = opaque(5), pitch = (size_t)opaque(1100) << 20, width = 3000;
  unsigned char *a = calloc(rows - 1, pitch + width);
  unsigned long sum = 0;
  enter_gpu();
  for (size_t i = 0; i < rows; ++i)
    for (size_t j = 0; j < width; ++j)
      a[i * pitch + j] = i * 7 + j;
  for (size_t i = 0; i < rows; ++i)
    for (size_t j = 0; j < width; ++j)
      sum += a[i * pitch + j] * (i + 1);
  exit_gpu();
  printf("%lu\n", sum);
  for (size_t i = 0; i < rows; ++i)
    check_bytes("row", a + i * pitch, width);
}
