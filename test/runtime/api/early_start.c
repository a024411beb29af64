// A program that used the GPU last time starts its driver before its first region.
//
// REQUIRES: gpusim
// RUN: %offload-cc -O2 %s -o %t
// RUN: rm -rf %t.cache
// DEFINE: %{run} = %on-gpusim OFFLOAD_CACHE_DIR=%t.cache %t
// RUN: %{run} use | FileCheck --check-prefix=COLD %s
// RUN: %{run} use | FileCheck --check-prefix=WARM %s
// RUN: %check-profile %t.profile.json --at-least kernels.launches=1
// RUN: %on-cpu OFFLOAD_CUDA_LIBRARY=%gpusim OFFLOAD_CACHE_DIR=%t.cache %t use | FileCheck --check-prefix=COLD %s
//
// A run that does not need it, or that a started driver could spoil, ends that.
// RUN: %{run} idle | FileCheck --check-prefix=WARM %s
// RUN: %{run} setenv | FileCheck --check-prefix=COLD %s
// RUN: %{run} fork | FileCheck --check-prefix=COLD %s
// RUN: %{run} use | FileCheck --check-prefix=COLD %s
// RUN: %{run} use | FileCheck --check-prefix=WARM %s
// COLD: the driver is not loaded
// WARM: the driver is starting

#include <dirent.h>
#include <dlfcn.h>
#include <offload.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int a[1000];

static int count_threads(void) {
  int count = 0;
  DIR *threads = opendir("/proc/self/task");
  for (struct dirent *entry; (entry = readdir(threads));)
    count += entry->d_name[0] != '.';
  closedir(threads);
  return count;
}

int main(int argc, char **argv) {
  int early = count_threads() > 1 ||
              dlopen(getenv("OFFLOAD_CUDA_LIBRARY"), RTLD_NOW | RTLD_NOLOAD);
  puts(early ? "the driver is starting" : "the driver is not loaded");
  fflush(stdout);
  if (!strcmp(argv[1], "idle"))
    return 0;
  if (!strcmp(argv[1], "setenv"))
    setenv("CUDA_VISIBLE_DEVICES", "0", 1);
  if (!strcmp(argv[1], "fork") && (fork() ? wait(0) < 0 : (_exit(0), 0)))
    return 1;
  enter_gpu();
  for (int i = 0; i < 1000; ++i)
    a[i] = i;
  exit_gpu();
  return a[999] != 999;
}
