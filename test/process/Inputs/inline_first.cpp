#include "scale.h"
#include <cstdio>

int main() {
  std::vector<int> values(20000, 1);
  std::printf("%ld\n", scale(values, 3));
  std::printf("%ld\n", scaleElsewhere(values));
}
