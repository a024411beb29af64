// The file does not include offload.h, and has its own functions with names
// from there. The plugin leaves it alone.
//
// RUN: %offload-cc -O2 -c %s -o %t.o
// RUN: llvm-nm %t.o | not grep __offload
// RUN: %offload-cc %t.o -o %t && %t

static int calls;

__attribute__((noinline)) static int offload_map(int slot) { return slot * 3; }
void offload_unmap(const void *p) { calls += p != 0; }
static void enter_gpu(void) { ++calls; }

int main(int argc, char **argv) {
  enter_gpu();
  offload_unmap(argv);
  return offload_map(argc) + calls != 5;
}
