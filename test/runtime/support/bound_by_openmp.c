// OMP_PROC_BIND binds the first thread to one core. The runtime's threads still
// get all of the process's.
//
// RUN: %offload-cc -O2 -fopenmp -D_GNU_SOURCE %s -o %t
// RUN: %on-cpu %t > %t.free
// RUN: %on-cpu OMP_PROC_BIND=true OMP_PLACES=threads %t > %t.bound
// RUN: %check-report %t.json --parallel
// RUN: diff %t.free %t.bound

#include <dirent.h>
#include <offload.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int a[1000000];

int main(void) {
#pragma omp parallel num_threads(1)
  a[0] = 1;
  enter_gpu();
  for (int i = 0; i < 1000000; ++i)
    a[i] = i;
  exit_gpu();

  DIR *threads = opendir("/proc/self/task");
  for (struct dirent *entry; (entry = readdir(threads));) {
    cpu_set_t mask;
    int id = atoi(entry->d_name);
    if (id && id != getpid() && !sched_getaffinity(id, sizeof mask, &mask))
      printf("a worker with %d CPUs\n", CPU_COUNT(&mask));
  }
  return a[999999] != 999999;
}
