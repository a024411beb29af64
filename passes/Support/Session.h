//===- Session.h - What every stage is given ------------------------------===//
//
// The state that all stages share while one module is compiled.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_SUPPORT_SESSION_H
#define OFFLOAD_PASSES_SUPPORT_SESSION_H

#include "Support/Cleanup.h"
#include "Support/Options.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Twine.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace offload {

/// The compilation of one module.
struct Session {
  Options Opts = Options::fromCommandLine();
  Cleanup Passes;
  unsigned Units =
      0; ///< How many loops have been tried; it makes names unique.
  /// In the linker: for a function without regions, its unoptimised copy.
  llvm::DenseMap<llvm::Function *, llvm::Function *> Sources;

  /// Writes a file under -offload-save-temps, if that is given. Its name is
  /// that of the source file, a dot and Suffix.
  void save(const llvm::Module &Host, const llvm::Twine &Suffix,
            llvm::function_ref<void(llvm::raw_ostream &)> Write) const;
};

} // namespace offload

#endif // OFFLOAD_PASSES_SUPPORT_SESSION_H
