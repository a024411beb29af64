//===- Kernels.cpp - Target-neutral kernels from a plan -------------------===//

#include "Kernel/Kernels.h"
#include "Kernel/Body.h"

using namespace llvm;
using namespace offload;

namespace {

/// Walks one thread over its share of a launch.
class Traversal {
public:
  Traversal(Entry &E, BodyEmitter &Body) : E(E), B(E.B), K(E.K), Body(Body) {}

  /// Threads stride over each axis.
  void overGrid(unsigned Axes);
  /// Threads stride over the flattened grid.
  void interleaved(Value *Threads);
  /// Each thread takes a contiguous run of the flattened grid.
  void contiguous(Value *Threads);

private:
  std::pair<Value *, Value *> flatRange();
  void bindAxes(Value *Flat, unsigned From);
  void bindAxis(unsigned Axis, Value *Step) {
    E.Emit.bind(K.Grid[Axis].Id, E.Emit.add(E.Origins[Axis], Step));
  }
  void runInstances(const isl::set *Run = nullptr);

  Entry &E;
  IRBuilder<> &B;
  const KernelPlan &K;
  BodyEmitter &Body;
};

} // namespace

/// Runs what the bound axes select. With Run, the first axis is not bound but a
/// loop over that set, placed innermost if that is where it vectorises.
void Traversal::runInstances(const isl::set *Run) {
  IslContext &Isl = E.P.M.Isl;
  isl::union_map Schedule = isl::union_map::empty(isl::ctx(Isl.get()));
  for (unsigned S = 0; S < K.Body.size(); ++S) {
    isl::map Times = isl::map::from_domain(K.instances(S, K.Grid.size() - (Run != nullptr)));
    auto Append = [&](isl::map Time) { Times = Times.flat_range_product(Time); };
    auto AppendRun = [&] {
      Append(isl::map::from_pw_aff(K.Times[S][K.Grid[0].Index]).intersect_range(*Run));
    };
    if (Run && !K.Contiguous)
      AppendRun();
    // Trailing constants order statements within one pass of that loop.
    size_t Loops = K.Times[S].size();
    while (Loops && all_of(K.Times, [&](auto &Each) {
             return constantValue(Each[Loops - 1]).has_value();
           }))
      --Loops;
    for (auto [Level, Time] : enumerate(K.Times[S])) {
      if (!Run || Level != K.Grid[0].Index)
        Append(isl::map::from_pw_aff(Time));
      if (Run && K.Contiguous && Level + 1 == Loops)
        AppendRun();
    }
    Schedule = Schedule.unite(Times);
  }

  isl::set Context = K.Launches;
  for (const KernelPlan::Axis &Axis : drop_begin(K.Grid, Run != nullptr)) {
    isl::pw_aff Position = parameter(Axis.Id);
    isl::set Within = Context.intersect(nonNegative(Position.sub(Axis.Least)))
                          .intersect(nonNegative(Axis.Most.sub(Position)));
    if (pieces(Within) <= 2)
      Context = Within;
  }
  // Only what the kernel takes may appear in its code.
  for (const Atom &A : E.P.M.Unknowns->all())
    if (A.Kind == Atom::Parameter && A.Value && !isa<Constant>(A.Value) &&
        !K.Parameters.contains(A.Value))
      Context = Context.project_out_param(A.Id);
  E.Emit.scan(Schedule, Context, [&](const isl::id &Name, ArrayRef<Value *> Counters) {
    Body.emit(**find_if(K.Body, [&](const Statement *S) {
      return S->Domain.get_tuple_id().get() == Name.get();
    }), Counters);
  });
}

void Traversal::overGrid(unsigned Axes) {
  if (!Axes)
    return runInstances();
  unsigned Axis = Axes - 1;
  Value *First = E.threadIndex(Axis), *End = E.Extents[Axis];
  if (Axes == K.Grid.size()) {
    First = B.CreateNSWAdd(First, E.Control.First);
    End = E.Control.Last;
  }
  E.Emit.loop(First, End, E.threadCount(Axis), [&](Value *Step) {
    bindAxis(Axis, Step);
    overGrid(Axis);
  });
  // Most threads make one pass, so unrolling it would only cost registers.
  for (BasicBlock *Header : predecessors(B.GetInsertBlock()))
    for (BasicBlock *Latch : drop_begin(cast<PHINode>(Header->front()).blocks())) {
      LLVMContext &C = B.getContext();
      Latch->getTerminator()->setMetadata(
          LLVMContext::MD_loop,
          makePostTransformationMetadata(
              C, nullptr, {},
              {MDNode::get(C, MDString::get(C, "llvm.loop.unroll.disable"))}));
    }
}

std::pair<Value *, Value *> Traversal::flatRange() {
  Value *Plane = B.getInt64(1);
  for (Value *Extent : drop_end(E.Extents))
    Plane = E.Emit.multiply(Plane, Extent);
  return {E.Emit.multiply(E.Control.First, Plane), E.Emit.multiply(E.Control.Last, Plane)};
}

void Traversal::bindAxes(Value *Flat, unsigned From) {
  for (unsigned Axis = From; Axis < K.Grid.size(); ++Axis) {
    bool IsLast = Axis + 1 == K.Grid.size();
    bindAxis(Axis, IsLast ? Flat : B.CreateURem(Flat, E.Extents[Axis]));
    if (!IsLast)
      Flat = B.CreateUDiv(Flat, E.Extents[Axis]);
  }
}

void Traversal::interleaved(Value *Threads) {
  auto [First, End] = flatRange();
  E.Emit.loop(B.CreateNSWAdd(First, E.Thread), End, Threads, [&](Value *Flat) {
    bindAxes(Flat, 0);
    runInstances();
  });
}

void Traversal::contiguous(Value *Threads) {
  // A run that is walked several times should stay in the first-level cache.
  constexpr int64_t LongestRepeatedRun = 1024;
  auto [Start, Stop] = flatRange();
  Value *Share = B.CreateUDiv(
      B.CreateAdd(B.CreateSub(Stop, Start), B.CreateSub(Threads, B.getInt64(1))), Threads);
  Value *First = B.CreateAdd(Start, B.CreateMul(E.Thread, Share));
  Value *End = E.Emit.min(Stop, B.CreateAdd(First, Share));

  IslContext &Isl = E.P.M.Isl;
  isl::id From = Isl.id("from"), To = Isl.id("to"), Step = Isl.id("step");
  isl::set Run = toDimensions(
      nonNegative(isl::pw_aff(parameter(Step)).sub(parameter(From)))
          .intersect(nonNegative(isl::pw_aff(parameter(To)).sub(parameter(Step)))),
      Step);
  E.Emit.repeat(
      First, [&](Value *Flat) { return B.CreateICmpSLT(Flat, End); },
      [&](Value *Flat) {
        Value *Column = Flat, *Length = B.CreateSub(End, Flat);
        if (K.Grid.size() > 1) {
          Column = B.CreateURem(Flat, E.Extents[0]);
          Length = E.Emit.min(Length, B.CreateSub(E.Extents[0], Column));
          bindAxes(B.CreateUDiv(Flat, E.Extents[0]), 1);
        }
        if (K.ThreadDepth && K.Contiguous)
          Length = E.Emit.min(Length, B.getInt64(LongestRepeatedRun));
        Value *Begin = E.Emit.add(E.Origins[0], Column);
        E.Emit.bind(From, Begin);
        E.Emit.bind(To, E.Emit.add(Begin, E.Emit.subtract(Length, B.getInt64(1))));
        runInstances(&Run);
        return B.CreateNSWAdd(Flat, Length);
      });
}

static void emitPlain(Entry &E) {
  States None(E);
  BodyEmitter Body(E, None, /*IsCounting=*/false);
  Traversal Walk(E, Body);
  if (E.K.Grid.empty())
    E.returnUnless(E.B.CreateIsNull(E.Thread));
  // Threads beside the grid's own axes would repeat its work.
  if (E.For == Flavor::Device)
    for (unsigned Axis = std::max<size_t>(E.K.Grid.size(), 1); Axis < 3; ++Axis)
      E.returnUnless(E.B.CreateIsNull(E.threadIndex(Axis)));
  if (E.For == Flavor::Host && !E.K.Grid.empty())
    Walk.contiguous(E.threadCount());
  else
    Walk.overGrid(E.K.Grid.size());
}

static void emitFold(Entry &E, bool IsCounting) {
  IRBuilder<> &B = E.B;
  E.returnUnless(B.CreateICmpULT(E.Thread, E.Control.Threads));
  States Folds(E);
  States::State Start = Folds.identity();
  bool IsScan = E.P.M.isScan();
  if (IsScan && !IsCounting)
    Start = Folds.mix(Folds.load(E.Control.Out, E.Thread), Start);
  Folds.setCurrent(
      Folds.initial(B.CreateIsNull(B.CreateOr(E.Thread, E.Control.First)), Start));

  BodyEmitter Body(E, Folds, IsCounting);
  Body.Finish = E.Emit.newBlock();
  Traversal Walk(E, Body);
  if (E.For == Flavor::Host || IsScan)
    Walk.contiguous(E.Control.Threads);
  else
    Walk.interleaved(E.Control.Threads);
  B.CreateBr(Body.Finish);
  B.SetInsertPoint(Body.Finish);
  Folds.store(Folds.current(), E.Control.Out, E.Thread);
}

SmallVector<Entries, 0> offload::generateKernels(Plan &P, Module &Into, Flavor For,
                                                 StringRef Prefix) {
  SmallVector<Entries, 0> Result;
  for (const KernelPlan &K : P.Kernels) {
    std::string Name = Prefix.str();
    if (P.Kernels.size() > 1)
      Name += "_k" + std::to_string(Result.size());
    Entries &Own = Result.emplace_back();
    Own.fill(nullptr);
    auto Define = [&](abi::Entry Which, StringRef Suffix,
                      function_ref<void(Entry &)> Emit) {
      Entry E(P, K, Into, For, Name + Suffix);
      Emit(E);
      E.B.CreateRetVoid();
      P.M.U.S.Passes.simplify(*E.F);
      Own[Which] = E.F;
    };
    Define(abi::EntryMain, "",
           [&](Entry &E) { P.Folds ? emitFold(E, false) : emitPlain(E); });
    if (stateWords(P))
      Define(abi::EntryCombine, "_combine", [](Entry &E) { States(E).combineLevel(false); });
    if (P.M.isScan()) {
      Define(abi::EntryCount, "_count", [](Entry &E) { emitFold(E, true); });
      Define(abi::EntrySum, "_sum", [](Entry &E) { States(E).combineLevel(true); });
      Define(abi::EntrySpread, "_spread", [](Entry &E) { States(E).spreadLevel(); });
    }
    if (any_of(P.Shares, [](Sharing &S) { return S.Kind == Sharing::Accumulated; }))
      Define(abi::EntryMerge, "_merge", [](Entry &E) { AccessEmitter(E).mergeReplicas(); });
  }
  return Result;
}
