//===- Accesses.cpp - Loads and stores as a kernel makes them -------------===//

#include "CodeGen/Kernel/Accesses.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;
using namespace offload;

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
  bool HasBlocks = E.For == Flavor::Device && !E.V.hasGroups();
  for (unsigned Lane = 0;
       HasBlocks && Lane < E.V.Shape.Tile[0] * E.V.Shape.Tile[1]; ++Lane)
    LaneScopes.push_back(Metadata.createAnonymousAliasScope(Lanes));
}

static Alignments alignmentsOf(const Access &A) {
  return {getLoadStoreAlignment(A.Inst), A.Alignment};
}

static Alignments leastOf(Alignments X, Alignments Y) {
  return {std::min(X.Promised, Y.Promised), std::min(X.Proven, Y.Proven)};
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
    // Another thread may be storing the mark just then.
    if (auto *Load = dyn_cast<LoadInst>(&I);
        Load && P.Privatizations[A.Array].Kind == Privatization::Marked)
      Load->setVolatile(true);
    if (E.For == Flavor::Device && P.EarlyLoads.contains(Site.Index))
      I.setMetadata(neutral::EarlyLoad, MDNode::get(B.getContext(), {}));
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

Value *AccessEmitter::isOutside(Value *Distance, Value *Size, unsigned Bytes) {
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
    if (P.speculates())
      Safe.Offset = B.CreateSelect(isOutside(Site.Offset, Size, A.Bytes),
                                   B.getInt64(0), Site.Offset);
    return plainAccess(Safe, inSlice(Safe, E.Thread), Known);
  }
  if (P.checksWindow(Site.Index))
    E.Emit.rarely(isOutside(inWindow(Site), Size, A.Bytes), [&] {
      E.fail(abi::FailRarePath);
      B.CreateBr(Site.Abandon);
    });
  // A slice starts with the window's first byte, however that was aligned.
  for (unsigned Write : P.Privatizations[A.Array].Filling)
    Known = leastOf(Known, alignmentsOf(P.M.Accesses[Write]));
  return plainAccess(
      Site,
      B.CreateSelect(Site.IsLast, inBuffer(Site), inSlice(Site, E.Thread)),
      Known);
}

/// The snapshot starts with the window's first byte, however that was aligned.
Value *AccessEmitter::snapshotAccess(const AccessSite &Site) {
  const Access &A = P.M.Accesses[Site.Index];
  Alignments Known = alignmentsOf(A);
  for (unsigned Each : P.M.Arrays[A.Array].Accesses)
    Known = leastOf(Known, alignmentsOf(P.M.Accesses[Each]));
  // Claims, if there are any, take the place of a first slice.
  return emitAccess(E, A.Inst->getType(), inSlice(Site, B.getInt64(1)), nullptr,
                    Known);
}

Value *AccessEmitter::sharedAccess(const AccessSite &Site) {
  const Access &A = P.M.Accesses[Site.Index];
  const Privatization &Priv = P.Privatizations[A.Array];
  if (Priv.Kind == Privatization::Accumulated)
    return replicaAccess(Site);
  if (is_contained(Priv.FromSnapshot, Site.Index))
    return snapshotAccess(Site);
  if (Priv.Kind == Privatization::Claimed) {
    checkBehindReads(Site);
    Priv.AllowsEqualStores ? claimValue(Site) : claim(Site);
  }
  if (Priv.Kind == Privatization::Marked && Site.Stored)
    checkMark(Site);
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
  Distance = B.CreateSelect(isOutside(Distance, In.Bytes, A.Bytes),
                            B.getInt64(0), Distance);
  return plainAccess(Site, B.CreatePtrAdd(In.Buffer, Distance),
                     alignmentsOf(A));
}

Value *AccessEmitter::emit(const AccessSite &Site) {
  const Access &A = P.M.Accesses[Site.Index];
  const Privatization &Priv = P.Privatizations[A.Array];
  if (Priv.Kind == Privatization::Private)
    return privateAccess(Site);
  if (Priv.Kind == Privatization::Accumulated && !Site.Stored) {
    if (Priv.Merge == Privatization::Merging::Combine)
      return identityOf(Priv.Combine, Priv.Element);
    if (Priv.Merge == Privatization::Merging::LastWrite)
      return stampedAccess(Site);
  }
  if (!P.checksWindow(Site.Index))
    return sharedAccess(Site);

  // After a missed store the iteration goes on, to find more of the window.
  BasicBlock *After = Site.Stored ? E.Emit.newBlock() : Site.Abandon;
  E.Emit.rarely(
      isOutside(inWindow(Site), E.Arrays[A.Array].Size, A.Bytes), [&] {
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
