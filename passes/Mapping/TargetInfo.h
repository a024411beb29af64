//===- TargetInfo.h - What the mapping knows of the hardware --------------===//

#ifndef OFFLOAD_PASSES_MAPPING_TARGETINFO_H
#define OFFLOAD_PASSES_MAPPING_TARGETINFO_H

#include "abi/Cost.h"

namespace llvm {
class Function;
} // namespace llvm

namespace offload {

/// Each unit is mapped once for each of these.
enum class Flavor {
  Device, ///< PTX and SPIR-V, which share their kernels.
  Host,   ///< Host threads.
};

struct TargetInfo {
  /// Limits that every device meets, and the costs of a large GPU.
  static TargetInfo device();
  /// The processor that a function is compiled for.
  static TargetInfo host(const llvm::Function &F);

  Flavor Kind = Flavor::Device;
  unsigned SubgroupSize = 1;
  unsigned SharedBytes = 0;   ///< For one work-group.
  unsigned RegisterBytes = 0; ///< What a thread can spare for running values.
  unsigned VectorBytes = 0;   ///< The widest access.
  /// A typical machine, for finding out which variants can ever win.
  abi::Machine Typical = {};
};

} // namespace offload

#endif // OFFLOAD_PASSES_MAPPING_TARGETINFO_H
