//===- Addresses.cpp - Which object an access goes to ---------------------===//

#include "Scratch/Addresses.h"
#include "Scratch/Placeholders.h"

using namespace llvm;
using namespace offload;

/// Array members of one struct count as separate arrays: `s->a[i] = s->b[i]`
/// has no dependence unless i runs off the end, which the guard would see.
bool offload::isMemberArray(GEPOperator &Index, const Scratch &U) {
  auto *Member = dyn_cast<GEPOperator>(Index.getPointerOperand());
  if (!Member || !Index.getSourceElementType()->isArrayTy() ||
      !U.isInvariant(Member) || !Member->hasAllConstantIndices())
    return false;
  Value *Object = Member->getPointerOperand();
  if (auto *Global = dyn_cast<GlobalVariable>(Object))
    return Global->getValueType()->isStructTy() && !Global->isConstant();
  return Member->getSourceElementType()->isStructTy() &&
         cast<Constant>(Member->getOperand(1))->isNullValue() &&
         !isa<GEPOperator, AllocaInst>(Object);
}

Value *offload::stripOffsets(Value *Pointer, const Scratch &U) {
  while (auto *Step = dyn_cast<GEPOperator>(Pointer)) {
    Pointer = Step->getPointerOperand();
    if (isMemberArray(*Step, U))
      break;
  }
  return Pointer;
}

Value *offload::baseOf(Value *Pointer, const Scratch &U) {
  SetVector<Value *> Seen;
  Seen.insert(stripOffsets(Pointer, U));
  Value *Base = nullptr;
  for (size_t Next = 0; Next < Seen.size(); ++Next) {
    Value *V = Seen[Next];
    if (isa<PHINode, SelectInst>(V) && !U.isInvariant(V)) {
      for (Value *Option :
           drop_begin(cast<User>(V)->operands(), isa<SelectInst>(V)))
        Seen.insert(stripOffsets(Option, U));
    } else if (std::exchange(Base, V)) {
      return Seen[0];
    }
  }
  // A row pointer that is used after its loop has to pass through the phi.
  if (auto *Row = dyn_cast_or_null<Instruction>(Base);
      Row && Base != Seen[0] && !U.isInvariant(Row) &&
      !U.Loops.getLoopFor(Row->getParent())
           ->contains(cast<Instruction>(Seen[0])))
    return Seen[0];
  return Base ? Base : Seen[0];
}

ValueSources::ValueSources(Value *V, const Loop &Within, const Scratch &U) {
  SetVector<Value *> Seen;
  Seen.insert(V);
  for (size_t Next = 0; Next < Seen.size(); ++Next) {
    if (U.isInvariant(Seen[Next]))
      continue;
    auto *I = cast<Instruction>(Seen[Next]);
    bool IsCarried = isa<PHINode>(I) && U.Loops.isLoopHeader(I->getParent());
    if (auto *Load = dyn_cast<LoadInst>(I)) {
      Loads.push_back(Load);
    } else if (IsCarried &&
               U.Loops.getLoopFor(I->getParent())->contains(&Within)) {
      HasOuterPhi = true;
    } else {
      HasInnerPhi |= IsCarried;
      Seen.insert(I->op_begin() + isa<SelectInst>(I), I->op_end());
    }
  }
}

bool offload::isPrivate(const Value *Base) {
  return isa<AllocaInst, TemporaryCall>(Base);
}
