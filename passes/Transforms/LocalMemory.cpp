//===- LocalMemory.cpp - Temporaries, block moves and short loops ---------===//

#include "Region/KnownCalls.h"
#include "Scratch/Placeholders.h"
#include "Transforms/Transforms.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace offload;

namespace {

/// Where the pointer to a new block goes.
struct Trail {
  SmallVector<Instruction *> Frees;
  SmallVector<Use *> Nulls; ///< What an empty vector has instead of it.
};

} // namespace

/// Fails if the pointer can outlive the iteration.
static std::optional<Trail> follow(Instruction &Block, Scratch &U) {
  Trail Result;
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

bool offload::findTemporaries(Scratch &U) {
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
    std::optional<Trail> Uses = follow(*I, U);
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
    Value *Temporary = TemporaryCall::create(B, Bytes);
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

static void expand(MemIntrinsic &Move, Scratch &U) {
  constexpr uint64_t MostUnrolledPieces = 32;
  auto *Copy = dyn_cast<MemTransferInst>(&Move);
  IRBuilder<> B(&Move);
  Value *Bytes = B.CreateZExtOrTrunc(Move.getLength(), B.getInt64Ty());
  // Calls to memcpy itself promise no alignment, but a length of n * 8 almost
  // always means doubles. The accesses keep the promised alignment.
  Align Promised = Move.getDestAlign().valueOrOne();
  if (Copy)
    Promised = std::min(Promised, Copy->getSourceAlign().valueOrOne());
  unsigned Zeros =
      U.Evolution->getMinTrailingZeros(U.Evolution->getSCEV(Bytes));
  uint64_t Piece = uint64_t(1) << std::min(Zeros, 3U);
  if (Promised > 1)
    Piece = std::min(Piece, Promised.value());
  Promised = std::min(Promised, Align(Piece));
  Type *T = B.getIntNTy(8 * Piece);

  auto Read = [&](Value *Index) -> Value * {
    if (Copy)
      return B.CreateAlignedLoad(
          T, B.CreateInBoundsGEP(T, Copy->getRawSource(), Index), Promised);
    return B.CreateMul(B.CreateZExt(cast<MemSetInst>(Move).getValue(), T),
                       B.getInt(APInt::getSplat(8 * Piece, APInt(8, 1))));
  };
  auto Write = [&](Value *Index, Value *V) {
    B.CreateAlignedStore(V, B.CreateInBoundsGEP(T, Move.getRawDest(), Index),
                         Promised);
  };

  auto *Known = dyn_cast<ConstantInt>(Bytes);
  if (Known && Known->getZExtValue() <= MostUnrolledPieces * Piece) {
    SmallVector<Value *> Values;
    for (uint64_t Index = 0; Index < Known->getZExtValue() / Piece; ++Index)
      Values.push_back(Read(B.getInt64(Index)));
    for (auto [Index, V] : enumerate(Values))
      Write(B.getInt64(Index), V);
    return;
  }

  if (isa<MemMoveInst>(Move)) // Only a forward copy is generated.
    CheckCall::create(
        B,
        B.CreateICmpUGE(
            B.CreateSub(B.CreatePtrToInt(Move.getRawDest(), B.getInt64Ty()),
                        B.CreatePtrToInt(Copy->getRawSource(), B.getInt64Ty())),
            Bytes),
        CheckKind::Value);
  Value *Count = B.CreateExactSDiv(Bytes, B.getInt64(Piece));
  BasicBlock *Before = Move.getParent();
  BasicBlock *After = Before->splitBasicBlock(&Move);
  auto NewBlock = [&] {
    return BasicBlock::Create(B.getContext(), "", &U.function(), After);
  };
  BasicBlock *Header = NewBlock(), *Body = NewBlock();
  Before->getTerminator()->setSuccessor(0, Header);
  B.SetInsertPoint(Header);
  PHINode *Index = B.CreatePHI(B.getInt64Ty(), 2);
  B.CreateCondBr(B.CreateICmpSLT(Index, Count), Body, After);
  B.SetInsertPoint(Body);
  Write(Index, Read(Index));
  Index->addIncoming(B.getInt64(0), Before);
  Index->addIncoming(B.CreateNSWAdd(Index, B.getInt64(1)), Body);
  B.CreateBr(Header);
  U.refresh();
}

bool offload::expandBlockMoves(Scratch &U) {
  bool Changed = false;
  for (Instruction *I : U.body())
    if (auto *Move = dyn_cast<MemIntrinsic>(I); Move && !Move->isVolatile()) {
      expand(*Move, U);
      Move->eraseFromParent();
      Changed = true;
    }
  return Changed;
}

/// Whether unrolling L makes the access a hoisted access, a constant or a
/// register.
static bool becomesFixed(Instruction &I, Loop &L, Scratch &U) {
  Value *Address = getLoadStorePointerOperand(&I);
  if (!Address)
    return false;
  const auto *Walk = dyn_cast<SCEVAddRecExpr>(U.Evolution->getSCEV(Address));
  if (!Walk || Walk->getLoop() != &L)
    return false;
  const SCEV *Start = Walk->getStart();
  // In a short nest, the outer loop is unrolled next.
  if (const auto *Outer = dyn_cast<SCEVAddRecExpr>(Start);
      Outer && Outer->getLoop() != &U.root() &&
      U.Evolution->getSmallConstantTripCount(Outer->getLoop()) - 1 < 5)
    Start = Outer->getStart();
  if (!U.Evolution->isLoopInvariant(Start, &U.root()))
    return false;
  Value *Base = baseOf(Address, U);
  auto *Table = dyn_cast<GlobalVariable>(Base);
  return isa<StoreInst>(I) || isa<AllocaInst>(Base) ||
         (Table && Table->isConstant());
}

bool offload::unrollShortLoops(Scratch &U) {
  constexpr unsigned MostTrips = 20, MostInstructions = 2000;
  bool Changed = false;
  for (Loop *L : U.Loops.getLoopsInPreorder()) {
    unsigned Trips = U.Evolution->getSmallConstantTripCount(L), Size = 0;
    bool Gains = false;
    if (!L->isInnermost() || L == &U.root() || !Trips || Trips > MostTrips)
      continue;
    for (BasicBlock *Block : L->blocks())
      for (Instruction &I : *Block) {
        ++Size;
        Gains = Gains || becomesFixed(I, *L, U);
      }
    if (!Gains || Trips * Size > MostInstructions)
      continue;
    LLVMContext &C = U.function().getContext();
    L->setLoopID(makePostTransformationMetadata(
        C, L->getLoopID(), {"llvm.loop.unroll."},
        {MDNode::get(C, MDString::get(C, "llvm.loop.unroll.full"))}));
    Changed = true;
  }
  if (Changed) {
    // The user's own request must not make the outermost loop vanish.
    U.root().setLoopAlreadyUnrolled();
    U.Evolution.reset();
    U.S.Passes.unrollMarkedLoops(U.function());
  }
  return Changed;
}
