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

bool offload::leadsWrites(Model &M, unsigned Index) {
  const Access &Read = M.Accesses[Index];
  Monomial Counter{M.Values->counter(M.U.root())};
  int64_t Step = Read.Offset.coefficient(Counter);
  return Read.Proven && !Read.Table && Step > 0 &&
         M.Symbols->isInvariant(Read.Offset - Polynomial(Counter, Step)) &&
         M.U.Loops.getLoopFor(Read.Inst->getParent()) == &M.U.root() &&
         none_of(M.Arrays[Read.Array].Accesses, [&](unsigned Other) {
           return M.Accesses[Other].Writes && Other < Index;
         });
}

Error offload::checkScan(Model &M) {
  if (!M.isScan())
    return Error::success();
  Scratch &U = M.U;
  SetVector<Value *> Needed;
  for (const Reduction &F : M.Reductions)
    if (F.IsScan)
      Needed.insert(F.Phis.begin(), F.Phis.end());
  for (Instruction *I : U.body())
    if (U.Carried.Cursors.contains(I))
      Needed.insert(I);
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
    if (!Load || !M.Arrays[Load->Array].Written ||
        U.Carried.Cursors.contains(I))
      continue;
    M.Accesses[M.AccessIndex[I]].IsCounted = true;
    const Array &Source = M.Arrays[Load->Array];
    Loop *Around = U.Loops.getLoopFor(I->getParent());
    if ((Source.Checked && !leadsWrites(M, M.AccessIndex[I])) ||
        Source.Temporary || any_of(Source.Accesses, [&](unsigned Other) {
          return M.Accesses[Other].Writes &&
                 (Other < M.AccessIndex[I] || Around != &U.root());
        }))
      return refuse(Reason::Dependence, I, Source.Name);
  }
  return Error::success();
}
