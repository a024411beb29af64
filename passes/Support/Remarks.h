//===- Remarks.h - Everything that the plugin tells the user --------------===//
//
// What the user is told about each loop, as LLVM's optimisation remarks and
// diagnostics. They point into the user's code, not into system headers.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_SUPPORT_REMARKS_H
#define OFFLOAD_PASSES_SUPPORT_REMARKS_H

#include "Support/Refusal.h"
#include <functional>
#include <vector>

namespace llvm {
class Function;
} // namespace llvm

namespace offload {

/// Remarks on code that may turn out to be only a fallback. Each function
/// emits one.
using HeldRemarks = std::vector<std::function<void()>>;

/// Words the diagnostics about one function.
class Remarks {
public:
  /// With Held, remarks go there instead. Warnings and errors do not.
  explicit Remarks(const llvm::Function &F, HeldRemarks *Held = nullptr)
      : F(F), Held(Held) {}

  bool areHeld() const { return Held; }
  /// Calls Show now, or when the held remarks are shown.
  void whenShown(std::function<void()> Show) const;

  /// -Rpass: the loop runs in parallel, or is part of a nest that does.
  void offloaded(const llvm::DebugLoc &Loop, llvm::StringRef Tag,
                 const llvm::Twine &Message) const;

  /// -Rpass-missed: the loop is serial. Lead says how far that goes.
  void refused(const llvm::DebugLoc &Loop, const Refusal &Why,
               const llvm::Twine &Lead = "loop stays serial: ") const;

  /// -Rpass: a time loop stays on the host and drives offloaded ones.
  void drives(const llvm::DebugLoc &Loop, const Refusal &Why) const;

  /// -Rpass-missed: anything else.
  void missed(const llvm::DebugLoc &Where, llvm::StringRef Tag,
              const llvm::Twine &Message) const;

  /// -Rpass-missed: the loop has no code for one target.
  void lacksTarget(const llvm::DebugLoc &Loop, llvm::StringRef Target,
                   const llvm::Twine &Why) const;

  /// -Rpass-analysis: a detail of the plan.
  void note(const llvm::DebugLoc &Where, llvm::StringRef Tag,
            const llvm::Twine &Message) const;

  void warning(const llvm::DebugLoc &Where, const llvm::Twine &Message) const;
  void error(const llvm::DebugLoc &Where, const llvm::Twine &Message) const;

private:
  template <class Remark>
  void emit(const llvm::DebugLoc &Where, llvm::StringRef Tag,
            const llvm::Twine &Message) const;

  template <class Remark>
  void pointAtCause(const llvm::DebugLoc &Loop, const Refusal &Why) const;

  const llvm::Function &F;
  HeldRemarks *Held;
};

/// The user's line that is at fault, if that is not the loop's own.
llvm::DebugLoc causeOf(const llvm::DebugLoc &Loop, const Refusal &Why);

} // namespace offload

#endif // OFFLOAD_PASSES_SUPPORT_REMARKS_H
