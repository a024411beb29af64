//===- Replicas.cpp - Copies of an array that are merged ------------------===//
//
// The part of AccessEmitter for Privatization::Accumulated. Threads update
// slices of the array's Aux buffer, and abi::EntryMerge makes one array of them
// in one of the ways of Privatization::Merging.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Kernel/Accesses.h"

using namespace llvm;
using namespace offload;

using Merging = Privatization::Merging;

static constexpr AtomicOrdering Relaxed = AtomicOrdering::Monotonic;

void AccessEmitter::updateAtomically(ReductionOp How, Value *Pointer,
                                     Value *Delta) {
  static const std::map<ReductionOp, AtomicRMWInst::BinOp> Native = {
      {ReductionOp::Add, AtomicRMWInst::Add},
      {ReductionOp::And, AtomicRMWInst::And},
      {ReductionOp::Or, AtomicRMWInst::Or},
      {ReductionOp::Xor, AtomicRMWInst::Xor},
      {ReductionOp::SMin, AtomicRMWInst::Min},
      {ReductionOp::SMax, AtomicRMWInst::Max},
      {ReductionOp::UMin, AtomicRMWInst::UMin},
      {ReductionOp::UMax, AtomicRMWInst::UMax},
      {ReductionOp::FAdd, AtomicRMWInst::FAdd}};
  Type *T = Delta->getType(), *Bits = B.getIntNTy(T->getScalarSizeInBits());
  Align Natural(T->getScalarSizeInBits() / 8);
  Value *IsNative = B.getInt1(Native.count(How));
  // A GPU's atomic float addition flushes denormals, which only a tiny term can
  // meet or produce.
  if (How == ReductionOp::FAdd && T->isFloatTy())
    IsNative = B.CreateFCmpOGT(B.CreateUnaryIntrinsic(Intrinsic::fabs, Delta),
                               ConstantFP::get(T, 0x1p-100));
  if (Native.count(How))
    E.Emit.when(IsNative, [&] {
      B.CreateAtomicRMW(Native.at(How), Pointer, Delta, Natural, Relaxed);
    });
  E.Emit.when(B.CreateNot(IsNative), [&] {
    Value *Found = nullptr;
    E.Emit.repeat(
        B.CreateLoad(Bits, Pointer, /*isVolatile=*/true),
        [&](Value *Old) {
          Value *New = combine(B, How, B.CreateBitCast(Old, T), Delta);
          Found = B.CreateExtractValue(
              B.CreateAtomicCmpXchg(Pointer, Old, B.CreateBitCast(New, Bits),
                                    Natural, Relaxed, Relaxed),
              0);
          return B.CreateICmpNE(Found, Old);
        },
        [&](Value *) { return Found; });
  });
}

/// The load that precedes the store gave the identity, so what is stored is
/// this iteration's contribution.
void AccessEmitter::accumulate(const AccessSite &Site) {
  constexpr unsigned ThreadsSharingASlice = 256;
  unsigned Index = P.M.Accesses[Site.Index].Array;
  const Privatization &Priv = P.Privatizations[Index];
  // Of two zeros with different signs, the serial loop keeps the first.
  if (isComparison(Priv.Combine))
    E.Emit.rarely(B.createIsFPClass(Site.Stored, fcNegZero),
                  [&] { E.fail(abi::FailValue); });
  if (Value *Shared = Bins.lookup(Index))
    return updateAtomically(
        Priv.Combine, B.CreatePtrAdd(Shared, inWindow(Site)), Site.Stored);
  Value *Replicas = E.Arrays[Index].Replicas;
  Value *IsOwn =
      Priv.Ordered ? B.getTrue() : B.CreateICmpEQ(Replicas, E.Control.Threads);
  E.Emit.when(IsOwn, [&] {
    Value *Pointer = inSlice(Site, E.Thread);
    AccessSite Update = Site;
    Update.Stored = combine(B, Priv.Combine,
                            B.CreateLoad(Priv.Element, Pointer), Site.Stored);
    plainAccess(Update, Pointer, {Align(Priv.Granule), Align(Priv.Granule)});
  });
  if (Priv.Ordered)
    return;
  E.Emit.when(B.CreateNot(IsOwn), [&] {
    Value *Slice =
        B.CreateURem(B.CreateUDiv(E.Thread, B.getInt64(ThreadsSharingASlice)),
                     E.Emit.max(Replicas, B.getInt64(1)));
    updateAtomically(Priv.Combine,
                     B.CreateSelect(B.CreateIsNull(Replicas), inBuffer(Site),
                                    inSlice(Site, Slice)),
                     Site.Stored);
  });
}

Value *AccessEmitter::elementIn(unsigned Array, Value *Slice, Value *Distance) {
  Entry::ArrayArguments &A = E.Arrays[Array];
  return B.CreatePtrAdd(
      A.Aux, B.CreateAdd(B.CreateMul(Slice, A.SliceBytes), Distance));
}

Value *AccessEmitter::elementOf(unsigned Array, Value *Distance) {
  Entry::ArrayArguments &A = E.Arrays[Array];
  return B.CreatePtrAdd(A.Buffer,
                        B.CreateAdd(B.CreateSub(A.Begin, A.Origin), Distance));
}

/// See abi::ArrayStamped.
Value *AccessEmitter::stampOf(unsigned Array, Value *Slice, Value *Distance) {
  Value *Start =
      B.CreateAnd(B.CreateAdd(E.Arrays[Array].Size, B.getInt64(7)), -8);
  Value *Scale = B.getInt64(8 / P.Privatizations[Array].Granule);
  return elementIn(Array, Slice,
                   B.CreateAdd(Start, B.CreateMul(Distance, Scale)));
}

Value *AccessEmitter::stampedAccess(const AccessSite &Site) {
  const Access &A = P.M.Accesses[Site.Index];
  const Privatization &Priv = P.Privatizations[A.Array];
  auto AbandonIf = [&](Value *Condition) {
    E.Emit.rarely(Condition, [&] {
      E.fail(abi::FailConflict);
      B.CreateBr(Site.Abandon);
    });
  };
  bool IsChecked = is_contained(Priv.Straying, Site.Index);
  Value *Distance = inWindow(Site);
  if (IsChecked)
    AbandonIf(isOutside(Distance, E.Arrays[A.Array].Size, A.Bytes));
  for (unsigned At = 0; At < A.Bytes; At += Priv.Granule) {
    Value *Stamp =
        stampOf(A.Array, E.Thread, B.CreateAdd(Distance, B.getInt64(At)));
    if (Site.Stored)
      B.CreateStore(Site.Iteration, Stamp);
    else if (IsChecked)
      AbandonIf(
          B.CreateICmpNE(B.CreateLoad(B.getInt64Ty(), Stamp), Site.Iteration));
  }
  return plainAccess(Site, inSlice(Site, E.Thread),
                     {Align(Priv.Granule), Align(Priv.Granule)});
}

Value *AccessEmitter::replicaAccess(const AccessSite &Site) {
  const Privatization &Priv = P.Privatizations[P.M.Accesses[Site.Index].Array];
  switch (Priv.Merge) {
  case Merging::Combine:
    accumulate(Site);
    return nullptr;
  case Merging::Scan: // The first pass starts from zero, the second does not.
    return plainAccess(Site, inSlice(Site, E.Thread),
                       {Align(Priv.Granule), Align(Priv.Granule)});
  case Merging::LastWrite:
    return stampedAccess(Site);
  }
  llvm_unreachable("unknown way of merging");
}

void AccessEmitter::mergeSums(unsigned Array, Value *Distance) {
  const Privatization &Priv = P.Privatizations[Array];
  Value *Identity = identityOf(Priv.Combine, Priv.Element);
  Value *Total = E.slot(Priv.Element);
  auto AddTo = [&](Value *Sum, Value *Part) {
    B.CreateStore(
        combine(B, Priv.Combine, B.CreateLoad(Priv.Element, Sum), Part), Sum);
  };
  B.CreateStore(Identity, Total);
  E.Emit.loop(B.getInt64(0), E.Arrays[Array].Replicas, B.getInt64(1),
              [&](Value *Slice) {
                AddTo(Total, B.CreateLoad(Priv.Element,
                                          elementIn(Array, Slice, Distance)));
              });
  // A bin that nothing fell into may not be ours to store to.
  Value *Sum = B.CreateLoad(Priv.Element, Total);
  E.Emit.when(B.CreateICmpNE(toWord(B, Sum), toWord(B, Identity)),
              [&] { AddTo(elementOf(Array, Distance), Sum); });
}

void AccessEmitter::mergePrefixes(unsigned Array, Value *Distance) {
  Type *T = P.Privatizations[Array].Element;
  Value *Bin = elementOf(Array, Distance), *Running = E.slot(T);
  Value *Initial = B.CreateFreeze(B.CreateLoad(T, Bin));
  B.CreateStore(Initial, Running);
  E.Emit.loop(B.getInt64(0), E.Arrays[Array].Replicas, B.getInt64(1),
              [&](Value *Slice) {
                Value *Own = elementIn(Array, Slice, Distance);
                Value *Before = B.CreateLoad(T, Running);
                B.CreateStore(B.CreateAdd(Before, B.CreateLoad(T, Own)),
                              Running);
                B.CreateStore(Before, Own);
              });
  Value *Final = B.CreateLoad(T, Running);
  E.Emit.when(B.CreateICmpNE(Final, Initial),
              [&] { B.CreateStore(Final, Bin); });
}

void AccessEmitter::mergeLastWrites(unsigned Array, Value *Distance) {
  Type *Word = B.getInt64Ty();
  Value *Latest = E.slot(Word), *Writer = E.slot(Word);
  B.CreateStore(B.getInt64(0), Latest);
  B.CreateStore(B.getInt64(0), Writer);
  E.Emit.loop(
      B.getInt64(0), E.Arrays[Array].Replicas, B.getInt64(1),
      [&](Value *Slice) {
        Value *Stamp = B.CreateLoad(Word, stampOf(Array, Slice, Distance));
        E.Emit.when(B.CreateICmpUGT(Stamp, B.CreateLoad(Word, Latest)), [&] {
          B.CreateStore(Stamp, Latest);
          B.CreateStore(Slice, Writer);
        });
      });
  E.Emit.when(B.CreateIsNotNull(B.CreateLoad(Word, Latest)), [&] {
    Value *Last =
        B.CreateLoad(P.Privatizations[Array].Element,
                     elementIn(Array, B.CreateLoad(Word, Writer), Distance));
    B.CreateStore(Last, elementOf(Array, Distance));
  });
}

void AccessEmitter::mergeReplicas() {
  for (unsigned Array = 0; Array < P.Privatizations.size(); ++Array) {
    const Privatization &Priv = P.Privatizations[Array];
    if (Priv.Kind != Privatization::Accumulated)
      continue;
    Value *Granule = B.getInt64(Priv.Granule), *Threads = E.threadCount();
    Value *Count = B.CreateUDiv(E.Arrays[Array].Size, Granule);
    Value *First = E.Thread, *Step = Threads;
    if (E.For == Flavor::Host) {
      Value *Share = B.CreateUDiv(B.CreateAdd(Count, Threads), Threads);
      First = B.CreateMul(E.Thread, Share);
      Count = E.Emit.min(Count, B.CreateAdd(First, Share));
      Step = B.getInt64(1);
    }
    auto MergeAt = [&](Value *Bin) {
      Value *Distance = B.CreateMul(Bin, Granule);
      if (Priv.Merge == Merging::Combine)
        mergeSums(Array, Distance);
      else if (Priv.Merge == Merging::Scan)
        mergePrefixes(Array, Distance);
      else
        mergeLastWrites(Array, Distance);
    };
    E.Emit.when(B.CreateICmpEQ(E.Control.Count,
                               B.getInt64(Priv.Merge == Merging::Scan)),
                [&] { E.Emit.loop(First, Count, Step, MergeAt); });
  }
}

void AccessEmitter::forEachBin(
    function_ref<void(unsigned, Value *, Value *)> Visit) {
  for (const auto &Each : Bins) {
    Value *Granule = B.getInt64(P.Privatizations[Each.first].Granule);
    E.Emit.loop(B.CreateMul(E.InGroup, Granule), E.Arrays[Each.first].Size,
                B.CreateMul(E.groupSize(), Granule), [&](Value *Distance) {
                  Visit(Each.first, B.CreatePtrAdd(Each.second, Distance),
                        Distance);
                });
    E.Emit.keepRolled();
  }
}

void AccessEmitter::openBins(unsigned Bytes) {
  for (auto [Index, Priv] : enumerate(P.Privatizations))
    if (Priv.Kind == Privatization::Accumulated)
      Bins[Index] = E.shared(Priv.Element, Bytes / Priv.Granule);
  forEachBin([&](unsigned Array, Value *Bin, Value *) {
    const Privatization &Priv = P.Privatizations[Array];
    B.CreateStore(identityOf(Priv.Combine, Priv.Element), Bin);
  });
  E.barrier();
}

void AccessEmitter::closeBins() {
  E.barrier();
  forEachBin([&](unsigned Array, Value *Bin, Value *Distance) {
    const Privatization &Priv = P.Privatizations[Array];
    Entry::ArrayArguments &A = E.Arrays[Array];
    Value *Sum = B.CreateLoad(Priv.Element, Bin);
    Value *Identity = identityOf(Priv.Combine, Priv.Element);
    // A bin that nothing fell into may not be ours to store to.
    E.Emit.when(B.CreateICmpNE(toWord(B, Sum), toWord(B, Identity)), [&] {
      Value *Place = B.CreateAdd(B.CreateSub(A.Begin, A.Origin), Distance);
      updateAtomically(Priv.Combine, B.CreatePtrAdd(A.Buffer, Place), Sum);
    });
  });
  Bins.clear();
}
