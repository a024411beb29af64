//===- Driver.cpp - The host loops that launch a unit's kernels -----------===//

#include "CodeGen/Host/Unit.h"

using namespace llvm;
using namespace offload;

ParameterList offload::driverParameters(const Plan &P) {
  ParameterList Result;
  for (const KernelPlan &K : P.Kernels)
    Result.insert(K.Parameters.begin(), K.Parameters.end());
  for (const Symbol &A : P.M.Symbols->all())
    if (A.Value && !isa<ConstantData>(A.Value))
      Result.insert(A.Value);
  return Result;
}

static Value *loadWord(IRBuilder<> &B, Value *Words, size_t Index) {
  return B.CreateLoad(B.getInt64Ty(),
                      B.CreateConstGEP1_64(B.getInt64Ty(), Words, Index));
}

static Function *startFunction(IRBuilder<> &B, Module &M, const Twine &Name,
                               Type *Result, ArrayRef<Type *> Parameters) {
  Function *F = Function::Create(FunctionType::get(Result, Parameters, false),
                                 GlobalValue::InternalLinkage, Name, M);
  F->setDoesNotThrow();
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", F));
  return F;
}

/// When each launch happens: the kernel's places, with its host loops between.
static isl::map launchTimes(const KernelPlan &K, const isl::id &Name,
                            size_t Levels) {
  SmallVector<isl::id, 4> Ids;
  for (const KernelPlan::Level &Level : K.Host)
    Ids.push_back(Level.Id);
  isl::map Times = isl::map::from_domain(toDimensions(K.Launches, Ids))
                       .add_dims(isl::dim::out, Levels);
  unsigned Loop = 0;
  for (size_t Level = 0; Level < Levels; ++Level)
    if (Level < K.Order.size() && !K.Order[Level])
      Times = Times.equate(isl::dim::in, Loop++, isl::dim::out, Level);
    else
      Times = Times.fix_si(isl::dim::out, Level,
                           Level < K.Order.size() ? *K.Order[Level] : 0);
  return Times.set_tuple_id(isl::dim::in, Name);
}

/// The outermost loop that a kernel without a grid runs.
static DebugLoc serialLoopOf(const KernelPlan &K, Model &M) {
  const Statement &S = **max_element(K.Body, [](auto *A, auto *B) {
    return A->Counters.size() + A->InnerDepth <
           B->Counters.size() + B->InnerDepth;
  });
  for (Loop *L : M.U.Loops.getLoopsInPreorder())
    if (L->contains(S.Parent) ? L->getLoopDepth() > K.Host.size()
                              : is_contained(S.Blocks, L->getHeader()))
      return L->getStartLoc();
  return S.Parent->getStartLoc();
}

/// At most, of the loop that a tile cuts into strips.
static Value *emitStagedTrips(Emitter &Emit, const Plan &P,
                              const TilePlan &Tile) {
  for (auto [L, Cost] : zip(P.M.U.Loops.getLoopsInPreorder(), P.Costs))
    if (L == Tile.Stages[0].Along && !Cost.LastCount.is_null())
      return Emit.count(Cost.LastCount);
  return Emit.B.getInt64(Tile.Strip);
}

Function *offload::emitDriver(Plan &P, Runtime &RT, const Function &Caller) {
  IRBuilder<> B(RT.M.getContext());
  Function *F = startFunction(B, RT.M, "offload.driver", B.getVoidTy(),
                              {B.getPtrTy(), B.getPtrTy()});
  DenseMap<Value *, Value *> Words;
  ParameterList Parameters = driverParameters(P);
  for (auto [Index, V] : enumerate(Parameters))
    Words[V] = loadWord(B, F->getArg(1), Index);
  Emitter Emit(B, *P.M.Symbols,
               [&](Value *V) { return fromWord(B, Words[V], V->getType()); });

  size_t Levels = 1;
  for (const KernelPlan &K : P.Kernels)
    Levels = std::max(Levels, K.Order.size());
  isl::union_map Schedule = isl::union_map::empty(isl::ctx(P.M.Isl.get()));
  for (KernelPlan &K : P.Kernels)
    Schedule = Schedule.unite(launchTimes(K, P.M.Isl.id("launch", &K), Levels));

  Emit.scan(
      Schedule, P.M.Isl.universe(),
      [&](const isl::id &Name, Emitter::Counters Of) {
        SmallVector<Value *, 4> Steps = Of();
        const auto &K = *static_cast<KernelPlan *>(isl_id_get_user(Name.get()));
        SmallVector<Value *> Passed;
        for (Value *V : K.Parameters)
          Passed.push_back(Words[V]);
        // Launches that differ only in a counter that nothing reads are equal,
        // which lets the runtime replay them.
        for (auto [Index, Level] : enumerate(K.Host)) {
          Emit.bind(Level.Id, Steps[Index]);
          Passed.push_back(K.UsedSteps >> Index & 1 ? Steps[Index]
                                                    : B.getInt64(0));
        }
        SmallVector<Value *, 3> Extents;
        for (const KernelPlan::Axis &Axis : K.Grid) {
          Value *Origin = Emit.emit(Axis.Least);
          Extents.push_back(Emit.add(
              Emit.subtract(Emit.emit(Axis.Most), Origin), B.getInt64(1)));
          Passed.append({Origin, Extents.back()});
        }
        if (K.Tile)
          Passed.push_back(emitStagedTrips(Emit, P, *K.Tile));
        Extents.resize(3, B.getInt64(1));
        if (K.Grid.empty() && K.ThreadDepth)
          RT.call(B, "serial_launch",
                  {F->getArg(0), RT.site(serialLoopOf(K, P.M), Caller,
                                         "loop-carried-dependence")});
        Value *GoesOn =
            RT.call(B, "launch",
                    {F->getArg(0), B.getInt64(&K - P.Kernels.data()),
                     storeWords(B, Extents), storeWords(B, Passed)},
                    B.getInt64Ty());
        Emit.when(B.CreateIsNull(GoesOn), [&] { B.CreateRetVoid(); });
      });
  B.CreateRetVoid();
  return F;
}

std::array<Value *, 6> offload::emitSpan(Emitter &Emit, const SpanPlan &Span) {
  IRBuilder<> &B = Emit.B;
  Value *One = B.getInt64(1);
  ArrayRef<Box::Side> Sides = Span.Bytes.Sides;
  auto [Offset, Last] = Emit.hull(Sides.take_back(Span.Merged));
  Value *Width = Emit.add(Emit.subtract(Last, Offset), One);
  Value *Strides[2] = {B.getInt64(0), B.getInt64(0)}, *Counts[2] = {One, One};
  for (auto [Index, Side] : enumerate(reverse(Sides.drop_back(Span.Merged)))) {
    Value *First = Emit.emit(Side.Least);
    Strides[Index] = Emit.emit(Side.Stride);
    Counts[Index] = Emit.add(Emit.subtract(Emit.emit(Side.Most), First), One);
    Offset = Emit.add(Offset, Emit.multiply(First, Strides[Index]));
  }
  Width =
      B.CreateSelect(Emit.contains(Span.Bytes.Present), Width, B.getInt64(0));
  return {Offset, Width, Strides[0], Strides[1], Counts[0], Counts[1]};
}

Function *offload::emitSlicer(Plan &P, unsigned Kernel, Runtime &RT) {
  KernelPlan &K = P.Kernels[Kernel];
  const SlicePlan &Slice = *P.Slices[Kernel];
  IRBuilder<> B(RT.M.getContext());
  Type *Word = B.getInt64Ty();
  Function *F = startFunction(B, RT.M, "offload.slice", Word,
                              {B.getPtrTy(), Word, Word, B.getPtrTy()});
  F->addFnAttr(Attribute::Cold);
  Emitter Emit(B, *P.M.Symbols, [&](Value *V) {
    size_t Index = find(K.Parameters, V) - K.Parameters.begin();
    return fromWord(B, loadWord(B, F->getArg(0), Index), V->getType());
  });
  Emit.watchOverflow();
  SmallVector<WeakTrackingVH, 2> Steps;
  for (auto [Index, Level] : enumerate(K.Host))
    Emit.bind(Level.Id, Steps.emplace_back(loadWord(
                            B, F->getArg(0), K.Parameters.size() + Index)));
  Emit.bind(Slice.First, F->getArg(1));
  Emit.bind(Slice.Last, F->getArg(2));

  uint64_t Position = 0;
  auto Put = [&](Value *V) {
    B.CreateStore(V, B.CreateConstGEP1_64(Word, F->getArg(3), Position++));
  };
  std::array<Value *, 6> Empty;
  Empty.fill(B.getInt64(0));
  for (const std::optional<SpanPlan> &Span : Slice.Spans)
    for_each(Span ? emitSpan(Emit, *Span) : Empty, Put);
  for (size_t HoistedAccess = 0; HoistedAccess < P.HoistedAccesses;
       ++HoistedAccess)
    for_each(Empty, Put);
  B.CreateRet(B.CreateZExt(B.CreateNot(Emit.overflowed()), Word));
  P.M.U.S.Passes.simplify(*F);
  noteUsedSteps(K, Steps);
  return F;
}
