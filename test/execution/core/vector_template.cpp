// std::vector in a template, instantiated twice, with destructors in scope.
//
// RUN: %differential %s --parallel

#include <offload.h>
#include <vector>

#include "check.h"

template <class T> std::vector<T> differences(const std::vector<T> &in) {
  std::vector<T> out(in.size() - 1);
  enter_gpu();
  for (std::size_t i = 0; i + 1 < in.size(); ++i)
    out[i] = in[i + 1] - in[i];
  exit_gpu();
  return out;
}

int main() {
  int n = opaque(60000);
  double *x = random_f64(n);
  int *k = random_ints(n, 1000);
  check_f64("doubles", differences(std::vector<double>(x, x + n)).data(),
            n - 1);
  check_bytes("ints", differences(std::vector<int>(k, k + n)).data(),
              (n - 1) * sizeof(int));
}
