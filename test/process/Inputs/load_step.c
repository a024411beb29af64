#include <dlfcn.h>
#include <stdio.h>

enum { N = 20000 };
static unsigned a[N];

int main(void) {
  for (unsigned round = 0; round < 5; ++round) {
    void *library = dlopen("libstep.so", RTLD_NOW | RTLD_LOCAL);
    if (!library) {
      fprintf(stderr, "%s\n", dlerror());
      return 1;
    }
    unsigned (*step)(unsigned *, int, unsigned) = dlsym(library, "step");
    printf("%u\n", step(a, N, round));
    dlclose(library);
  }
}
