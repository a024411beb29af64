//===- Scans.cpp - Whether a scan can be counted in advance ---------------===//
//
// A scan runs in two passes. The first only adds up each thread's steps, and
// stores nothing, so those steps must not depend on what the nest stores:
//
//   for (i = 0; i < n; ++i) { t[i] = f(i); if (t[i] > 0) out[count++] = i; }
//
//===----------------------------------------------------------------------===//

#include "Model/Model.h"
#include "Support/Refusal.h"

using namespace llvm;
using namespace offload;

Error offload::checkScan(Model &M) {
  if (!M.isScan())
    return Error::success();
  Scratch &U = M.U;
  SetVector<Value *> Needed;
  for (const Reduction &F : M.Reductions)
    if (F.IsScan)
      Needed.insert(F.Phis.begin(), F.Phis.end());
  for (BasicBlock *Block : U.root().blocks())
    if (!M.FromScan.contains(Block->getTerminator()))
      Needed.insert(Block->getTerminator());
  for (size_t Index = 0; Index < Needed.size(); ++Index) {
    auto *I = dyn_cast<Instruction>(Needed[Index]);
    if (!I || U.isInvariant(I))
      continue;
    Needed.insert(I->op_begin(), I->op_end());
    if (isa<LoadInst>(I) && isa<AllocaInst>(accessBase(*I)))
      for (User *Address : accessBase(*I)->users())
        Needed.insert(Address->user_begin(), Address->user_end());
    const Access *Load = M.accessOf(I);
    if (!Load || !M.Arrays[Load->Array].Written)
      continue;
    const Array &Source = M.Arrays[Load->Array];
    Loop *Around = U.Loops.getLoopFor(I->getParent());
    if (Source.Checked || Source.Temporary ||
        any_of(Source.Accesses, [&](unsigned Other) {
          return M.Accesses[Other].Writes &&
                 (Other < M.AccessIndex[I] || Around != &U.root());
        }))
      return refuse(Reason::Dependence, I, Source.Name);
  }
  return Error::success();
}
