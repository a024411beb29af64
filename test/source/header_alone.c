// Without the plugin, the header is quiet C99 and C++11 and needs no library.
//
// DEFINE: %{check} = -Wall -Wextra -Wpedantic -Werror -I%build/include %s -o %t && %t | FileCheck %s
// RUN: gcc -std=c99 %{check}
// RUN: gcc -std=c99 -O2 -flto %{check}
// RUN: g++ -xc++ -std=c++11 -O2 %{check}
// RUN: clang -std=c99 -O2 %{check}
// RUN: clang++ -xc++ -std=c++11 %{check}
// RUN: clang++ -xc++ -std=c++20 -O2 %{check}
// CHECK: 198

#include <offload.h>
#include <stdio.h>

static void on_error(const offload_error *error, void *user) {
  fprintf((FILE *)user, "%s:%d: %d %s\n", error->file, error->line, error->code,
          error->message);
}

int main(void) {
  int a[100] = {0};
  offload_set_error_handler(on_error, stdout);
  offload_map(a, sizeof a, OFFLOAD_TOFROM);
  offload_update_device(a, sizeof a);
  {
#ifdef __cplusplus
    offload::region region;
#else
    enter_gpu();
#endif
    OFFLOAD_INDEPENDENT
    for (int i = 0; i < 100; ++i)
      a[i] = 2 * i;
#ifndef __cplusplus
    exit_gpu();
#endif
  }
  offload_update_host(a, sizeof a);
  offload_unmap(a);
  printf("%d\n", a[99]);
  return 0;
}
