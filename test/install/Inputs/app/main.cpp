#include <cstdio>
#include <offload.h>

extern "C" void squares(long *out, int n);

static long values[10000];

int main() {
  squares(values, 10000);
  long sum = 0;
  {
    offload::region region;
    for (long value : values)
      sum += value;
  }
  std::printf("sum %ld\n", sum);
}
