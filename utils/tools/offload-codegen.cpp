//===- offload-codegen.cpp - Runs the plugin's back ends ------------------===//
//
// The plugin starts this program, and talks to it on standard input; see
// passes/Target/Worker.h. All the code is the plugin's own, so the two cannot
// be of different versions.
//
//===----------------------------------------------------------------------===//

#include "llvm/Support/TargetSelect.h"
#include <cstdio>
#include <dlfcn.h>

int main(int Count, char **Arguments) {
  if (Count != 2 || Arguments[1][0] == '-') {
    std::fputs("offload-codegen is started by Offload's plugin, not by hand\n",
               stderr);
    return 2;
  }
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  void *Plugin = dlopen(Arguments[1], RTLD_LAZY);
  void *Serve = Plugin ? dlsym(Plugin, "offloadServeJobs") : nullptr;
  if (!Serve) {
    std::fprintf(stderr, "%s\n", dlerror());
    return 1;
  }
  reinterpret_cast<void (*)()>(Serve)();
  return 0;
}
