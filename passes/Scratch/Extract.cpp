//===- Extract.cpp - Copy a loop into a function of its own ---------------===//

#include "Scratch/Extract.h"
#include "Region/Markers.h"
#include "Scratch/Placeholders.h"
#include "Support/Compat.h"
#include "Support/Limits.h"
#include "Support/Refusal.h"
#include "Support/Source.h"
#include "Support/Variables.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace offload;

bool offload::isDoomed(const BasicBlock &Start) {
  constexpr size_t MostBlocks = 64;
  SetVector<const BasicBlock *> Seen;
  Seen.insert(&Start);
  for (size_t Next = 0; Next < Seen.size(); ++Next) {
    const BasicBlock &Block = *Seen[Next];
    if (Seen.size() > MostBlocks || isa<ReturnInst>(Block.getTerminator()) ||
        any_of(Block, [](const Instruction &I) {
          return markerKind(I) != Marker::None;
        }))
      return false;
    for (const BasicBlock *After : successors(&Block))
      if (!After->isEHPad())
        Seen.insert(After);
  }
  return true;
}

/// Whether each iteration has a new object in this stack slot.
static bool livesInside(AllocaInst &Slot, Loop &L, DominatorTree &Dominators) {
  SmallVector<Instruction *> Starts, Uses;
  for (User *U : Slot.users()) {
    auto *I = cast<Instruction>(U);
    if (!I->isLifetimeStartOrEnd())
      Uses.push_back(I);
    else if (cast<CallBase>(I)->getIntrinsicID() == Intrinsic::lifetime_start &&
             L.contains(I))
      Starts.push_back(I);
  }
  return Slot.isStaticAlloca() && all_of(Uses, [&](Instruction *Use) {
           return any_of(Starts, [&](Instruction *Start) {
             return Dominators.dominates(Start, Use);
           });
         });
}

/// Index arithmetic just before the loop is copied along, so that the model
/// knows how `n - 1`, `n / 2` and `first + 1` relate to `n` and `first`.
static bool isWorthCopying(Instruction &I) {
  if (auto *Neighbour = dyn_cast<GetElementPtrInst>(&I))
    return Neighbour->getNumIndices() == 1 &&
           Neighbour->hasAllConstantIndices() &&
           !isa<AllocaInst>(Neighbour->getPointerOperand());
  if (!I.getType()->isIntegerTy() || !isSafeToSpeculativelyExecute(&I))
    return false;
  switch (I.getOpcode()) {
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::Mul:
  case Instruction::SExt:
  case Instruction::SDiv:
    return I.getOpcode() != Instruction::Mul || I.hasNoSignedWrap();
  case Instruction::Shl:
    return I.hasNoSignedWrap() && isa<Constant>(I.getOperand(1));
  case Instruction::UDiv:
    return true;
  default:
    return false;
  }
}

/// Whether it is the address of a field that the loop only loads. A callee may
/// compute that address again, and the two loads must be seen to be one.
static bool isLoadedField(Instruction &I, Loop &L) {
  auto *Field = dyn_cast<GetElementPtrInst>(&I);
  return Field && Field->hasAllConstantIndices() &&
         all_of(Field->users(), [&](User *Use) {
           return isa<LoadInst>(Use) || !L.contains(cast<Instruction>(Use));
         });
}

/// Whether the loop loads this pointer again, as the inner of two loops over
/// one vector does. Copying the load as well gives the array one name.
static bool isLoadedAgain(LoadInst &Load, Loop &L) {
  if (!Load.getType()->isPointerTy() || !Load.isSimple() ||
      Load.getParent() != L.getLoopPreheader() ||
      any_of(make_range(Load.getIterator(), Load.getParent()->end()),
             [](Instruction &I) {
               return I.mayWriteToMemory() && !I.isLifetimeStartOrEnd();
             }))
    return false;
  return any_of(Load.getPointerOperand()->users(), [&](User *Other) {
    return isa<LoadInst>(Other) && L.contains(cast<Instruction>(Other));
  });
}

static Function *copy(Loop &L, DominatorTree &HostDominators,
                      LoopOrigin &Origin) {
  SetVector<Value *> Inputs;
  SetVector<Instruction *> Copied; // Operands first.
  std::function<void(Value *, unsigned)> Need = [&](Value *V, unsigned Depth) {
    auto *I = dyn_cast<Instruction>(V);
    if ((I ? L.contains(I) || Copied.contains(I) : !isa<Argument>(V)) ||
        Inputs.contains(V))
      return;
    auto *Slot = dyn_cast<AllocaInst>(V);
    auto *Load = dyn_cast<LoadInst>(V);
    if ((Slot && livesInside(*Slot, L, HostDominators)) ||
        (Load && isLoadedAgain(*Load, L)) ||
        (I && Depth < 4 && (isWorthCopying(*I) || isLoadedField(*I, L)))) {
      for (Value *Operand : I->operands())
        Need(Operand, Depth + 1);
      Copied.insert(I);
    } else {
      Inputs.insert(V);
    }
  };
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      for (Value *Operand : I.operands())
        Need(Operand, 0);
  Origin.LiveIns = to_vector(Inputs);

  Function &Host = *L.getHeader()->getParent();
  LLVMContext &C = Host.getContext();
  IRBuilder<> B(C);
  SmallVector<Type *> Parameters{B.getPtrTy(), B.getPtrTy()}, Results;
  for (Value *V : Origin.LiveIns)
    Parameters.push_back(V->getType());
  for (PHINode &Phi : L.getHeader()->phis()) {
    Results.push_back(Phi.getType());
    auto Names = variablesHolding(Phi, inUserCode(Origin.Location));
    append_range(Names, variablesHolding(Phi, {}));
    Origin.Variables.push_back(Names.empty() ? "" : Names[0]);
  }
  Origin.ResultsType = StructType::get(C, Results);
  Function *F = Function::Create(
      FunctionType::get(B.getInt64Ty(), Parameters, false),
      GlobalValue::InternalLinkage, "offload.unit", Host.getParent());
  for (StringRef Name : {"target-cpu", "target-features", "tune-cpu"})
    if (Host.hasFnAttribute(Name))
      F->addFnAttr(Host.getFnAttribute(Name));

  ValueToValueMapTy Map;
  for (auto [V, Argument] : zip(Origin.LiveIns, drop_begin(F->args(), 2)))
    Map[V] = &Argument;
  BasicBlock *Prologue = BasicBlock::Create(C, "prologue", F);
  Map[L.getLoopPreheader()] = Prologue;
  for (Instruction *I : Copied) {
    Instruction *Copy = I->clone();
    Copy->insertInto(Prologue, Prologue->end());
    Map[I] = Copy;
  }
  for (BasicBlock *Block : L.blocks())
    Map[Block] = CloneBasicBlock(Block, Map, "", F);
  auto *Header = cast<BasicBlock>(Map[L.getHeader()]);
  BranchInst::Create(Header, Prologue);

  BasicBlock *Leave = BasicBlock::Create(C, "epilogue", F);
  BasicBlock *Doomed = BasicBlock::Create(C, "doomed", F);
  ReturnInst::Create(C, B.getInt64(0), Leave);
  new UnreachableInst(C, Doomed);
  SmallVector<BasicBlock *> Exits;
  L.getUniqueExitBlocks(Exits);
  for (BasicBlock *Exit : Exits) {
    bool IsUsual = is_contained(successors(L.getHeader()), Exit);
    Map[Exit] =
        Exit->isEHPad() || (!IsUsual && isDoomed(*Exit)) ? Doomed : Leave;
  }

  for (BasicBlock &Block : *F)
    for (Instruction &I : Block) {
      I.dropDbgRecords();
      I.setMetadata(LLVMContext::MD_DIAssignID, nullptr);
      I.dropUnknownNonDebugMetadata({LLVMContext::MD_loop});
      for (Use &Operand : I.operands())
        if (Value *Copy = Map.lookup(Operand))
          Operand = Copy;
      if (auto *Phi = dyn_cast<PHINode>(&I))
        for (auto [Index, From] : enumerate(Phi->blocks()))
          Phi->setIncomingBlock(Index, cast<BasicBlock>(Map[From]));
    }
  // A slot that stays the caller's is ordinary memory here.
  for (Instruction &I : make_early_inc_range(instructions(*F)))
    if (I.isLifetimeStartOrEnd() &&
        !isa<AllocaInst>(lifetimeObject(cast<CallBase>(I))))
      I.eraseFromParent();
  // A call that a device can make does not throw.
  for (BasicBlock &Block : *F)
    if (auto *Invoke = dyn_cast<InvokeInst>(Block.getTerminator()))
      changeToCall(Invoke);

  for (auto [Index, Phi] : enumerate(Header->phis())) {
    B.SetInsertPoint(Prologue->getTerminator());
    Value *Field = B.CreateStructGEP(
        Origin.ResultsType, F->getArg(Scratch::ResultsArgument), Index);
    B.SetInsertPoint(Header, Header->getFirstInsertionPt());
    ResultCall::create(B, Field, /*IsPromoted=*/false, &Phi);
  }
  return F;
}

static unsigned depthOf(const Loop &L) {
  unsigned Inner = 0;
  for (const Loop *Child : L)
    Inner = std::max(Inner, depthOf(*Child));
  return Inner + 1;
}

Expected<std::unique_ptr<Scratch>>
offload::extractScratch(Loop &L, DominatorTree &HostDominators, Session &S) {
  if (depthOf(L) > limits::NestDepth)
    return refuse(Reason::TooComplex, nullptr, "nested loops");
  size_t Size = 0;
  for (BasicBlock *Block : L.blocks()) {
    Size += Block->size();
    Instruction *Last = Block->getTerminator();
    if (Block->hasAddressTaken() ||
        (Block->isEHPad() && Block == L.getHeader()) ||
        !isa<BranchInst, SwitchInst, InvokeInst>(Last))
      return refuse(Reason::IrregularControlFlow, Last);
  }
  if (!L.isLoopSimplifyForm())
    return refuse(Reason::IrregularControlFlow);
  if (Size > limits::Instructions)
    return refuse(Reason::TooComplex, nullptr, "instructions in a nest");

  LoopOrigin Origin;
  Origin.Location = L.getStartLoc();
  Function *Copy = copy(L, HostDominators, Origin);
  return std::make_unique<Scratch>(*Copy, std::move(Origin), S);
}
