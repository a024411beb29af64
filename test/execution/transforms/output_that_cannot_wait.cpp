// Output stays in its place if the stream runs code of the program's, and is
// not repeated if an iteration throws.
//
// RUN: %differential %s --launched --serial replaced-function \
// RUN:   --serial rare-path

#include "check.h"
#include <iostream>
#include <offload.h>
#include <stdexcept>

static unsigned *salt;

struct Salting : std::streambuf {
  int overflow(int letter) override { return *salt += letter, letter; }
};

static void print(int n, int bad) {
  enter_gpu();
  for (int i = 0; i < n; ++i) {
    unsigned v = *salt + i;
    for (int round = 0; round < 99; ++round)
      v = (v ^ v >> 7) * 2891336453u;
    if (i == bad)
      throw std::range_error("bad");
    std::cout << v % 1000 << '\n';
  }
  exit_gpu();
}

int main() {
  salt = new unsigned(1);
  print(opaque(300), opaque(-1));
  Salting buffer;
  std::streambuf *usual = std::cout.rdbuf(&buffer);
  print(opaque(300), opaque(-1));
  std::cout.rdbuf(usual);
  try {
    print(opaque(300), opaque(200));
  } catch (const std::range_error &) {
    std::cout << *salt << '\n';
  }
}
