//===- Workload.h - One benchmark's inputs, call and results --------------===//

#ifndef OFFLOAD_BENCHMARK_WORKLOAD_H
#define OFFLOAD_BENCHMARK_WORKLOAD_H

#include <cstdio>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace bench {

/// Times a call and receives its results.
class Trial {
public:
  /// Calls Measured once, or in a batch if the command line asks for that.
  void time(const std::function<void()> &Measured);

  /// An element may be off by Relative times the sum of its size and the mean
  /// size, plus Absolute.
  template <typename T>
  void result(const std::vector<T> &Values, double Relative = 0,
              double Absolute = 0) {
    check([&](size_t I) { return double(Values[I]); }, Values.size(), Relative,
          Absolute);
  }

  long Batch = 1;
  std::vector<double> Seconds;
  /// Where results are saved, or what they are compared with; null for neither.
  FILE *Saved = nullptr, *Expected = nullptr;

private:
  void check(const std::function<double(size_t)> &Element, size_t Count,
             double Relative, double Absolute) const;
};

/// Makes fresh inputs for two sizes, whose meaning is the workload's own.
using Workload = void (*)(Trial &, long N, long M);

const std::map<std::string, Workload> &workloads();

} // namespace bench

#endif // OFFLOAD_BENCHMARK_WORKLOAD_H
