//===- CallTargets.h - Send a region's calls to versions of their callees -===//
//
// Versions (see Region/Versions.h) are built when a call first needs them. A
// call through a pointer is compared with its likely callees, and the start of
// an OpenMP team becomes a call of its sequential form.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_HOST_CALLTARGETS_H
#define OFFLOAD_PASSES_CODEGEN_HOST_CALLTARGETS_H

#include "CodeGen/Host/HostFunction.h"
#include "Region/Callees.h"
#include "Support/Remarks.h"

namespace offload {

struct SerialCause;

/// What became of some code, and of the loops and calls in it.
struct Fate {
  bool HasUnit = false;
  bool HasSerial = false;
  bool HasLongUnit = false; ///< Not all of its units are UnitSite::IsShort.
  /// A loop that OpenMP would have shared among threads is not a unit.
  bool LosesThreads = false;
  bool KeepsTeam = false; ///< A parallel region stays with OpenMP's threads.
  /// Of the serial nest that matters most.
  std::shared_ptr<const SerialCause> Cause = nullptr;
  /// A call of a function that may be the user's, and whose body is not there.
  std::optional<Refusal> Unseen = std::nullopt;

  Fate &operator|=(const Fate &Other);
};

class CallTargets {
public:
  /// Turns a version's loops into units. Remarks go to Held, if that is given.
  using Offloader = std::function<Fate(llvm::Function &, HeldRemarks *Held)>;

  CallTargets(Callees &Called, Session &S, Offloader Offload)
      : Called(Called), S(S), Offload(std::move(Offload)) {}

  /// Builds the versions that the call may reach. Their remarks are shown with
  /// those of Tell, which is null for a call in a fallback version.
  Fate prepare(llvm::CallBase &Call, const Remarks *Tell);

  /// Makes the call go to those. Returns false if there are none. A call that
  /// may still reach other code stays, on a path of its own.
  bool redirect(HostFunction &H, llvm::CallBase &Call);

private:
  struct Version {
    llvm::Function *Original = nullptr;
    llvm::Function *Code = nullptr; ///< Null if it can have none.
    Fate Inside;
    bool DependsOnTeamSize = false;
    mutable HeldRemarks Held; ///< While only fallback versions call it.
  };

  llvm::SmallVector<const Version *, 1> versionsFor(llvm::CallBase &Call,
                                                    bool IsSilent);
  const Version &versionOf(llvm::Function &F, bool IsSilent);
  const Version &teamOf(llvm::CallBase &Fork, bool IsSilent);
  void build(Version &New, llvm::Function &Body, bool IsSilent);

  Callees &Called;
  Session &S;
  Offloader Offload;
  std::map<llvm::Function *, Version> Versions, Teams;
};

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_HOST_CALLTARGETS_H
