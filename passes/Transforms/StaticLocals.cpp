//===- StaticLocals.cpp - Initialise function-local statics first ---------===//
//
// C++ builds a local static when control first passes it, under a guard
// variable:
//
//   double weight(int k) { static const Table t = makeTable(); return t[k]; }
//
// If building it reads and writes nothing but the object itself, nobody can
// tell when that happens, and the prologue does it. Otherwise the guard
// requires that it has happened: the first execution of the loop is serial, and
// later ones not.
//
//===----------------------------------------------------------------------===//

#include "Region/Callees.h"
#include "Region/KnownCalls.h"
#include "Scratch/Hoisting.h"
#include "Scratch/Placeholders.h"
#include "Scratch/Speculation.h"
#include "Transforms/Transforms.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace offload;

/// Whether the memory is the static's own, or a local or new block that its
/// initialiser uses.
static bool isOwn(const Value *Address, const GlobalVariable &Guard,
                  bool MayBeConstant) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Address, Objects, nullptr, /*MaxLookup=*/0);
  return all_of(Objects, [&](const Value *Object) {
    if (const auto *Global = dyn_cast<GlobalVariable>(Object))
      return (MayBeConstant && Global->isConstant()) ||
             Global->getName().substr(strlen("_Z")) ==
                 Guard.getName().substr(strlen("_ZGV"));
    if (const auto *Load = dyn_cast<LoadInst>(Object))
      return isa<GlobalVariable>(
                 getUnderlyingObject(Load->getPointerOperand())) &&
             isOwn(Load->getPointerOperand(), Guard, false);
    if (const auto *Call = dyn_cast<CallInst>(Object))
      return classifyCall(*Call) == CallKind::Allocate;
    return isa<AllocaInst, ConstantData>(Object);
  });
}

static bool isSelfContained(const GlobalVariable &Guard,
                            ArrayRef<BasicBlock *> Arm) {
  auto IsInside = [&](Value *V) {
    return is_contained(Arm, cast<Instruction>(V)->getParent());
  };
  auto IsInsideOrMarker = [&](Value *V) {
    return IsInside(V) || cast<Instruction>(V)->isLifetimeStartOrEnd();
  };
  auto IsHarmless = [&](Instruction &I) {
    if (any_of(I.operands(),
               [&](Value *V) {
                 return isa<Argument>(V) ||
                        (isa<AllocaInst>(V)
                             ? !all_of(V->users(), IsInsideOrMarker)
                             : isa<Instruction>(V) && !IsInside(V));
               }) ||
        !all_of(I.users(), IsInside))
      return false;
    if (isa<LoadInst, StoreInst>(I))
      return !I.isVolatile() &&
             isOwn(getPointerOperand(&I), Guard, isa<LoadInst>(I));
    if (auto *Move = dyn_cast<MemIntrinsic>(&I))
      return isOwn(Move->getRawDest(), Guard, false) &&
             (isa<MemSetInst>(Move) ||
              isOwn(cast<MemTransferInst>(Move)->getRawSource(), Guard, true));
    auto *Call = dyn_cast<CallInst>(&I);
    if (!Call)
      return !I.mayReadOrWriteMemory();
    // A destructor of the user's would show that the object had been built.
    if (Call->getCalledOperand()->getName() == "__cxa_atexit") {
      auto *Destructor = dyn_cast<Function>(Call->getArgOperand(0));
      return Destructor && isStandardLibrary(*Destructor);
    }
    return !isa<PlaceholderCall>(Call) &&
           (is_contained({CallKind::Math, CallKind::Harmless,
                          CallKind::Allocate, CallKind::Deallocate},
                         classifyCall(*Call)) ||
            is_contained({"__cxa_guard_acquire", "__cxa_guard_release"},
                         Call->getCalledOperand()->getName()) ||
            (Call->getCalledOperand()->getName().contains("__throw_") &&
             Call->doesNotReturn()));
  };
  return all_of(Arm,
                [&](BasicBlock *Block) { return all_of(*Block, IsHarmless); });
}

/// `void(frame)`: tests the guard variable as Test does, and runs the arm.
static Function *outline(LoadInst &Test, ArrayRef<BasicBlock *> Arm,
                         Scratch &U) {
  LLVMContext &C = Test.getContext();
  IRBuilder<> B(C);
  Function *F = U.createHelper(
      FunctionType::get(B.getVoidTy(), B.getPtrTy(), false), "offload.static");
  BasicBlock *Entry = BasicBlock::Create(C, "", F),
             *First = BasicBlock::Create(C, "", F),
             *Done = BasicBlock::Create(C, "", F);
  ValueToValueMapTy Map;
  SmallVector<BasicBlock *> Copies;
  B.SetInsertPoint(Entry);
  Map[Test.getParent()] = First;
  for (BasicBlock *Block : Arm) {
    Map[Block] = Copies.emplace_back(CloneBasicBlock(Block, Map, "", F));
    for (BasicBlock *Next : successors(Block))
      if (!is_contained(Arm, Next))
        Map[Next] = Done;
    for (Instruction &I : *Block)
      for (Value *Operand : I.operands())
        if (auto *Slot = dyn_cast<AllocaInst>(Operand);
            Slot && !Map.count(Slot))
          Map[Slot] = B.Insert(Slot->clone());
  }
  remapInstructionsInBlocks(Copies, Map);
  B.CreateCondBr(B.CreateIsNull(B.Insert(Test.clone())), First, Done);
  B.SetInsertPoint(First);
  callRuntime(B, "flush",
              {F->getArg(0), ConstantPointerNull::get(B.getPtrTy())});
  B.CreateBr(Copies[0]);
  B.SetInsertPoint(Done);
  B.CreateRetVoid();
  for (Instruction &I : instructions(*F)) {
    I.setDebugLoc({});
    I.setMetadata(LLVMContext::MD_loop, nullptr);
  }
  return F;
}

Expected<bool> offload::initializeStatics(Scratch &U) {
  auto GuardOf = [](Instruction &I) {
    auto *Guard =
        isa<LoadInst>(I) ? dyn_cast<GlobalVariable>(I.getOperand(0)) : nullptr;
    return Guard && Guard->getName().starts_with("_ZGVZ") &&
                   !Guard->isThreadLocal()
               ? Guard
               : nullptr;
  };
  SmallVector<WeakVH> Tests;
  for (Instruction &I : instructions(U.function()))
    if (GuardOf(I))
      Tests.emplace_back(&I);

  bool Changed = false;
  for (Value *Each : Tests) {
    auto *Test = cast_or_null<LoadInst>(Each);
    auto *Branch =
        Test ? dyn_cast<BranchInst>(Test->getParent()->getTerminator())
             : nullptr;
    auto *IsUnset = Branch && Branch->isConditional()
                        ? dyn_cast<ICmpInst>(Branch->getCondition())
                        : nullptr;
    if (!IsUnset || !IsUnset->isEquality() || IsUnset->getOperand(0) != Test ||
        !match(IsUnset->getOperand(1), m_Zero()))
      continue;
    unsigned Side = IsUnset->getPredicate() == CmpInst::ICMP_NE;
    SmallVector<BasicBlock *> Arm =
        armOf(*Branch, Side, DominatorTree(U.function()));
    if (Arm.empty())
      continue;
    IRBuilder<> B(&U.prologue(), U.prologue().getFirstNonPHIOrDbgOrAlloca());
    if (isSelfContained(*GuardOf(*Test), Arm)) {
      B.CreateCall(outline(*Test, Arm, U),
                   U.function().getArg(Scratch::FrameArgument));
    } else {
      // A load in the prologue would be no acquire, so a helper makes it.
      Function *IsSet = U.createHelper(FunctionType::get(B.getInt1Ty(), false),
                                       "offload.static");
      IRBuilder<> Inside(BasicBlock::Create(B.getContext(), "", IsSet));
      Instruction *Load = Inside.Insert(Test->clone());
      Load->setDebugLoc({});
      Inside.CreateRet(Inside.CreateIsNotNull(Load));
      RequireCall::create(B, B.CreateCall(IsSet), RequireKind::RarePath);
    }
    straighten(*Branch, Side, B);
    Test->replaceAllUsesWith(ConstantInt::get(Test->getType(), 1));
    Test->eraseFromParent();
    removeUnreachableBlocks(U.function());
    Changed = U.Speculated.HasRarePaths = true;
  }
  return Changed;
}
