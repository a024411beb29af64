//===- Devirtualization.cpp - Make indirect calls direct ------------------===//

#include "Transforms/Devirtualization.h"
#include "Scratch/Placeholders.h"
#include "Support/Limits.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace offload;

/// For each target, the values that select it: its address, or the vtables that
/// list it.
using Targets = MapVector<Function *, SmallVector<Constant *, 2>>;

static bool isVtable(const Value &V) {
  return isa<GlobalVariable>(V) && V.getName().starts_with("_ZTV");
}

static bool fitsCall(const Function &F, const CallInst &Call) {
  return F.getFunctionType() == Call.getFunctionType() &&
         F.getCallingConv() == Call.getCallingConv() &&
         F.hasStructRetAttr() == Call.hasStructRetAttr();
}

/// In the Itanium ABI, an object points at the first function of its table,
/// which follows the type information, or a null in its place.
static bool isAddressPoint(const ConstantArray &Table, unsigned Index) {
  Constant *Before = Table.getOperand(Index - 1);
  return (Before->isNullValue() || Before->getName().starts_with("_ZTI")) &&
         isa<Function, GlobalAlias>(Table.getOperand(Index));
}

static Targets virtualTargets(CallInst &Call, uint64_t Slot, unsigned This) {
  Targets Result;
  IRBuilder<> B(Call.getContext());
  const DataLayout &Layout = Call.getDataLayout();
  for (GlobalVariable &Vtable : Call.getModule()->globals()) {
    auto *Group = isVtable(Vtable) && Vtable.hasDefinitiveInitializer()
                      ? dyn_cast<ConstantStruct>(Vtable.getInitializer())
                      : nullptr;
    for (unsigned Part = 0; Group && Part < Group->getNumOperands(); ++Part) {
      auto *Table = dyn_cast<ConstantArray>(Group->getOperand(Part));
      uint64_t Start =
          Layout.getStructLayout(Group->getType())->getElementOffset(Part);
      for (unsigned Index = 2; Table && Index + Slot < Table->getNumOperands();
           ++Index) {
        auto *F = dyn_cast<Function>(Table->getOperand(Index + Slot));
        if (!F || !isAddressPoint(*Table, Index) || !fitsCall(*F, Call))
          continue;
        // A class is at least as large as its base. Thunks state no size.
        uint64_t Size = F->getParamDereferenceableBytes(This);
        if (!Size || Size >= Call.getParamDereferenceableBytes(This))
          Result[F].push_back(cast<Constant>(
              B.CreateConstGEP1_64(B.getInt8Ty(), &Vtable,
                                   Start + Index * Layout.getPointerSize())));
      }
    }
  }
  return Result;
}

/// Whether the program can get the address of the function, or of the constant
/// that holds it, other than from a vtable.
static bool hasPlainPointer(const Constant &C) {
  return any_of(C.uses(), [](const Use &U) {
    if (const auto *Call = dyn_cast<CallBase>(U.getUser()))
      return !Call->isCallee(&U);
    if (isa<GlobalValue>(U.getUser()))
      return !isVtable(*U.getUser()) &&
             !U.getUser()->getName().starts_with("llvm.");
    const auto *Around = dyn_cast<Constant>(U.getUser());
    return !Around || hasPlainPointer(*Around);
  });
}

/// Sets Selector to the value that the targets' constants are compared with.
/// For a virtual call that is the object's vtable pointer, so that kernels need
/// not read the vtable.
static Targets findTargets(CallInst &Call, Value *&Selector) {
  Selector = Call.getCalledOperand();
  const DataLayout &Layout = Call.getDataLayout();
  if (auto *Entry = dyn_cast<LoadInst>(Selector)) {
    int64_t Offset = 0;
    auto *Vptr = dyn_cast<LoadInst>(GetPointerBaseWithConstantOffset(
        Entry->getPointerOperand(), Offset, Layout));
    unsigned This = Call.hasStructRetAttr();
    if (Vptr && Offset >= 0 && Offset % Layout.getPointerSize() == 0 &&
        This < Call.arg_size() &&
        Call.getArgOperand(This) == Vptr->getPointerOperand())
      if (Targets Found =
              virtualTargets(Call, Offset / Layout.getPointerSize(), This);
          !Found.empty()) {
        Selector = Vptr;
        return Found;
      }
  }
  Targets Found;
  for (Function &F : *Call.getModule())
    if (fitsCall(F, Call) && hasPlainPointer(F))
      Found[&F].push_back(&F);
  return Found;
}

bool offload::devirtualize(CallInst &Call,
                           function_ref<bool(Function &)> IsSuitable) {
  Value *Selector = nullptr;
  Targets Found = findTargets(Call, Selector);
  if (Found.size() > 4 * limits::CallTargets)
    return false;
  Found.remove_if([&](auto &Target) { return !IsSuitable(*Target.first); });
  if (Found.empty() || Found.size() > limits::CallTargets)
    return false;

  // The call itself goes down the chain, and ends as that of the last target.
  for (auto &[Target, Keys] : Found) {
    IRBuilder<> B(&Call);
    SmallVector<Value *, 2> Tests;
    for (Constant *Key : Keys)
      Tests.push_back(B.CreateICmpEQ(Selector, Key));
    if (Target == Found.back().first) {
      CheckCall::create(B, B.CreateOr(Tests), CheckKind::Assumed);
      Call.setCalledFunction(Target);
      break;
    }
    Instruction *Then = nullptr, *Else = nullptr;
    SplitBlockAndInsertIfThenElse(B.CreateOr(Tests), Call.getIterator(), &Then,
                                  &Else);
    auto *Direct = cast<CallInst>(Call.clone());
    Direct->setCalledFunction(Target);
    Direct->insertInto(Then->getParent(), Then->getIterator());
    if (!Call.use_empty()) {
      PHINode *Result =
          PHINode::Create(Call.getType(), 2, "", Call.getIterator());
      Call.replaceAllUsesWith(Result);
      Result->addIncoming(Direct, Then->getParent());
      Result->addIncoming(&Call, Else->getParent());
    }
    Call.moveBefore(*Else->getParent(), Else->getIterator());
  }
  return true;
}
