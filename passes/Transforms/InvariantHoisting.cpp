//===- InvariantHoisting.cpp - Move what is invariant out of the nest -----===//
//
// Arithmetic and loads whose operands are invariant move to the prologue, where
// they become parameters of the model. Unlike LLVM's LICM, this needs no proof
// that the nest leaves the memory alone, or that the serial loop reads it: see
// Scratch/Hoisting.h.
//
//===----------------------------------------------------------------------===//

#include "Scratch/Hoisting.h"
#include "Scratch/Speculation.h"
#include "Transforms/Transforms.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;
using namespace offload;

static bool hasInvariantOperands(Instruction &I, const Scratch &U) {
  return fitsInWord(I.getType()) &&
         all_of(I.operands(), [&](Value *V) { return U.isInvariant(V); });
}

static bool hoistArithmetic(Scratch &U) {
  bool Changed = false;
  for (Instruction *I : U.body()) {
    if (isa<PHINode, AllocaInst, LoadInst>(I) || !hasInvariantOperands(*I, U))
      continue;
    bool IsSafe = isSafeToSpeculativelyExecute(I);
    // What is computed from a private address stays with its accesses.
    if ((!IsSafe && !I->isIntDivRem()) || any_of(I->operands(), [&](Value *V) {
          return V->getType()->isPointerTy() && isPrivate(baseOf(V, U));
        }))
      continue;
    I->moveBefore(U.prologue(), U.prologue().getTerminator()->getIterator());
    I->dropUBImplyingAttrsAndMetadata();
    if (!IsSafe)
      makeDivisionSafe(*I);
    Changed = true;
  }
  return Changed;
}

/// Whether the value compares a pointer with functions or vtables.
static bool selectsCallee(Value *Condition) {
  auto *I = dyn_cast<Instruction>(Condition);
  if (I && I->getOpcode() == Instruction::Or)
    return all_of(I->operands(), selectsCallee);
  if (!I || !isa<ICmpInst>(I) || !I->getOperand(1)->getType()->isPointerTy())
    return false;
  const Value *Key = getUnderlyingObject(I->getOperand(1));
  return isa<Function>(Key) || Key->getName().starts_with("_ZTV");
}

/// What one class keeps as a pointer, another may keep as a number. So the host
/// follows it only if the object is of that class, and else reads the frame.
static Value *guardedAddress(LoadInst &Load, Scratch &U) {
  Value *Address = Load.getPointerOperand();
  if (!isa<LoadInst>(getUnderlyingObject(Address)))
    return Address;
  IRBuilder<> B(U.prologue().getTerminator());
  Value *Harmless = U.function().getArg(Scratch::FrameArgument);
  for (BasicBlock *Block = Load.getParent(); Block != U.root().getHeader();
       Block = U.Dominators[Block]->getIDom()->getBlock()) {
    BasicBlock *Before = Block->getSinglePredecessor();
    auto *Branch =
        Before ? dyn_cast<BranchInst>(Before->getTerminator()) : nullptr;
    if (!Branch || Branch->isUnconditional() ||
        !U.isInvariant(Branch->getCondition()) ||
        !selectsCallee(Branch->getCondition()))
      continue;
    bool Taken = Branch->getSuccessor(0) == Block;
    Address = B.CreateSelect(Branch->getCondition(), Taken ? Address : Harmless,
                             Taken ? Harmless : Address);
  }
  return Address;
}

static bool hoistLoads(Scratch &U) {
  VisibleWrites Written(U);
  SmallVector<Instruction *> Body = U.body();
  // With `a[k][j]` and `a[i][j]`, row k stays a row of the same table.
  SmallPtrSet<Value *, 4> Tables;
  for (Instruction *I : Body)
    if (auto *Load = dyn_cast<LoadInst>(I);
        Load && Load->getType()->isPointerTy() &&
        !U.Evolution->isLoopInvariant(
            U.Evolution->getSCEV(Load->getPointerOperand()), &U.root()))
      if (Value *Base = baseOf(Load->getPointerOperand(), U);
          U.isInvariant(Base))
        Tables.insert(Base);

  // A load whose address comes from one of these waits for the next round. In
  // `v[k] += x[i]`, the store to v[k] has a fixed place only once v's pointer
  // has been hoisted.
  erase_if(Body, [&](Instruction *I) {
    return !isa<LoadInst>(I) || !hasInvariantOperands(*I, U) ||
           (U.SavesArguments && I->getType()->isFloatingPointTy());
  });
  bool Changed = false;
  for (Instruction *I : Body) {
    auto *Load = cast<LoadInst>(I);
    Value *Address = Load->getPointerOperand(), *Base = baseOf(Address, U);
    Place P(*Load, U.layout());
    if (!Load->isSimple() || isPrivate(Base) || Written.hits(P) ||
        Written.maySweep(Address, P) ||
        (Load->getType()->isPointerTy() && Tables.contains(Base)))
      continue;
    Value *Hoisted =
        hoistLoad(U, Load->getType(), guardedAddress(*Load, U), Load);
    cast<Instruction>(Hoisted)->setDebugLoc(Load->getDebugLoc());
    Load->replaceAllUsesWith(Hoisted);
    Load->eraseFromParent();
    Changed = true;
  }
  return Changed;
}

bool offload::hoistInvariants(Scratch &U) {
  bool Changed = hoistArithmetic(U);
  if (!hoistLoads(U))
    return Changed;
  hoistArithmetic(U);
  return true;
}
