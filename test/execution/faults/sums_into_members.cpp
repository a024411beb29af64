// Each sum goes to one place, which is reached through pointers that the loop
// loads. None of them overlaps anything.
//
// RUN: %differential %s --parallel

#include "check.h"
#include <memory>
#include <offload.h>
#include <vector>

struct Totals {
  double mass;
  long count;
};

struct Run {
  std::vector<std::vector<double>> history;
  std::unique_ptr<std::vector<Totals>> totals;
  int step;
};

[[gnu::noinline]] static void record(Run &run, const std::vector<double> &x) {
  offload::region region;
  for (size_t i = 0; i < x.size(); ++i)
    run.history[run.step][1] += x[i];
  for (double value : x) {
    (*run.totals)[run.step].mass += value;
    (*run.totals)[run.step].count += value > 0.5;
  }
}

int main() {
  double *values = random_f64(9000);
  Run run{
      {3, std::vector<double>(2)}, std::make_unique<std::vector<Totals>>(3), 2};
  record(run, {values, values + 9000});
  check_f64("history", run.history[2].data(), 2);
  check_f64("mass", &run.totals->back().mass, 1);
  printf("%ld\n", run.totals->back().count);
}
