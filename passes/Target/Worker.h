//===- Worker.h - A process that runs the back ends -----------------------===//
//
// LLVM's back ends end the process on what they cannot legalise, which must
// cost the user one image and not the build. So they run in offload-codegen, a
// small program beside the plugin that loads it and calls serveJobs. It is
// spawned, not forked, since the plugin may run inside a linker with many
// threads. A worker serves one job after another, and is replaced only when it
// has died.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_TARGET_WORKER_H
#define OFFLOAD_PASSES_TARGET_WORKER_H

#include "Target/Targets.h"
#include <sys/types.h>

namespace offload {

/// One end of a connection to offload-codegen.
class Worker {
public:
  /// An idle worker of this thread, or else a new one.
  static llvm::Expected<std::unique_ptr<Worker>> acquire();
  /// Keeps the worker for a later job, if it is still alive.
  static void release(std::unique_ptr<Worker> Done);

  Worker(const Worker &) = delete;
  Worker &operator=(const Worker &) = delete;
  ~Worker();

  /// Returns without waiting for the result. \p Wanted has no bytes yet.
  void start(const DeviceImage &Wanted, llvm::StringRef Bitcode,
             const Options &Opts) const;

  /// The image. If the worker died, the error has what it printed.
  llvm::Expected<std::string> finish();

private:
  Worker() = default;
  llvm::Error spawn();

  pid_t Process = 0;
  int Socket = -1;
  int Log = -1; ///< The process's standard error.
  bool IsAlive = false;
};

/// The main loop of offload-codegen. Returns when the plugin hangs up.
void serveJobs();

} // namespace offload

#endif // OFFLOAD_PASSES_TARGET_WORKER_H
