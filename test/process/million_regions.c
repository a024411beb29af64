// Memory does not grow with the number of regions that have run.
//
// RUN: %offload-cc -O2 %s -o %t
// RUN: %on-cpu %t 1000000
// RUN: %check-report %t.json --parallel --at-least launches=1000000
// RUN: %if opencl %{ %on-opencl %t 30000 %}
// RUN: %if opencl %{ %check-report %t.json --parallel --at-least calls=30000 %}

#include <offload.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

static long peak_kilobytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

int main(int argc, char **argv) {
  static unsigned a[1 << 14];
  long regions = atol(argv[argc - 1]), warm = 0;
  for (long r = 0; r < regions; ++r) {
    if (r == regions / 5)
      warm = peak_kilobytes();
    // A new address each time, in case something is remembered by address.
    unsigned *window = a + r * 7 % 16000;
    enter_gpu();
    for (int i = 0; i < 64; ++i)
      window[i] += i;
    exit_gpu();
  }
  printf("grew by %ld KB\n", peak_kilobytes() - warm);
  return peak_kilobytes() - warm > 1024;
}
