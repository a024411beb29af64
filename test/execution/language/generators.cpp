// Generators that are seeded for each item.
//
// RUN: %differential %s --parallel --tolerance 1e-7

#include "check.h"
#include <offload.h>
#include <random>

static uint64_t wyrand(uint64_t &state) {
  state += 0xa0761d6478bd642f;
  __uint128_t product = (__uint128_t)state * (state ^ 0xe7037ed1a0b428db);
  return uint64_t(product >> 64) ^ uint64_t(product);
}

int main() {
  int n = opaque(200), *whole = random_ints(n, 9);
  double *real = random_f64(n);
  enter_gpu();
  for (int i = 0; i < n; ++i) {
    std::mt19937_64 engine(i);
    whole[i] += std::uniform_int_distribution<int>(1, 6 + i)(engine);
    real[i] += std::uniform_real_distribution<double>(-1, 1)(engine);
  }
  for (int i = 0; i < n; ++i) {
    std::default_random_engine engine(i + 1);
    real[i] += std::exponential_distribution<double>(2)(engine);
    real[i] += std::lognormal_distribution<double>(0, 0.5)(engine);
    real[i] += std::gamma_distribution<double>(2, 1)(engine);
    whole[i] += std::bernoulli_distribution(0.3)(engine);
    whole[i] += std::poisson_distribution<int>(3)(engine);
    whole[i] += std::uniform_int_distribution<int>(0, 99)(engine);
  }
  for (int i = 0; i < n; ++i) {
    unsigned seed = i;
    unsigned short state[3] = {1, 2, (unsigned short)i};
    uint64_t word = i;
    for (int k = 0; k < 5; ++k) {
      whole[i] += rand_r(&seed) % 100 + nrand48(state) % 7 + wyrand(word) % 9;
      real[i] += erand48(state);
    }
    whole[i] += (__uint128_t)word * word % 1000003;
  }
  exit_gpu();
  check_bytes("whole", whole, n * sizeof *whole);
  check_f64("real", real, n);
}
