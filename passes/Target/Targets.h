//===- Targets.h - The registry of targets --------------------------------===//
//
// A device target turns a module of target-neutral kernels into an image that
// the runtime hands to a driver. A new one is a file in this folder with its
// Emit function, and a line in Targets.cpp.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_TARGET_TARGETS_H
#define OFFLOAD_PASSES_TARGET_TARGETS_H

#include "Support/Options.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace offload {

/// The name of the target for host threads. Its kernels join the user's module,
/// so it has no image.
constexpr llvm::StringLiteral HostTarget = "cpu";

struct DeviceTarget {
  /// As in -offload-targets, abi::Image and the runtime's DeviceInfo.
  llvm::StringLiteral Name;
  llvm::StringLiteral Title;     ///< For remarks.
  llvm::StringLiteral Extension; ///< For -offload-save-temps.
  /// Whether it needs a second image without the tiled entries; see
  /// abi::ImageUntiled.
  bool SeparatesTiles;
  /// Whether its back end keeps state from one module to the next, so that each
  /// needs a process of its own.
  bool KeepsState;
  /// Consumes the module. LLVM's back ends end the process on what they cannot
  /// handle, so this only runs in a Worker.
  llvm::Expected<std::string> (*Emit)(llvm::Module &, const Options &);
};

llvm::ArrayRef<DeviceTarget> deviceTargets();

/// Null if no device target has that name.
const DeviceTarget *findDeviceTarget(llvm::StringRef Name);

/// Fails if -offload-targets names a target that does not exist.
llvm::Error checkTargets(const Options &Opts);

/// A unit's kernels, compiled for one target.
struct DeviceImage {
  const DeviceTarget *Target;
  bool IsUntiled;
  std::string Bytes;

  std::string title() const;
  std::string extension() const;
};

/// Finishes an entry of the Host flavour, in place.
void lowerForHost(llvm::Function &Entry, const Options &Opts, bool HasChecks);

} // namespace offload

#endif // OFFLOAD_PASSES_TARGET_TARGETS_H
