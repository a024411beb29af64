//===- Conflicts.cpp - Tests that iterations do not collide ---------------===//
//
// The part of AccessEmitter for arrays whose dependences only the data decides.
// Analysis/Claims.cpp and Analysis/Marks.cpp say why each test is enough.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Kernel/Accesses.h"

using namespace llvm;
using namespace offload;

void AccessEmitter::conflictIf(Value *Condition) {
  E.Emit.rarely(Condition, [&] {
    E.fail(abi::FailConflict);
    B.CreateRetVoid(); // No retry will help, so the thread's work is over.
  });
}

/// The claim on one granule of what the access touches.
Value *AccessEmitter::claimWord(const AccessSite &Site, unsigned Part) {
  unsigned Array = P.M.Accesses[Site.Index].Array;
  Value *First =
      B.CreateLShr(inWindow(Site), Log2_32(P.Privatizations[Array].Granule));
  return B.CreatePtrAdd(E.Arrays[Array].Aux,
                        B.CreateShl(B.CreateAdd(First, B.getInt64(Part)), 2));
}

/// A thread runs its iterations in order, so only two threads can conflict. An
/// element's word is 0 if untouched, 1 if several threads read it, and
/// otherwise twice its owner's number, plus one once written.
void AccessEmitter::claim(const AccessSite &Site) {
  const Access &A = P.M.Accesses[Site.Index];
  unsigned Granule = P.Privatizations[A.Array].Granule;
  Value *Owner =
      B.CreateTrunc(B.CreateAdd(E.Thread, B.getInt64(1)), B.getInt32Ty());
  Value *Reader = B.CreateShl(Owner, 1), *Writer = B.CreateOr(Reader, 1);
  Value *Shared = B.getInt32(1);
  auto Swap = [&](Value *Word, Value *Old, Value *New) {
    return B.CreateExtractValue(
        B.CreateAtomicCmpXchg(Word, Old, New, Align(4),
                              AtomicOrdering::Monotonic,
                              AtomicOrdering::Monotonic),
        0);
  };
  auto IsForeign = [&](Value *Old) {
    return B.CreateAnd(B.CreateIsNotNull(Old),
                       B.CreateICmpNE(B.CreateLShr(Old, 1), Owner));
  };
  for (unsigned Part = 0; Part < A.Bytes / Granule; ++Part) {
    Value *Word = claimWord(Site, Part);
    Value *Seen = B.CreateLoad(B.getInt32Ty(), Word, /*isVolatile=*/true);
    E.Emit.when(B.CreateICmpNE(Seen, Writer), [&] {
      if (Site.Stored)
        return conflictIf(
            IsForeign(B.CreateAtomicRMW(AtomicRMWInst::Xchg, Word, Writer,
                                        Align(4), AtomicOrdering::Monotonic)));
      Value *Old = Swap(Word, B.getInt32(0), Reader);
      E.Emit.when(B.CreateAnd(IsForeign(Old), B.CreateICmpNE(Old, Shared)),
                  [&] {
                    Value *Expected = B.CreateAnd(Old, ~1U);
                    Value *Now = Swap(Word, Expected, Shared);
                    conflictIf(B.CreateAnd(B.CreateICmpNE(Now, Expected),
                                           B.CreateICmpNE(Now, Shared)));
                  });
    });
  }
}

/// A granule's word is 0 if untouched, 1 if read, and otherwise 2 plus four
/// times the bytes that were stored to it. Once set, it must never change.
void AccessEmitter::claimValue(const AccessSite &Site) {
  const Access &A = P.M.Accesses[Site.Index];
  unsigned Granule = P.Privatizations[A.Array].Granule;
  assert(Granule <= 2 && "the value does not fit in the claim");
  for (unsigned Part = 0; Part < A.Bytes / Granule; ++Part) {
    Value *Word = claimWord(Site, Part), *Wanted = B.getInt32(1);
    if (Site.Stored) {
      Value *Bytes =
          B.CreateAnd(B.CreateLShr(B.CreateFreeze(toWord(B, Site.Stored)),
                                   8 * Granule * Part),
                      maskTrailingOnes<uint64_t>(8 * Granule));
      Wanted =
          B.CreateOr(B.CreateShl(B.CreateTrunc(Bytes, B.getInt32Ty()), 2), 2);
    }
    Value *Seen = B.CreateLoad(B.getInt32Ty(), Word, /*isVolatile=*/true);
    E.Emit.when(B.CreateICmpNE(Seen, Wanted), [&] {
      Value *Old = B.CreateAtomicRMW(AtomicRMWInst::Xchg, Word, Wanted,
                                     Align(4), AtomicOrdering::Monotonic);
      Value *IsTaken = B.CreateIsNotNull(Old);
      conflictIf(B.CreateAnd(IsTaken, B.CreateICmpNE(Old, Wanted)));
    });
  }
}

/// The snapshot is only right if a store ends before the next iteration's reads
/// begin.
void AccessEmitter::checkBehindReads(const AccessSite &Site) {
  const Access &A = P.M.Accesses[Site.Index];
  if (!Site.Stored)
    return;
  Monomial Counter{P.M.Values->counter(P.M.U.root())};
  for (unsigned Each : P.Privatizations[A.Array].FromSnapshot) {
    const Polynomial &Read = P.M.Accesses[Each].Offset;
    Value *Last = E.Emit.emit(Read + Read.coefficient(Counter) - A.Bytes);
    conflictIf(B.CreateICmpSGT(Site.Offset, Last));
  }
}

/// What a test of a marked array gives if its load sees this element.
static Value *evaluate(Entry &E, Value *Test, Value *Element) {
  if (E.P.M.U.isInvariant(Test))
    return E.parameter(Test);
  if (isa<LoadInst>(Test))
    return Element;
  Instruction *Copy = cast<Instruction>(Test)->clone();
  Copy->setDebugLoc({});
  Copy->dropPoisonGeneratingFlags();
  for (Use &Operand : Copy->operands())
    Operand = evaluate(E, Operand, Element);
  return E.B.CreateFreeze(E.B.Insert(Copy));
}

void AccessEmitter::checkMark(const AccessSite &Site) {
  const Access &A = P.M.Accesses[Site.Index];
  ArrayRef<Instruction *> Tests = P.Privatizations[A.Array].Tests;
  if (Tests.empty())
    return;
  AccessSite Read = Site;
  Read.Stored = nullptr;
  Value *Old = plainAccess(Read, inBuffer(Site), {A.Alignment, A.Alignment});
  for (Instruction *Test : Tests) {
    Value *Before = evaluate(E, Test, Old);
    conflictIf(B.CreateXor(Before, evaluate(E, Test, Site.Stored)));
  }
}
