//===- Verdicts.h - What the user hears of a refused loop -----------------===//
//
// A stage refuses a loop for the first obstacle that it meets, which need not
// be the one that matters. That shows only once the loops inside have been
// tried:
//
//   Loop       Inside it   The user hears
//   time loop  units       It drives them. There is nothing to fix.
//   time loop  no unit     The reason of its largest inner loop.
//   any other  units       It is serial, and why: the units may well be tiny.
//   any other  no unit     It is serial, and why.
//
// No advice is given about the inside of a library.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_HOST_VERDICTS_H
#define OFFLOAD_PASSES_CODEGEN_HOST_VERDICTS_H

#include "CodeGen/Host/CallTargets.h"
#include "Region/TimeLoops.h"
#include "Support/Remarks.h"

namespace offload {

/// Why a nest is serial.
struct SerialCause {
  Refusal Why;
  llvm::DebugLoc Loop; ///< The one that Why is about.
  /// Of two nests, the deeper and then the larger is taken to matter.
  std::pair<unsigned, size_t> Weight;
};

/// A loop that was refused, as it was before its inner loops were tried.
class Verdict {
public:
  Verdict(llvm::Loop &L, Refusal Why, Stepping Steps);

  /// Says what became of it, given the fate of what is inside it.
  void conclude(Fate &Inside);

  /// The reason that the report gives if all of it runs serially.
  llvm::StringRef tag() const { return Why.tag(); }

  /// Its abi::RefusedLoop, or null if the report should not list it.
  llvm::Constant *describe(HostFunction &H) const;

  void tell(const Remarks &Tell) const;

  /// The user's call, if the loop is in a library.
  const llvm::DILocation *libraryCall() const;

private:
  std::string lead() const;

  llvm::DebugLoc Where;
  Refusal Own; ///< What a stage refused it for.
  Refusal Why; ///< What matters.
  std::pair<unsigned, size_t> Weight;
  llvm::SmallVector<std::string, 4> Carried; ///< Its header's variables.
  bool RunsInOrder = false; ///< It would, even without the reason.
  bool HasUnits = false;
  bool BlamesInnerLoop = false;
};

/// Warns that nothing between the markers was offloaded, and says why.
void explainIdleRegion(const llvm::Instruction &Enter, const Fate &Inside,
                       const Options &Opts, const Remarks &Tell);

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_HOST_VERDICTS_H
