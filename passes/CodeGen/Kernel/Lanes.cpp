//===- Lanes.cpp - The points that one thread runs side by side -----------===//

#include "CodeGen/Kernel/Lanes.h"
#include "Mapping/Locality.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace offload;

Lanes::Lanes(Entry &E, AccessEmitter &Accesses, const Node &Top,
             const Position &Here)
    : Tile(*Top.as<Lockstep>()), Facts(*Tile.Facts), Below(&Top.child()), E(E),
      B(E.B), M(E.P.M), Accesses(Accesses), Here(Here),
      Points(Facts.Points.gist(Here.context())) {
  for (const Band *Loop; (Loop = Below->as<Band>()) && Loop->Count;
       Below = &Below->child()) {
    unsigned Axis = Loop->Dim != Facts.Dims[0];
    Sizes[Axis] *= Loop->Count;
    if (Loop->Bind == Binding::Thread) {
      Threads[Axis] = Loop;
    } else if (Loop->Bind == Binding::Vector && E.For == Flavor::Host) {
      Width = Loop->Count;
    } else {
      for (unsigned Outer : std::exchange(Offsets[Axis], {}))
        for (unsigned Index = 0; Index < Loop->Count; ++Index)
          Offsets[Axis].push_back(Outer + Index * Loop->Step);
    }
  }
  for (auto [Dim, First] : zip_first(Facts.Dims, Corner))
    First = Here.rangeOf(Dim).First;
}

Value *Lanes::hasPoints() {
  isl::set Within = Here.context().intersect(Facts.Points);
  for (auto [Axis, Dim] : enumerate(Facts.Dims)) {
    isl::id First = M.Isl.freshId("corner");
    E.Emit.bind(First, Corner[Axis]);
    isl::pw_aff Place = isl::pw_aff(parameter(Dim->Id)).sub(parameter(First));
    Within = Within.intersect(nonNegative(Place))
                 .intersect(nonNegative(
                     Place.neg().add_constant(M.Isl.value(Sizes[Axis] - 1))))
                 .project_out_param(Dim->Id);
  }
  return E.Emit.contains(Within);
}

Value *Lanes::isWhole() {
  assert(Facts.Dims.size() == 1 && "only blocks are run one by one");
  const DimensionRef &Dim = Facts.Dims[0];
  Value *Last = E.Emit.add(Corner[0], B.getInt64(Sizes[0] - 1));
  Value *Whole = B.CreateICmpSLT(Last, Position(E).rangeOf(Dim).End);
  isl::pw_aff Time = parameter(Dim->Id);
  isl::set InLaunch = nonNegative(Time.sub(Dim->Least))
                          .intersect(nonNegative(Dim->Most.sub(Time)));
  isl::set Rest = pieces(InLaunch) <= 2 ? Points.gist(InLaunch) : Points;
  // A convex set holds all that lies between two of its points.
  unsigned Step = pieces(Facts.Points) == 1 ? Sizes[0] - 1 : 1;
  for (unsigned Place = 0; Place < Sizes[0]; Place += Step) {
    E.Emit.bind(Dim->Id, E.Emit.add(Corner[0], B.getInt64(Place)));
    Whole = B.CreateAnd(Whole, E.Emit.contains(Rest));
  }
  return Whole;
}

Value *Lanes::isAligned() {
  Value *Stray = B.getInt64(0);
  E.Emit.bind(Facts.Dims[0]->Id, Position(E).rangeOf(Facts.Dims[0]).First);
  for (const auto &[Index, Wide] : Tile.Wide) {
    if (Wide.Distance)
      continue;
    bindGivens(E.Emit, Here.inLockstep(Facts).givens(*Wide.In));
    AccessSite Site = siteOf(Index, 0);
    Stray = B.CreateOr(Stray, B.CreateAnd(B.CreateAdd(Site.Base, Site.Offset),
                                          Wide.Alignment.value() - 1));
  }
  return B.CreateIsNull(Stray);
}

void Lanes::start() {
  refresh();
  if (E.For != Flavor::Host || !isMasked())
    return;
  const DimensionRef &X = Facts.Dims[0], &Y = Facts.Dims[1];
  isl::set Row = toDimensions(Facts.Points, X->Id);
  isl::pw_aff Least = lowest(Row, 0), Most = highest(Row, 0);
  for (unsigned Offset : Offsets[1]) {
    Value *Time = E.Emit.add(Corner[1], B.getInt64(Offset));
    E.Emit.bind(Y->Id, Time);
    Value *Exists = B.CreateAnd(B.CreateICmpSLT(Time, Here.rangeOf(Y).End),
                                E.Emit.contains(Row.params()));
    Value *End = E.Emit.min(E.Emit.add(E.Emit.emit(Most), B.getInt64(1)),
                            Here.rangeOf(X).End);
    Rows.push_back(
        {B.CreateSelect(Exists, E.Emit.max(E.Emit.emit(Least), Corner[0]),
                        Corner[0]),
         B.CreateSelect(Exists, End, Corner[0])});
  }
}

void Lanes::refresh() {
  if (E.V.hasGroups())
    InGroup = {E.placeInGroup(0), E.placeInGroup(1)};
}

std::array<Value *, 2> Lanes::placeOf(unsigned Lane) {
  std::array<Value *, 2> Place{};
  for (unsigned Axis : {0, 1}) {
    Place[Axis] = B.getInt64(Offsets[Axis][Lane % Offsets[Axis].size()]);
    Lane /= Offsets[Axis].size();
    if (const Band *Loop = Threads[Axis])
      Place[Axis] = E.Emit.add(
          E.Emit.multiply(B.CreateURem(InGroup[Axis], B.getInt64(Loop->Count)),
                          B.getInt64(Loop->Step)),
          Place[Axis]);
  }
  return Place;
}

void Lanes::bind(unsigned Lane) {
  std::array<Value *, 2> Place = placeOf(Lane);
  for (auto [Axis, Dim] : enumerate(Facts.Dims))
    E.Emit.bind(Dim->Id, E.Emit.add(Corner[Axis], Place[Axis]));
}

Value *Lanes::exists(unsigned Lane) {
  bind(Lane);
  Value *Exists = E.Emit.contains(Points);
  Position Launch(E);
  for (auto [Axis, Dim] : enumerate(Facts.Dims)) {
    Exists = B.CreateAnd(
        B.CreateICmpSLT(E.Emit.bound(Dim->Id), Launch.rangeOf(Dim).End),
        Exists);
    // The other threads only help to load.
    if (Threads[Axis] && Threads[Axis]->Count < E.V.Shape.Group[Axis])
      Exists = B.CreateAnd(
          B.CreateICmpULT(InGroup[Axis], B.getInt64(Threads[Axis]->Count)),
          Exists);
  }
  return Exists;
}

AccessSite Lanes::siteOf(unsigned Index, unsigned Lane) {
  const Access &A = M.Accesses[Index];
  Value *Base = A.Table ? ifPresent(siteOf(*A.Table, Lane), Lane, false)
                        : toWord(B, E.parameter(M.Arrays[A.Array].Base));
  return {Index, Base, E.Emit.emit(A.Offset)};
}

Value *Lanes::onHost(const AccessSite &Site, unsigned Lane, bool Varies) {
  const Access &A = M.Accesses[Site.Index];
  Type *T = getLoadStoreType(A.Inst);
  auto [First, End] = Rows[Lane / Offsets[0].size()];
  if (!Varies) {
    AllocaInst *Result = E.slot(T);
    B.CreateStore(Constant::getNullValue(T), Result);
    E.Emit.when(B.CreateICmpSLT(First, End),
                [&] { B.CreateStore(Accesses.emit(Site), Result); });
    return B.CreateLoad(T, Result);
  }

  Value *Times =
      B.CreateAdd(splat(E.Emit.add(Corner[0], placeOf(Lane)[0])), steps());
  return asVector(Site, B.CreateAnd(B.CreateICmpSGE(Times, splat(First)),
                                    B.CreateICmpSLT(Times, splat(End))));
}

Value *Lanes::steps() {
  return B.CreateStepVector(FixedVectorType::get(B.getInt64Ty(), Width));
}

/// The site is that of the lane's first point.
Value *Lanes::asVector(const AccessSite &Site, Value *Mask) {
  const Access &A = M.Accesses[Site.Index];
  const Statement &S = **find_if(E.K.Body, [&](const Statement *Each) {
    return is_contained(Each->Accesses, Site.Index);
  });
  unsigned Counter = M.Values->counter(Facts.loop(S, 0));
  Polynomial Stride =
      A.Offset.substitute(Counter, Polynomial::symbol(Counter) + 1) - A.Offset;
  Value *Pointer = Accesses.inBuffer(Site);
  Type *Wide = FixedVectorType::get(getLoadStoreType(A.Inst), Width);
  Value *Idle = Constant::getNullValue(Wide);
  if (Stride == Polynomial(A.Bytes))
    return Site.Stored
               ? B.CreateMaskedStore(Site.Stored, Pointer, Align(1), Mask)
               : B.CreateMaskedLoad(Wide, Pointer, Align(1), Mask, Idle);
  Pointer = B.CreateGEP(B.getInt8Ty(), Pointer,
                        B.CreateMul(steps(), splat(E.Emit.emit(Stride))));
  return Site.Stored
             ? B.CreateMaskedScatter(Site.Stored, Pointer, Align(1), Mask)
             : B.CreateMaskedGather(Wide, Pointer, Align(1), Mask, Idle);
}

Value *Lanes::ifPresent(const AccessSite &Site, unsigned Lane, bool Varies) {
  if (E.For == Flavor::Host)
    return onHost(Site, Lane, Varies);
  if (!Site.Stored)
    return Accesses.loadIfPresent(Site);
  E.Emit.when(exists(Lane), [&] { Accesses.emit(Site); });
  return nullptr;
}

/// In a block whose points all exist.
Value *Lanes::inBlock(const Statement &S, AccessSite Site, unsigned Lane) {
  const Access &A = M.Accesses[Site.Index];
  const isl::id &Id = S.Counters[Facts.of(S).Depths[0]];
  unsigned Counter = M.Values->counter(Facts.loop(S, 0));
  // Multiplied out, one lane's next row is visibly the next lane's own.
  Polynomial Offset =
      A.Offset.substitute(Counter, Polynomial::symbol(Counter) + Lane);
  if (A.Proven && !M.Symbols->hasVariant(Offset) && Offset.isValid()) {
    Value *Own = E.Emit.bound(Id);
    E.Emit.bind(Id, Corner[0]);
    Site.Offset = E.Emit.emit(Offset);
    E.Emit.bind(Id, Own);
  }
  if (auto Found = Tile.Wide.find(Site.Index); Found != Tile.Wide.end()) {
    const Lockstep::WideAccess &Wide = Found->second;
    Site.Alignment =
        commonAlignment(Wide.Alignment, Wide.Distance + Lane * Wide.Stride);
  }
  return Accesses.emit(Site);
}

Value *Lanes::access(const Statement &S, AccessSite Site, unsigned Lane) {
  if (!isMasked() && Width == 1)
    return inBlock(S, Site, Lane);
  const Access &A = M.Accesses[Site.Index];
  Site.Lane.reset();
  bool Varies = A.Writes || Facts.of(S).Varying.contains(A.Inst);
  if (!isMasked())
    return Varies ? asVector(Site, splat(B.getTrue())) : Accesses.emit(Site);
  // Addresses that a load shared with a store would all wait in registers.
  if (!Lane) {
    SaveAndRestore Kept(InGroup);
    refresh();
    ForAccess = InGroup;
  }
  SaveAndRestore Own(InGroup, ForAccess);
  if (isAffine(M, A) && !A.Table) {
    bind(Lane);
    for (auto [Dim, Depth] : zip(Facts.Dims, Facts.of(S).Depths))
      E.Emit.bind(S.Counters[Depth], E.Emit.bound(Dim->Id));
    Site.Offset = E.Emit.emit(A.Offset);
  }
  return ifPresent(Site, Lane, Varies);
}
