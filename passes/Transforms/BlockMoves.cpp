//===- BlockMoves.cpp - memcpy, memmove and memset as plain accesses ------===//
//
// A short move of known length becomes a row of loads and stores, and any other
// becomes a loop, so that the model sees ordinary accesses.
//
//===----------------------------------------------------------------------===//

#include "Scratch/Placeholders.h"
#include "Transforms/Transforms.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace offload;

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

  // A move within one array may have to run backwards. Between two, that they
  // overlap is only checked.
  Value *Backwards = B.getFalse();
  if (isa<MemMoveInst>(Move) &&
      baseOf(Move.getRawDest(), U) == baseOf(Copy->getRawSource(), U)) {
    ScalarEvolution &SE = *U.Evolution;
    const auto *Ahead = dyn_cast<SCEVConstant>(SE.getMinusSCEV(
        SE.getSCEV(Move.getRawDest()), SE.getSCEV(Copy->getRawSource())));
    Backwards = Ahead
                    ? B.getInt1(Ahead->getAPInt().isStrictlyPositive())
                    : B.CreateICmpUGT(Move.getRawDest(), Copy->getRawSource());
  } else if (isa<MemMoveInst>(Move))
    CheckCall::create(
        B,
        B.CreateICmpUGE(
            B.CreateSub(B.CreatePtrToInt(Move.getRawDest(), B.getInt64Ty()),
                        B.CreatePtrToInt(Copy->getRawSource(), B.getInt64Ty())),
            Bytes),
        CheckKind::Assumed);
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
  Value *Next = B.CreateSelect(
      Backwards, B.CreateNSWSub(B.CreateNSWSub(Count, B.getInt64(1)), Index),
      Index);
  Write(Next, Read(Next));
  Index->addIncoming(B.getInt64(0), Before);
  Index->addIncoming(B.CreateNSWAdd(Index, B.getInt64(1)), Body);
  B.CreateBr(Header);
  U.refresh();
}

Expected<bool> offload::expandBlockMoves(Scratch &U) {
  bool Changed = false;
  for (Instruction *I : U.body())
    if (auto *Move = dyn_cast<MemIntrinsic>(I); Move && !Move->isVolatile()) {
      expand(*Move, U);
      Move->eraseFromParent();
      Changed = true;
    }
  return Changed;
}
