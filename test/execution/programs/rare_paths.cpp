// at() and throw do not stop a loop from being offloaded. When one fires, the
// serial loop leaves exactly the writes that came before it.
//
// RUN: %differential %s --serial rare-path --at-least launches=2

#include "check.h"
#include <offload.h>
#include <stdexcept>
#include <vector>

static void gather(std::vector<int> &out, const std::vector<int> &table,
                   const std::vector<int> &index) {
  offload::region region;
  for (size_t i = 0; i < out.size(); ++i) {
    if (index[i] < 0)
      throw std::invalid_argument("negative");
    out[i] += table.at(index[i]);
  }
}

int main() {
  int n = opaque(12000), *raw = random_ints(n, 500);
  std::vector<int> out(n), table(raw, raw + 500), index(raw, raw + n);
  for (int planted : {3, -1, 500, 4}) {
    index[7000] = planted;
    try {
      gather(out, table, index);
    } catch (const std::exception &error) {
      puts(error.what());
    }
    check_bytes("out", out.data(), n * sizeof(int));
  }
}
