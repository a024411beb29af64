// Monte Carlo in independent batches. The generator, which works on a caller's seed, is in generator.c.
//
// RUN: %differential %s --parallel \
// RUN:   --plugin-flags=-flto \
// RUN:   --also %S/Inputs/leaf_in_other_file/generator.c

#include "check.h"
#include <offload.h>

uint64_t seed_for(int batch);
double draw(uint64_t *seed);

int main(void) {
  int batches = opaque(4000);
  long inside = 0;

  enter_gpu();
  for (int batch = 0; batch < batches; batch++) {
    uint64_t seed = seed_for(batch);
    for (int shot = 0; shot < 100; shot++) {
      double x = draw(&seed), y = draw(&seed);
      inside += x + y < 1;
    }
  }
  exit_gpu();

  printf("%ld\n", inside);
  return labs(inside - 200000) > 2000;
}
