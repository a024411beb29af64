// Whichever loop is long at run time fills the device.
// RUN: %offload-cc -O2 %s -o %t
// RUN: %clang -O2 %s -o %t.serial
// RUN: %t.serial r > %t.wanted && %on-cpu %t r | diff %t.wanted -
// RUN: %check-report %t.json --parallel --at-least max_work_items=50000
// RUN: %t.serial c > %t.wanted && %on-cpu %t c | diff %t.wanted -
// RUN: %check-report %t.json --parallel --at-least max_work_items=50000
// RUN: %t.serial t > %t.wanted && %on-cpu %t t | diff %t.wanted -
// RUN: %check-report %t.json --parallel --at-least launches=3
// RUN: %t.serial m > %t.wanted && %on-cpu %t m | diff %t.wanted -
// RUN: %check-report %t.json --parallel --at-least max_work_items=50000
#include "check.h"
#include <offload.h>

int main(int argc, char **argv) {
  int few = opaque(4), many = opaque(50000), step = 0;
  int *a = random_ints(few * many, 1000), *sums = random_ints(few, 1000);
  enter_gpu();
  if (argv[argc - 1][0] == 'r') {
    for (int i = 0; i < few; ++i)
      for (int j = 0; j < many; ++j)
        sums[i] += a[i * many + j];
  } else if (argv[argc - 1][0] == 'c') {
    for (int i = 0; i < many; ++i)
      for (int j = 0; j < few; ++j)
        sums[j] += a[i * few + j];
  } else if (argv[argc - 1][0] == 'm') {
    for (int i = 0; i < many; ++i) {
      int *least = &sums[a[i] & 3];
      *least = a[i] < *least ? a[i] : *least;
    }
  } else {
    // The last step is offloaded like the others.
    do
      for (int j = 0; j < many; ++j)
        a[(step + 1) * many + j] += a[step * many + many - 1 - j];
    while (++step < 3);
  }
  exit_gpu();
  printf("%d %d %d %d\n", sums[0], sums[1], sums[3], a[few * many - 1]);
}
