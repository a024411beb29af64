//===- Accesses.cpp - Loads and stores as a kernel makes them -------------===//

#include "CodeGen/Kernel/Accesses.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;
using namespace offload;

static constexpr AtomicOrdering Relaxed = AtomicOrdering::Monotonic;

AccessEmitter::AccessEmitter(Entry &E) : E(E), B(E.B), P(E.P) {
  // The guard has shown that a written array overlaps no other.
  MDBuilder Metadata(B.getContext());
  MDNode *Domain = Metadata.createAnonymousAliasScopeDomain();
  SmallVector<llvm::Metadata *> Each;
  for (size_t Index = 0; Index < P.M.Arrays.size(); ++Index)
    Each.push_back(Metadata.createAnonymousAliasScope(Domain));
  for (size_t Index = 0; Index < Each.size(); ++Index) {
    SmallVector<llvm::Metadata *> Apart;
    for (size_t Other = 0; Other < Each.size(); ++Other)
      if (Other != Index && P.M.Arrays[Other].Written &&
          !(P.MayEqual[Index] >> Other & 1))
        Apart.push_back(Each[Other]);
    Scopes.push_back(MDNode::get(B.getContext(), Each[Index]));
    Others.push_back(MDNode::get(B.getContext(), Apart));
  }
  MDNode *Lanes = Metadata.createAnonymousAliasScopeDomain();
  for (unsigned Lane = 0; E.K.Block && Lane < E.K.Block->Lanes; ++Lane)
    LaneScopes.push_back(Metadata.createAnonymousAliasScope(Lanes));
}

static Alignments alignmentsOf(const Access &A) {
  return {getLoadStoreAlignment(A.Inst), A.Alignment};
}

Value *AccessEmitter::plainAccess(const AccessSite &Site, Value *Pointer,
                                  Alignments Known) {
  const Access &A = P.M.Accesses[Site.Index];
  MDNode *Own = Scopes[A.Array], *Apart = Others[A.Array];
  // Lanes are independent, so their accesses can be merged.
  if (Site.Lane && P.M.Arrays[A.Array].Written) {
    SmallVector<Metadata *> Rest = LaneScopes;
    Rest.erase(Rest.begin() + *Site.Lane);
    Own = MDNode::concatenate(
        Own, MDNode::get(B.getContext(), LaneScopes[*Site.Lane]));
    Apart = MDNode::concatenate(Apart, MDNode::get(B.getContext(), Rest));
  }
  auto Annotate = [&](Instruction &I) {
    I.setMetadata(LLVMContext::MD_alias_scope, Own);
    I.setMetadata(LLVMContext::MD_noalias, Apart);
    // Lets a GPU use its read-only cache.
    if (E.For == Flavor::Device && !P.M.Arrays[A.Array].Written &&
        !P.MayEqual[A.Array])
      I.setMetadata(LLVMContext::MD_invariant_load,
                    MDNode::get(B.getContext(), {}));
  };
  return emitAccess(E, getLoadStoreType(A.Inst), Pointer, Site.Stored, Known,
                    Annotate);
}

Value *AccessEmitter::inBuffer(const AccessSite &Site) {
  Entry::ArrayArguments &A = E.Arrays[P.M.Accesses[Site.Index].Array];
  return B.CreatePtrAdd(
      B.CreatePtrAdd(A.Buffer, B.CreateSub(Site.Base, A.Origin)), Site.Offset);
}

/// The distance from the start of the window.
Value *AccessEmitter::inWindow(const AccessSite &Site) {
  Entry::ArrayArguments &A = E.Arrays[P.M.Accesses[Site.Index].Array];
  return B.CreateAdd(B.CreateSub(Site.Base, A.Begin), Site.Offset);
}

Value *AccessEmitter::inSlice(const AccessSite &Site, Value *Slice) {
  Entry::ArrayArguments &A = E.Arrays[P.M.Accesses[Site.Index].Array];
  return B.CreatePtrAdd(B.CreatePtrAdd(A.Aux, B.CreateMul(Slice, A.SliceBytes)),
                        inWindow(Site));
}

static Value *isOutside(IRBuilder<> &B, Value *Distance, Value *Size,
                        unsigned Bytes) {
  return B.CreateICmpUGE(Distance,
                         B.CreateBinaryIntrinsic(Intrinsic::usub_sat, Size,
                                                 B.getInt64(Bytes - 1)));
}

Value *AccessEmitter::privateAccess(const AccessSite &Site) {
  const Access &A = P.M.Accesses[Site.Index];
  Value *Size = E.Arrays[A.Array].Size;
  Alignments Known = alignmentsOf(A);
  if (P.M.Arrays[A.Array].Temporary) {
    AccessSite Safe = Site;
    if (P.Speculates)
      Safe.Offset = B.CreateSelect(isOutside(B, Site.Offset, Size, A.Bytes),
                                   B.getInt64(0), Site.Offset);
    return plainAccess(Safe, inSlice(Safe, E.Thread), Known);
  }
  if (P.checksWindow(Site.Index))
    E.Emit.rarely(isOutside(B, inWindow(Site), Size, A.Bytes), [&] {
      E.fail(abi::FailRarePath);
      B.CreateBr(Site.Abandon);
    });
  // A slice starts with the window's first byte, however that was aligned.
  for (unsigned Write : P.Privatizations[A.Array].Filling) {
    Alignments First = alignmentsOf(P.M.Accesses[Write]);
    Known = {std::min(Known.Promised, First.Promised),
             std::min(Known.Proven, First.Proven)};
  }
  return plainAccess(
      Site,
      B.CreateSelect(Site.IsLast, inBuffer(Site), inSlice(Site, E.Thread)),
      Known);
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
        B.CreateAtomicCmpXchg(Word, Old, New, Align(4), Relaxed, Relaxed), 0);
  };
  auto ConflictIf = [&](Value *Condition) {
    E.Emit.rarely(Condition, [&] {
      E.fail(abi::FailConflict);
      B.CreateRetVoid(); // No retry will help, so the thread's work is over.
    });
  };
  auto IsForeign = [&](Value *Old) {
    return B.CreateAnd(B.CreateIsNotNull(Old),
                       B.CreateICmpNE(B.CreateLShr(Old, 1), Owner));
  };
  Value *First = B.CreateLShr(inWindow(Site), Log2_32(Granule));
  for (unsigned Part = 0; Part < A.Bytes / Granule; ++Part) {
    Value *Word =
        B.CreatePtrAdd(E.Arrays[A.Array].Aux,
                       B.CreateShl(B.CreateAdd(First, B.getInt64(Part)), 2));
    Value *Seen = B.CreateLoad(B.getInt32Ty(), Word, /*isVolatile=*/true);
    E.Emit.when(B.CreateICmpNE(Seen, Writer), [&] {
      if (Site.Stored)
        return ConflictIf(IsForeign(B.CreateAtomicRMW(
            AtomicRMWInst::Xchg, Word, Writer, Align(4), Relaxed)));
      Value *Old = Swap(Word, B.getInt32(0), Reader);
      E.Emit.when(B.CreateAnd(IsForeign(Old), B.CreateICmpNE(Old, Shared)),
                  [&] {
                    Value *Expected = B.CreateAnd(Old, ~1U);
                    Value *Now = Swap(Word, Expected, Shared);
                    ConflictIf(B.CreateAnd(B.CreateICmpNE(Now, Expected),
                                           B.CreateICmpNE(Now, Shared)));
                  });
    });
  }
}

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

Value *AccessEmitter::sharedAccess(const AccessSite &Site) {
  const Access &A = P.M.Accesses[Site.Index];
  if (P.Privatizations[A.Array].Kind == Privatization::Accumulated) {
    accumulate(Site);
    return nullptr;
  }
  if (P.Privatizations[A.Array].Kind == Privatization::Claimed)
    claim(Site);
  Alignments Known = alignmentsOf(A);
  Known.Proven = std::max(Known.Proven, Site.Alignment);
  return plainAccess(Site, inBuffer(Site), Known);
}

Value *AccessEmitter::loadIfPresent(const AccessSite &Site) {
  const Access &A = P.M.Accesses[Site.Index];
  Entry::ArrayArguments &In = E.Arrays[A.Array];
  Value *Distance = B.CreateFreeze(
      B.CreateAdd(B.CreateSub(Site.Base, In.Origin), Site.Offset));
  // What is no element may have any alignment.
  if (A.Table || P.M.Symbols->hasVariant(A.Offset))
    Distance = B.CreateAnd(Distance, -A.Alignment.value());
  Distance = B.CreateSelect(isOutside(B, Distance, In.Bytes, A.Bytes),
                            B.getInt64(0), Distance);
  return plainAccess(Site, B.CreatePtrAdd(In.Buffer, Distance),
                     alignmentsOf(A));
}

Value *AccessEmitter::emit(const AccessSite &Site) {
  const Access &A = P.M.Accesses[Site.Index];
  const Privatization &Priv = P.Privatizations[A.Array];
  if (Priv.Kind == Privatization::Private)
    return privateAccess(Site);
  if (Priv.Kind == Privatization::Accumulated && !Site.Stored)
    return identityOf(Priv.Combine, Priv.Element);
  if (!P.checksWindow(Site.Index))
    return sharedAccess(Site);

  // After a missed store the iteration goes on, to find more of the window.
  BasicBlock *After = Site.Stored ? E.Emit.newBlock() : Site.Abandon;
  E.Emit.rarely(
      isOutside(B, inWindow(Site), E.Arrays[A.Array].Size, A.Bytes), [&] {
        E.recordMiss(A.Array, B.CreateAdd(Site.Base, Site.Offset), A.Bytes);
        B.CreateBr(After);
      });
  Value *Result = sharedAccess(Site);
  if (Site.Stored) {
    B.CreateBr(After);
    B.SetInsertPoint(After);
  }
  return Result;
}

void AccessEmitter::mergeReplicas() {
  for (size_t Index = 0; Index < P.Privatizations.size(); ++Index) {
    const Privatization &Priv = P.Privatizations[Index];
    if (Priv.Kind != Privatization::Accumulated)
      continue;
    Entry::ArrayArguments &A = E.Arrays[Index];
    Value *Granule = B.getInt64(Priv.Granule);
    Value *Identity = identityOf(Priv.Combine, Priv.Element);
    Value *Total = E.slot(Priv.Element);
    auto MergeAt = [&](Value *Distance) {
      B.CreateStore(Identity, Total);
      E.Emit.loop(B.getInt64(0), A.Replicas, B.getInt64(1), [&](Value *Slice) {
        Value *Part = B.CreateLoad(
            Priv.Element,
            B.CreatePtrAdd(A.Aux, B.CreateAdd(B.CreateMul(Slice, A.SliceBytes),
                                              Distance)));
        B.CreateStore(
            combine(B, Priv.Combine, B.CreateLoad(Priv.Element, Total), Part),
            Total);
      });
      // A bin that nothing fell into may not be ours to store to.
      Value *Sum = B.CreateLoad(Priv.Element, Total);
      E.Emit.when(B.CreateICmpNE(toWord(B, Sum), toWord(B, Identity)), [&] {
        Value *Bin = B.CreatePtrAdd(
            A.Buffer, B.CreateAdd(B.CreateSub(A.Begin, A.Origin), Distance));
        B.CreateStore(
            combine(B, Priv.Combine, B.CreateLoad(Priv.Element, Bin), Sum),
            Bin);
      });
    };
    Value *Count = B.CreateUDiv(A.Size, Granule), *Threads = E.threadCount();
    Value *First = E.Thread, *Step = Threads;
    if (E.For == Flavor::Host) {
      Value *Priv = B.CreateUDiv(B.CreateAdd(Count, Threads), Threads);
      First = B.CreateMul(E.Thread, Priv);
      Count = E.Emit.min(Count, B.CreateAdd(First, Priv));
      Step = B.getInt64(1);
    }
    E.Emit.loop(First, Count, Step,
                [&](Value *Bin) { MergeAt(B.CreateMul(Bin, Granule)); });
  }
}
