#include <offload.h>
#include <vector>

inline long scale(std::vector<int> &values, int factor) {
  long sum = 0;
  enter_gpu();
  for (unsigned long i = 0; i < values.size(); ++i)
    sum += values[i] = values[i] * factor + int(i % 7);
  exit_gpu();
  return sum;
}

long scaleElsewhere(std::vector<int> &values);
