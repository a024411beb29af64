// Waves of threads each run one region and end, some still starting the device.
//
// RUN: %differential %s --parallel --levels 2 --flags=-pthread

#include "check.h"
#include <offload.h>
#include <thread>
#include <vector>

int main() {
  constexpr int Threads = 16, N = 3000;
  std::vector<unsigned> rows(Threads * N, 1);
  for (int wave = 0; wave < 5; ++wave) {
    std::vector<std::jthread> threads;
    for (int t = 0; t < Threads; ++t)
      threads.emplace_back([row = &rows[t * N], t] {
        offload::region region;
        for (int i = 0; i < N; ++i)
          row[i] = row[i] * 3 + t + i;
      });
  }
  check_bytes("rows", rows.data(), rows.size() * sizeof rows[0]);
}
