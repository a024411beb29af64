// A file that uses nothing from offload.h compiles to identical code, even if it
// includes the header.
//
// DEFINE: %{flags} =
// DEFINE: %{compare} = %clangxx %{flags} -c %s -o %t.plain.o && \
// DEFINE:   %offload-cxx %{flags} -c %s -o %t.plugin.o && \
// DEFINE:   cmp %t.plain.o %t.plugin.o
// RUN: %{compare}
// REDEFINE: %{flags} = -O2
// RUN: %{compare}
// REDEFINE: %{flags} = -O3 -g -DWITH_HEADER
// RUN: %{compare}

#ifdef WITH_HEADER
#include <offload.h>
#endif
#include <algorithm>
#include <vector>

double median(std::vector<double> values, double scale) {
  for (double &value : values)
    value *= scale;
  std::sort(values.begin(), values.end());
  return values.at(values.size() / 2);
}
