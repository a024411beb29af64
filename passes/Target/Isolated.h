//===- Isolated.h - Work that may crash, in a process of its own ----------===//

#ifndef OFFLOAD_PASSES_TARGET_ISOLATED_H
#define OFFLOAD_PASSES_TARGET_ISOLATED_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace offload {

/// Starts at construction, on a copy of this process's memory. So the work may
/// consume its input, and runs beside whatever the caller does next.
class Isolated {
public:
  explicit Isolated(llvm::function_ref<llvm::Expected<std::string>()> Work);
  Isolated(const Isolated &) = delete;
  Isolated &operator=(const Isolated &) = delete;

  /// Call once. The error has what the work printed, if it died.
  llvm::Expected<std::string> finish();

private:
  int Child = -1;
  int Result = -1; ///< A pipe.
  std::error_code StartFailure;
};

} // namespace offload

#endif // OFFLOAD_PASSES_TARGET_ISOLATED_H
