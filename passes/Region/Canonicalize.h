//===- Canonicalize.h - Bring regions into the form that is analysed ------===//

#ifndef OFFLOAD_PASSES_REGION_CANONICALIZE_H
#define OFFLOAD_PASSES_REGION_CANONICALIZE_H

#include "Support/Session.h"
#include "llvm/ADT/DenseMap.h"

namespace llvm {
class CallBase;
} // namespace llvm

namespace offload {

/// Simplifies functions with markers in place, and inlines what their regions
/// call. Callees themselves are left as they are.
class Canonicalizer {
public:
  explicit Canonicalizer(Session &S) : S(S) {}
  ~Canonicalizer();

  /// Reports misplaced markers as an error, and then returns false.
  bool run(llvm::Function &F);

private:
  void simplify(llvm::Function &F);
  llvm::Function *flattened(llvm::Function &Callee);
  bool inlineCall(llvm::CallBase &Call);

  Session &S;
  /// Simplified copies with their own callees inlined; null while in progress,
  /// and for what cannot be inlined.
  llvm::DenseMap<llvm::Function *, llvm::Function *> Flattened;
};

} // namespace offload

#endif // OFFLOAD_PASSES_REGION_CANONICALIZE_H
