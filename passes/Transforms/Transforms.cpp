//===- Transforms.cpp - The order of the rewrites -------------------------===//

#include "Transforms/Transforms.h"
#include "Region/PointerChoices.h"
#include "Scratch/Placeholders.h"
#include "Support/Refusal.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace offload;

/// Each hoisted load can make the next one's address invariant, as in
/// `this->grid->data[i]`.
static Error settle(Scratch &U) {
  constexpr unsigned MostRounds = 20;
  for (unsigned Round = 0; Round < MostRounds; ++Round) {
    if (Error E = U.simplify())
      return E;
    bool Changed = hoistInvariants(U);
    Changed |= splitPointerChoices(U.function());
    if (!Changed)
      return Error::success();
  }
  return U.simplify();
}

/// Moves the Result placeholders, and what they compute from the header's phis,
/// behind the loop.
static Error buildEpilogue(Scratch &U) {
  Function &F = U.function();
  BasicBlock *Header = U.root().getHeader();
  IRBuilder<> B(BasicBlock::Create(F.getContext(), "epilogue", &F));
  SmallVector<BasicBlock *> Exits;
  U.root().getUniqueExitBlocks(Exits);
  for (BasicBlock *Exit : Exits) {
    for (BasicBlock *From : to_vector(predecessors(Exit)))
      From->getTerminator()->replaceSuccessorWith(Exit, B.GetInsertBlock());
  }

  bool Understood = true;
  std::function<Value *(Value *)> Copy = [&](Value *V) -> Value * {
    auto *I = dyn_cast<Instruction>(V);
    if (U.isInvariant(V) || (isa<PHINode>(I) && I->getParent() == Header))
      return V;
    if (I->getParent() != Header ||
        (I->mayReadOrWriteMemory() && !isa<ResultCall>(I))) {
      Understood = false;
      return PoisonValue::get(V->getType());
    }
    Instruction *Clone = I->clone();
    for (Use &Operand : Clone->operands())
      Operand = Copy(Operand);
    return B.Insert(Clone);
  };
  for (ResultCall *Result : placeholders<ResultCall>(F)) {
    if (Result->getParent() == Header)
      Copy(Result);
    else
      Understood = false;
    Result->eraseFromParent();
  }
  B.CreateRet(B.getInt64(0));
  if (!Understood)
    return refuse(Reason::IrregularControlFlow);
  U.Evolution.reset();
  removeUnreachableBlocks(F);
  U.S.Passes.removeDeadCode(F);
  removeUnreachableBlocks(F);
  U.S.Passes.normalizeLoops(F);
  U.refresh();
  return Error::success();
}

Error offload::prepareScratch(Scratch &U) {
  Function &F = U.function();
  // Before any simplification, which would take the paths to be impossible.
  if (Error E = removeRarePaths(U))
    return E;
  if (U.S.Opts.StrictFp)
    if (Error E = fuseLikeHost(U))
      return E;
  lowerSafetyChecks(U);
  lowerMath(U);
  if (any_of(instructions(F),
             [](Instruction &I) { return I.getType()->isVectorTy(); }))
    U.S.Passes.scalarize(F);
  if (Error E = settle(U))
    return E;

  // Temporaries need invariant sizes. Block moves and unrolling expose hoisted
  // accesses, and a promoted hoisted access can be the counter or the key of
  // the later rewrites.
  for (auto *Rewrite :
       {findTemporaries, expandBlockMoves, unrollShortLoops, unrollShortLoops,
        promoteScalars, assumeEqualRows, simplifyTripCounts, carryLoadedValues,
        ignoreShortCircuits, nameStoredExtremes})
    if (Rewrite(U))
      if (Error E = settle(U))
        return E;

  if (Error E = removeEarlyExits(U))
    return E;
  if (Error E = checkLegality(U))
    return E;
  if (Error E = lowerPointers(U))
    return E;
  return buildEpilogue(U);
}
