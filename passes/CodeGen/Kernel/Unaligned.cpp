//===- Unaligned.cpp - Accesses that may be misaligned --------------------===//

#include "CodeGen/Kernel/Unaligned.h"

using namespace llvm;
using namespace offload;

Value *offload::emitAccess(Entry &E, Type *T, Value *Pointer, Value *Stored,
                           Alignments Known,
                           function_ref<void(Instruction &)> Annotate) {
  IRBuilder<> &B = E.B;
  auto Access = [&](Type *Of, Value *At, Value *V, Align Alignment) {
    Instruction *I = nullptr;
    if (V)
      I = B.CreateAlignedStore(V, At, Alignment);
    else
      I = B.CreateAlignedLoad(Of, At, Alignment);
    if (Annotate)
      Annotate(*I);
    return I;
  };
  if (E.For == Flavor::Host)
    return Access(T, Pointer, Stored, Known.Promised);
  uint64_t Bytes = E.P.M.U.layout().getTypeStoreSize(T);
  Align Natural = std::min(Known.Promised, Align(bit_floor(Bytes)));
  if (Known.Proven >= Natural)
    return Access(T, Pointer, Stored, Known.Proven);

  Value *Result = Stored ? nullptr : E.slot(T);
  Value *IsAligned = B.CreateIsNull(B.CreateAnd(
      B.CreatePtrToInt(Pointer, B.getInt64Ty()), Natural.value() - 1));
  BasicBlock *Whole = E.Emit.newBlock(), *Apart = E.Emit.newBlock(),
             *After = E.Emit.newBlock();
  B.CreateCondBr(IsAligned, Whole, Apart);
  auto Finish = [&](Value *Loaded) {
    if (Result)
      B.CreateStore(Loaded, Result);
    B.CreateBr(After);
  };
  B.SetInsertPoint(Whole);
  Finish(Access(T, Pointer, Stored, Natural));

  B.SetInsertPoint(Apart);
  Align Step = commonAlignment(Known.Proven, Bytes);
  Type *Piece = B.getIntNTy(8 * Step.value());
  Value *Word = Stored ? toWord(B, Stored) : B.getInt64(0);
  for (uint64_t Offset = 0; Offset < Bytes; Offset += Step.value()) {
    Value *At = B.CreatePtrAdd(Pointer, B.getInt64(Offset));
    if (Stored) {
      Access(Piece, At, B.CreateTrunc(B.CreateLShr(Word, 8 * Offset), Piece),
             Step);
      continue;
    }
    Value *Part =
        B.CreateZExt(Access(Piece, At, nullptr, Step), B.getInt64Ty());
    Word = B.CreateOr(B.CreateShl(Part, 8 * Offset), Word);
  }
  Finish(Stored ? nullptr : fromWord(B, Word, T));
  B.SetInsertPoint(After);
  return Result ? B.CreateLoad(T, Result) : nullptr;
}
