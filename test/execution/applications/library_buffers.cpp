// A library call sees the bytes that a kernel wrote, a kernel sees those that
// the call wrote, and the large array moves only once.
//
// RUN: %differential %s --parallel --at-most bytes_to_device=480000

#include "check.h"
#include <cstring>
#include <iomanip>
#include <iostream>
#include <offload.h>
#include <string>

int main() {
  int n = opaque(100000), m = opaque(512), *big = random_ints(n, 100);
  int *saved = random_ints(m, 100), *parsed = random_ints(m, 100);
  char *text = static_cast<char *>(calloc(m + 1, 1));
  std::string label;
  FILE *file = tmpfile();
  enter_gpu();
  for (int step = 0; step < 5; ++step) {
    for (int i = 0; i < n; ++i)
      big[i] += saved[i % m] + parsed[i % m];
    for (int i = 0; i < m; ++i)
      text[i] = char('1' + big[i] % 9), saved[i] = big[2 * i] % 50;
    rewind(file);
    fwrite(saved, sizeof *saved, m, file);
    rewind(file);
    if (fread(parsed, sizeof *parsed, m, file) != size_t(m))
      abort();
    sscanf(text, "%3d", &parsed[9]);
    snprintf(text + 10, 20, "%d", parsed[9]);
    label.append(text + 8);
    for (int i = 0; i < m; ++i)
      saved[i] += text[i];
    std::cout << std::setw(8) << std::fixed << saved[11] << ' ' << strlen(text)
              << std::endl;
  }
  exit_gpu();
  check_bytes("big", big, n * sizeof *big);
  puts(label.c_str());
}
