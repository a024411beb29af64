//===- Temporaries.cpp - Memory that lives for one iteration --------------===//
//
// A block that an iteration allocates and frees, with the same size each time,
// needs no allocator on the device:
//
//   for (i = 0; i < n; ++i) { std::vector<double> t(m); ... }
//
// It becomes a TemporaryCall, and each thread gets one such block. A small
// block of constant size becomes a stack slot instead.
//
//===----------------------------------------------------------------------===//

#include "Region/KnownCalls.h"
#include "Scratch/Placeholders.h"
#include "Transforms/Transforms.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace offload;

namespace {

/// Where the pointer to a new block goes.
struct BlockUses {
  SmallVector<Instruction *> Frees;
  SmallVector<Use *> Nulls; ///< The nulls that stand for it in an empty vector.
};

} // namespace

/// Fails if the pointer can outlive the iteration.
static std::optional<BlockUses> follow(Instruction &Block, Scratch &U) {
  BlockUses Result;
  SetVector<Instruction *> Pointers;
  Pointers.insert(&Block);
  for (size_t Next = 0; Next < Pointers.size(); ++Next)
    for (Use &Use : Pointers[Next]->uses()) {
      auto *I = cast<Instruction>(Use.getUser());
      auto *Call = dyn_cast<CallBase>(I);
      if (isa<PHINode>(I) && U.Loops.isLoopHeader(I->getParent()) &&
          U.Loops.getLoopFor(I->getParent())->contains(&Block))
        return std::nullopt;
      if (isa<GetElementPtrInst, PHINode, SelectInst>(I))
        Pointers.insert(I);
      else if (Call && classifyCall(*Call) == CallKind::Deallocate)
        Result.Frees.push_back(I);
      else if (isa<StoreInst>(I)
                   ? Use.getOperandNo() == 0
                   : !isa<LoadInst, ICmpInst, PtrToIntInst, MemIntrinsic>(I))
        return std::nullopt;
    }
  for (Instruction *I : Pointers)
    if (isa<PHINode, SelectInst>(I))
      for (Use &Operand : I->operands()) {
        auto *End = dyn_cast<GetElementPtrInst>(Operand);
        if (isa<ConstantPointerNull>(
                End && U.isInvariant(End) ? End->getOperand(0) : Operand))
          Result.Nulls.push_back(&Operand);
        else if (Operand->getType()->isPointerTy() &&
                 !Pointers.contains(dyn_cast<Instruction>(Operand)))
          return std::nullopt;
      }
  return Result;
}

Expected<bool> offload::findTemporaries(Scratch &U) {
  constexpr uint64_t MostStackBytes = 512;
  bool Changed = false;
  SmallSetVector<Instruction *, 8> Dead;
  for (Instruction *I : U.body()) {
    auto *Slot = dyn_cast<AllocaInst>(I);
    auto *Call = dyn_cast<CallInst>(I);
    CallKind Kind = Call ? classifyCall(*Call) : CallKind::Unknown;
    if ((!Slot && Kind != CallKind::Allocate &&
         Kind != CallKind::AllocateZeros) ||
        !all_of(I->operands(), [&](Value *V) { return U.isInvariant(V); }))
      continue;
    std::optional<BlockUses> Uses = follow(*I, U);
    if (!Uses || (Call && Uses->Frees.empty()))
      continue;
    // Only std::vector is known to treat a null and an empty block alike.
    if (!Uses->Nulls.empty() &&
        !(Call && Call->getCalledFunction()->getName() == "_Znwm"))
      continue;

    IRBuilder<> B(U.prologue().getTerminator());
    B.SetCurrentDebugLocation(I->getDebugLoc());
    Value *Bytes = B.CreateZExtOrTrunc(I->getOperand(0), B.getInt64Ty());
    if (Slot)
      Bytes = B.CreateMul(Bytes, B.getInt64(U.layout().getTypeAllocSize(
                                     Slot->getAllocatedType())));
    if (Kind == CallKind::AllocateZeros)
      Bytes = B.CreateMul(Bytes, I->getOperand(1));
    auto *Fixed = dyn_cast<ConstantInt>(Bytes);
    Value *Temporary = nullptr;
    if (Fixed && !Fixed->isZero() && Fixed->getValue().ule(MostStackBytes)) {
      B.SetInsertPoint(&U.prologue(), U.prologue().begin());
      AllocaInst *Own =
          B.CreateAlloca(ArrayType::get(B.getInt8Ty(), Fixed->getZExtValue()));
      Own->setAlignment(std::max(Slot ? Slot->getAlign() : Align(), Align(16)));
      B.SetInsertPoint(I);
      B.CreateLifetimeStart(Own);
      Temporary = Own;
    } else {
      Temporary = TemporaryCall::create(B, Bytes);
    }
    B.SetInsertPoint(I);
    if (Kind == CallKind::AllocateZeros)
      B.CreateMemSet(Temporary, B.getInt8(0), Bytes, Align(8));
    B.SetInsertPoint(U.prologue().getTerminator());
    for (Use *Null : Uses->Nulls) {
      auto *End = dyn_cast<Instruction>(Null);
      Null->set(End ? B.Insert(End->clone()) : Temporary);
      if (End)
        cast<Instruction>(Null)->setOperand(0, Temporary);
    }
    I->replaceAllUsesWith(Temporary);
    Dead.insert(I);
    Dead.insert(Uses->Frees.begin(), Uses->Frees.end());
    Changed = true;
  }
  for (Instruction *I : Dead)
    I->eraseFromParent();
  return Changed;
}
