// std::cout is pointed at a buffer of the program's own, which loops of the
// same region also write.
//
// RUN: %differential %s --parallel

#include "check.h"
#include <iostream>
#include <offload.h>
#include <string>

struct Page : std::streambuf {
  Page(char *begin, size_t size) { setp(begin, begin + size); }
};

int main() {
  int n = opaque(4000);
  std::string text(n, ' ');
  Page page(text.data(), n);
  std::streambuf *terminal = std::cout.rdbuf(&page);
  enter_gpu();
  for (int i = 0; i < n; ++i)
    text[i] = '.';
  std::cout << "step " << 12;
  exit_gpu();
  std::cout.rdbuf(terminal);
  std::cout << text.substr(0, 12) << '\n';
  return text.substr(0, 12) != "step 12.....";
}
