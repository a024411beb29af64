//===- ImageJobs.h - Compile kernels for every device target --------------===//
//
// One job for each image of a unit, each in a Worker of its own.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_TARGET_IMAGEJOBS_H
#define OFFLOAD_PASSES_TARGET_IMAGEJOBS_H

#include "Target/Worker.h"

namespace offload {

/// Starts a Worker on each image that the options ask for. They run beside
/// whatever the caller does before it calls finish.
class ImageJobs {
public:
  ImageJobs(const llvm::Module &Kernels, const Options &Opts);

  /// Call once. Returns the images that were built, in the registry's order,
  /// and calls OnFailure for each of the others.
  llvm::SmallVector<DeviceImage, 0>
  finish(llvm::function_ref<void(const DeviceImage &, llvm::Error)> OnFailure);

private:
  struct Job {
    DeviceImage Image;
    llvm::Expected<std::unique_ptr<Worker>> Runner;
  };
  std::vector<Job> Jobs;
};

} // namespace offload

#endif // OFFLOAD_PASSES_TARGET_IMAGEJOBS_H
