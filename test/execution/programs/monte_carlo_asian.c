// Monte Carlo price of an Asian option for a few strikes, with a counter-based
// generator and two sums per strike.
//
// RUN: %differential %s --parallel --at-most bytes_to_device=66000 \
// RUN:   --at-most bytes_from_device=66000

#include "check.h"
#include <math.h>
#include <offload.h>

struct market {
  double spot, rate, vol, maturity;
  unsigned fixings;
};
struct estimate {
  double price, error;
};

static double uniform(uint64_t stream, uint64_t counter) {
  uint64_t z = (stream << 32 | counter) * 0xD1342543DE82EF95ull + 1;
  for (int round = 0; round < 3; round++)
    z = (z ^ z >> 29) * 0xA24BAED4963EE407ull;
  return ((z >> 11) + 0.5) * 0x1p-53;
}

static double gaussian(uint64_t path, unsigned step) {
  return sqrt(-2.0 * log(uniform(path, 2 * step))) *
         cos(2.0 * M_PI * uniform(path, 2 * step + 1));
}

static struct estimate price_asian(const struct market *m, double strike,
                                   size_t paths) {
  double dt = m->maturity / m->fixings, sum = 0, sum_sq = 0;
  for (size_t path = 0; path < paths; path++) {
    double s = m->spot, average = 0;
    for (unsigned t = 0; t < m->fixings; t++) {
      s *= exp((m->rate - 0.5 * m->vol * m->vol) * dt +
               m->vol * sqrt(dt) * gaussian(path, t));
      average += s / m->fixings;
    }
    double payoff = exp(-m->rate * m->maturity) * fmax(average - strike, 0.0);
    sum += payoff;
    sum_sq += pow(payoff, 2);
  }
  double mean = sum / paths;
  return (struct estimate){mean, sqrt((sum_sq / paths - mean * mean) / paths)};
}

int main(void) {
  struct market m = {100.0, 0.03, 0.25, 1.0, opaque(12)};
  size_t paths = opaque(12000);
  double price[4], error[4];

  enter_gpu();
  for (int k = 0; k < 4; k++) {
    struct estimate e = price_asian(&m, 90 + 7 * k, paths);
    price[k] = e.price;
    error[k] = e.error;
    printf("strike %d: %zu paths\n", 90 + 7 * k, paths);
  }
  exit_gpu();

  check_f64("price", price, 4);
  check_f64("error", error, 4);
  return 0;
}
