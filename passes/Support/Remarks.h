//===- Remarks.h - Everything that the plugin tells the user --------------===//
//
// What the user is told about each loop, as LLVM's optimisation remarks and
// diagnostics. They point into the user's code, not into system headers.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_SUPPORT_REMARKS_H
#define OFFLOAD_PASSES_SUPPORT_REMARKS_H

#include "Support/Refusal.h"

namespace llvm {
class Function;
} // namespace llvm

namespace offload {

/// Words the diagnostics about one function.
class Remarks {
public:
  explicit Remarks(const llvm::Function &F) : F(F) {}

  /// -Rpass: the loop runs in parallel, or is part of a nest that does.
  void offloaded(const llvm::DebugLoc &Loop, llvm::StringRef Tag,
                 const llvm::Twine &Message) const;

  /// -Rpass-missed: the loop runs on one thread.
  void refused(const llvm::DebugLoc &Loop, const Refusal &Why) const;

  /// -Rpass-analysis: the loop stays on the host and drives offloaded ones.
  void drives(const llvm::DebugLoc &Loop, const Refusal &Why) const;

  /// -Rpass-missed: the loop has no code for one target.
  void lacksTarget(const llvm::DebugLoc &Loop, llvm::StringRef Target,
                   const llvm::Twine &Why) const;

  /// -Rpass-missed: everything leaves the devices before this call.
  void flushes(const llvm::DebugLoc &Call, const llvm::Twine &Message) const;

  /// -Rpass-analysis: a detail of the plan.
  void note(const llvm::DebugLoc &Where, llvm::StringRef Tag,
            const llvm::Twine &Message) const;

  void warning(const llvm::DebugLoc &Where, const llvm::Twine &Message) const;
  void error(const llvm::DebugLoc &Where, const llvm::Twine &Message) const;

private:
  template <class Remark>
  void emit(const llvm::DebugLoc &Where, llvm::StringRef Tag,
            const llvm::Twine &Message) const;

  const llvm::Function &F;
};

} // namespace offload

#endif // OFFLOAD_PASSES_SUPPORT_REMARKS_H
