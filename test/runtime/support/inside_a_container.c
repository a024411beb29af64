// Older container profiles forbid process_vm_readv. A value that could not be read is not zero.
//
// RUN: %differential %s --parallel

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <offload.h>

#include "check.h"

static void forbid_reading_by_system_call(void) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
            &(struct sock_fprog){4, rules}))
    abort();
}

typedef struct {
  double dt, table[100000];
} model;

__attribute__((noinline)) void step(const model *m, int n, double *x) {
  enter_gpu();
  for (int i = 0; i < n; ++i)
    x[i] += m->dt * i;
  exit_gpu();
}

int main(void) {
  forbid_reading_by_system_call();
  int n = opaque(100000);
  model *m = calloc(1, sizeof *m);
  double *x = random_f64(n);
  m->dt = 0.5;
  step(m, n, x);
  check_f64("x", x, n);
}
