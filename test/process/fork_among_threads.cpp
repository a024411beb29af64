// Children are forked while another thread is in the runtime. None may find a
// lock held, or wait for a thread that it did not inherit.
//
// RUN: %differential %s --launched --levels 2 --flags=-pthread

#include "check.h"
#include <atomic>
#include <offload.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

constexpr int N = 5000;

static unsigned fill(unsigned *a, unsigned salt) {
  unsigned sum = 0;
  enter_gpu();
  for (int i = 0; i < N; ++i)
    sum += a[i] = salt * i;
  exit_gpu();
  return sum;
}

int main() {
  static unsigned mine[N], theirs[N];
  unsigned expected = fill(mine, 3);
  std::atomic<bool> done = false;
  std::thread busy([&] {
    while (!done)
      fill(theirs, 5);
  });
  for (int child = 0; child < 20; ++child) {
    if (fork() == 0) {
      alarm(60);
      _exit(fill(mine, 3) != expected);
    }
    int status;
    wait(&status);
    printf("%d\n", status);
  }
  done = true;
  busy.join();
}
