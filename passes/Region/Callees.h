//===- Callees.h - The functions that regions call ------------------------===//
//
// Inlining every callee would give each call site its own kernels, and make one
// huge function of a whole program. So only small callees are inlined. A call
// of one that holds more loops is *kept*:
//
//   for (step = 0; step < steps; ++step) {   // runs on the host, and calls
//     sweep(u, v);                           // one version of sweep,
//     sweep(v, u);                           // which has the kernels
//   }
//   for (row = 0; row < rows; ++row)         // parallel, so its kernel gets a
//     transform(a + row * n, n);             // copy of transform
//
// A kept call is inlined only into the scratch copy of a loop around it. If
// that loop is not parallel, the call goes to the callee's version (see
// Versions.h). The user's functions themselves are left as they are.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_REGION_CALLEES_H
#define OFFLOAD_PASSES_REGION_CALLEES_H

#include "Support/Session.h"
#include "llvm/ADT/DenseMap.h"
#include <map>

namespace llvm {
class CallBase;
} // namespace llvm

namespace offload {

/// For a function, the copy that has its code as the front end wrote it.
using SourceMap = llvm::DenseMap<llvm::Function *, llvm::Function *>;

/// A simplified copy of a function, without markers, and with its own small
/// callees inlined.
struct CalleeBody {
  llvm::Function *Code = nullptr;
  /// Loop nests and instructions, with those of the kept calls.
  size_t Nests = 0, Size = 0;
  bool IsInlinable = false;
  bool HasRegions = false; ///< It had markers, or a function that it calls has.
};

class Callees {
public:
  /// Holders are the functions with regions. They may be rewritten afterwards.
  Callees(Session &S, llvm::ArrayRef<llvm::Function *> Holders,
          SourceMap Sources);
  Callees(const Callees &) = delete;
  Callees &operator=(const Callees &) = delete;
  ~Callees();

  /// Null if the body is unknown, or cannot be copied.
  const CalleeBody *bodyOf(llvm::Function &F);

  /// Inlines or keeps each of these calls in one function. Returns whether any
  /// was inlined. Nothing is inlined once the function has MostInstructions.
  bool inlineSmall(llvm::ArrayRef<llvm::CallBase *> Calls,
                   size_t MostInstructions);

  /// The callee's body if the call was kept, and otherwise null.
  const CalleeBody *keptCallee(const llvm::CallBase &Call);

  /// Inlines all kept calls of F, and those that this brings in.
  void inlineKept(llvm::Function &F);

private:
  void countCallSites(llvm::ArrayRef<llvm::Function *> Holders);
  llvm::Function &sourceOf(llvm::Function &F) const;
  const CalleeBody *inlinableCallee(llvm::CallBase &Call);
  bool shouldKeep(llvm::CallBase &Call, const CalleeBody &Body,
                  size_t CallersNests) const;

  Session &S;
  SourceMap Sources;
  llvm::SmallVector<llvm::Function *> Snapshots; ///< Of the holders.
  /// How often the regions' code calls each function.
  llvm::DenseMap<llvm::Function *, unsigned> CallSites;
  /// Code is null while a body is being made, and if it cannot be.
  std::map<llvm::Function *, CalleeBody> Bodies;
};

/// A private copy that no pass is told to skip. Remarks give it F's name.
llvm::Function *privateCopy(llvm::Function &F);

/// Whether the function is part of the C++ standard library.
bool isStandardLibrary(const llvm::Function &F);

} // namespace offload

#endif // OFFLOAD_PASSES_REGION_CALLEES_H
