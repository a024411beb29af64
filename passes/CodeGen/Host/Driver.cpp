//===- Driver.cpp - The host loops that launch a unit's kernels -----------===//

#include "CodeGen/Common/Ordered.h"
#include "CodeGen/Host/Unit.h"

using namespace llvm;
using namespace offload;

ParameterList offload::driverParameters(const Plan &P) {
  ParameterList Result;
  for (const Kernel *K : P.Kernels)
    Result.insert(K->Parameters.begin(), K->Parameters.end());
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

/// The outermost loop that a kernel without a grid runs.
static DebugLoc serialLoopOf(const Kernel &K, Model &M) {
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

/// See abi::DriverWords::HasTrips.
static Value *emitKernelTrips(Emitter &Emit, const Kernel &K) {
  constexpr int64_t Unknown = 8;
  Value *Longest = Emit.B.getInt64(K.Lengths.empty() ? Unknown : 0);
  for (const isl::pw_aff &Last : K.Lengths)
    Longest = Emit.max(Longest, Emit.count(Last));
  return Longest;
}

/// The words for one launch, after the parameters. Gives its three extents.
static std::array<Value *, 3> describeLaunch(Emitter &Emit, const Kernel &K,
                                             ArrayRef<Value *> Steps,
                                             MutableArrayRef<Value *> Words) {
  IRBuilder<> &B = Emit.B;
  abi::DriverWords Layout = K.words();
  // Launches that differ only in a counter that nothing reads are equal, which
  // lets the runtime replay them.
  for (auto [Index, Dim] : enumerate(K.Host)) {
    Emit.bind(Dim->Id, Steps[Index]);
    Words[Layout.step(Index)] =
        K.UsedSteps >> Index & 1 ? Steps[Index] : B.getInt64(0);
  }
  std::array<Value *, 3> Extents;
  Extents.fill(B.getInt64(1));
  for (auto [Index, Dim] : enumerate(K.Grid)) {
    Value *Origin = Emit.emit(Dim->Least);
    Value *Extent =
        Emit.add(Emit.subtract(Emit.emit(Dim->Most), Origin), B.getInt64(1));
    Words[Layout.origin(Index)] = Origin;
    Words[Layout.extent(Index)] = Extent;
    Value *&Axis = Extents[K.axisOf(Index)];
    Axis = Emit.multiply(Axis, Extent);
  }
  if (Layout.HasTrips)
    Words[Layout.trips()] = emitKernelTrips(Emit, K);
  return Extents;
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

  auto KernelAt = [](const Stop &To) { return To.At.as<Launch>()->Of.get(); };
  scanOrdered(
      Emit, P.M.Isl, P.Root, P.M.Isl.universe(),
      [&](const Stop &To) { return KernelAt(To)->Launches; },
      [&](const Stop &To, Emitter::Counters Steps) {
        const Kernel &K = *KernelAt(To);
        SmallVector<Value *> Passed;
        for (Value *V : K.Parameters)
          Passed.push_back(Words[V]);
        Passed.resize(K.words().size());
        std::array<Value *, 3> Extents =
            describeLaunch(Emit, K, Steps(), Passed);
        if (K.Grid.empty() && K.ThreadDepth && P.Aim != Plan::Goal::Gpu)
          RT.call(B, "serial_launch",
                  {F->getArg(0), RT.site(serialLoopOf(K, P.M), Caller,
                                         "loop-carried-dependence")});
        Value *GoesOn = RT.call(
            B, "launch",
            {F->getArg(0), B.getInt64(find(P.Kernels, &K) - P.Kernels.begin()),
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

Function *offload::emitSlicer(Plan &P, Kernel &K, Runtime &RT) {
  const SlicePlan &Slice = *K.Slice;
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
  for (auto [Index, Dim] : enumerate(K.Host))
    Emit.bind(Dim->Id, Steps.emplace_back(
                           loadWord(B, F->getArg(0), K.words().step(Index))));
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
