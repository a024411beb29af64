// Each call has a known name, and yet reaches the program's own code or arrays.
//
// RUN: %differential %s --parallel

#include "check.h"
#include <iostream>
#include <locale>
#include <new>
#include <offload.h>

enum { N = 4096 };
static int table[N];
static char text[N];

static void through_a_cookie() {
  static int seen;
  cookie_io_functions_t functions = {};
  functions.write = [](void *, const char *, size_t size) {
    seen = table[7];
    return ssize_t(size);
  };
  FILE *usual = stdout;
  stdout = fopencookie(nullptr, "w", functions);
  setvbuf(stdout, nullptr, _IONBF, 0);
  enter_gpu();
  for (int i = 0; i < N; ++i)
    table[i] = 3 * i;
  printf("%d\n", 1);
  exit_gpu();
  fclose(stdout);
  stdout = usual;
  printf("cookie saw %d\n", seen);
}

static void into_a_lent_buffer() {
  FILE *usual = stderr;
  stderr = fopen("/dev/null", "w");
  setvbuf(stderr, text, _IOFBF, N);
  enter_gpu();
  for (int i = 0; i < N; ++i)
    text[i] = '.';
  fputs("a", stderr);
  fputs("b", stderr);
  exit_gpu();
  printf("buffer %.4s\n", text);
  fclose(stderr);
  stderr = usual;
}

static void through_a_facet() {
  struct Point : std::numpunct<char> {
    char do_decimal_point() const override { return char(table[5]); }
  };
  std::cout.imbue(std::locale(std::locale::classic(), new Point));
  enter_gpu();
  for (int i = 0; i < N; ++i)
    table[i] = ',' + i - 5;
  std::cout << 1.5 << std::endl;
  exit_gpu();
  std::cout.imbue(std::locale::classic());
}

static void through_a_new_handler() {
  static int seen;
  std::set_new_handler([] {
    seen = table[9];
    std::set_new_handler(nullptr);
  });
  static char *volatile block;
  size_t too_much = size_t(opaque(1)) << 60;
  try {
    offload::region region;
    for (int i = 0; i < N; ++i)
      table[i] = 11 * i;
    block = new char[too_much];
  } catch (const std::bad_alloc &) {
    printf("handler saw %d\n", seen);
  }
}

int main() {
  through_a_cookie();
  into_a_lent_buffer();
  through_a_facet();
  through_a_new_handler();
}
