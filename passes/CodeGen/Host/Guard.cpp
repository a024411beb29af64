//===- Guard.cpp - What the host checks and estimates before a launch -----===//

#include "CodeGen/Host/Guard.h"

using namespace llvm;
using namespace offload;

Value *offload::emitIndicesWrap(Emitter &Emit, const Plan &P) {
  IRBuilder<> &B = Emit.B;
  // Kernels multiply these without looking.
  for (const Symbol &A : P.M.Symbols->all())
    if (A.Kind == Symbol::Parameter && !A.Factors.empty())
      Emit.emit(A);
  Value *Wraps = Emit.contains(P.M.Assumed.Wrapping);
  for (const Assumptions::Range &Range : P.M.Assumed.Ranges) {
    auto [Least, Most] = Emit.hull(Range.Values.Sides);
    Value *Outside = B.getFalse();
    if (Range.Least)
      Outside = B.CreateICmpSLT(Least, B.getInt64(*Range.Least));
    if (Range.Most)
      Outside =
          B.CreateOr(Outside, B.CreateICmpSGT(Most, B.getInt64(*Range.Most)));
    Wraps = B.CreateOr(
        Wraps, B.CreateAnd(Emit.contains(Range.Values.Present), Outside));
  }
  return Wraps;
}

/// Different subscripts mean different bytes if each stride is longer than all
/// that the shorter ones can add up to.
static Value *emitOverlap(Emitter &Emit, const Box &Subscripts) {
  IRBuilder<> &B = Emit.B;
  Value *Zero = B.getInt64(0);
  SmallVector<Value *, 4> Strides, Reaches, Moves;
  for (const Box::Side &Side : Subscripts.Sides) {
    Value *Stride = Emit.emit(Side.Stride);
    Value *Steps = Emit.subtract(Emit.emit(Side.Most), Emit.emit(Side.Least));
    Strides.push_back(Emit.max(Stride, Emit.subtract(Zero, Stride)));
    Reaches.push_back(Emit.multiply(Strides.back(), Steps));
    Moves.push_back(B.CreateIsNotNull(Steps));
  }
  Value *Overlaps = B.getFalse();
  for (size_t Side = 0; Side < Strides.size(); ++Side) {
    Value *Shorter = Zero;
    for (size_t Other = 0; Other < Strides.size(); ++Other)
      if (Other != Side)
        Shorter = Emit.add(
            Shorter,
            B.CreateSelect(B.CreateICmpSLE(Strides[Other], Strides[Side]),
                           Reaches[Other], Zero));
    Overlaps = B.CreateOr(
        Overlaps,
        B.CreateAnd(Moves[Side], B.CreateICmpSLE(Strides[Side], Shorter)));
  }
  return B.CreateAnd(Emit.contains(Subscripts.Present), Overlaps);
}

Value *offload::emitRowsOverlap(Emitter &Emit, const Plan &P) {
  Value *Overlaps = Emit.B.getFalse();
  for (const Box &Subscripts : P.MustNest)
    Overlaps = Emit.B.CreateOr(Overlaps, emitOverlap(Emit, Subscripts));
  return Overlaps;
}

Value *offload::emitTrips(Emitter &Emit, const Plan &P) {
  return Emit.count(P.LastCount);
}

static Value *toReal(Emitter &Emit, Value *Count) {
  return Emit.B.CreateSIToFP(Emit.max(Count, Emit.B.getInt64(0)),
                             Emit.B.getDoubleTy());
}

static Value *saturate(IRBuilder<> &B, Value *Estimate) {
  Value *Most = ConstantFP::get(B.getDoubleTy(), 0x1p62);
  return B.CreateFPToSI(
      B.CreateSelect(B.CreateFCmpOLT(Estimate, Most), Estimate, Most),
      B.getInt64Ty());
}

Value *offload::emitWork(Emitter &Emit, const Plan &P) {
  constexpr double UnknownTrips = 16;
  IRBuilder<> &B = Emit.B;
  auto Real = [&](double Number) {
    return ConstantFP::get(B.getDoubleTy(), Number);
  };
  SmallVector<Value *, 4> Iterations;
  Value *Work = Real(0);
  for (const LoopCost &Cost : P.Costs) {
    Value *Trips = Real(UnknownTrips);
    if (!Cost.LastCount.is_null())
      Trips = B.CreateFMul(toReal(Emit, Emit.count(Cost.LastCount)),
                           Real(Cost.Fill));
    Iterations.push_back(
        Cost.Parent ? B.CreateFMul(Iterations[*Cost.Parent], Trips) : Trips);
    Work = B.CreateFAdd(
        Work, B.CreateFMul(Iterations.back(), Real(Cost.Instructions)));
  }
  return saturate(B, Work);
}

static Value *emitVolume(Emitter &Emit, const Box &Points) {
  IRBuilder<> &B = Emit.B;
  Value *Volume =
      B.CreateUIToFP(Emit.contains(Points.Present), B.getDoubleTy());
  for (const Box::Side &Side : Points.Sides)
    Volume = B.CreateFMul(
        Volume, toReal(Emit, B.CreateAdd(B.CreateSub(Emit.emit(Side.Most),
                                                     Emit.emit(Side.Least)),
                                         B.getInt64(1))));
  return Volume;
}

Value *offload::emitItems(Emitter &Emit, const Plan &P) {
  Value *Widest = Emit.B.getInt64(0);
  for (const auto &[Steps, Grid] : P.Sizes)
    Widest = Emit.max(Widest, saturate(Emit.B, emitVolume(Emit, Grid)));
  for (const LoopCost &Cost : P.Costs)
    if (Cost.IsInOneGroup && P.Aim == Plan::Goal::Gpu)
      Widest = Emit.max(Widest, Emit.count(Cost.LastCount));
  return Widest;
}

Value *offload::emitMisfitsOneGroup(Emitter &Emit, const Plan &P) {
  // A shorter loop is faster on the host, and more work is faster on all of the
  // device, even with a wait for the host after each loop.
  constexpr int64_t LeastTrips = 128, MostWork = 400000;
  IRBuilder<> &B = Emit.B;
  if (none_of(P.Costs, [](const LoopCost &Cost) { return Cost.IsInOneGroup; }))
    return B.getFalse();
  Value *Longest = B.getInt64(0), *Work = Longest;
  for (const LoopCost &Cost : P.Costs)
    if (Cost.IsInOneGroup) {
      Value *Trips = Emit.min(Emit.count(Cost.LastCount), B.getInt64(MostWork));
      Longest = Emit.max(Longest, Trips);
      Work =
          B.CreateAdd(Work, B.CreateMul(Trips, B.getInt64(Cost.Instructions)));
    }
  return B.CreateOr(B.CreateICmpSLT(Longest, B.getInt64(LeastTrips)),
                    B.CreateICmpSGE(Work, B.getInt64(MostWork)));
}

Value *offload::emitLaunches(Emitter &Emit, const Plan &P) {
  Value *Sum = ConstantFP::get(Emit.B.getDoubleTy(), 0);
  for (const auto &[Steps, Grid] : P.Sizes)
    Sum = Emit.B.CreateFAdd(Sum, emitVolume(Emit, Steps));
  return saturate(Emit.B, Sum);
}

Value *offload::emitIsNarrow(Emitter &Emit, Value *Work, Value *Items) {
  // Pairs of a width, and the work per thread above which that is too narrow.
  constexpr std::pair<int64_t, int64_t> Limits[] = {{64, 1 << 12},
                                                    {1024, 1 << 20}};
  IRBuilder<> &B = Emit.B;
  Value *Narrow = B.getFalse();
  for (auto [Width, Priv] : Limits)
    Narrow = B.CreateOr(
        Narrow, B.CreateAnd(B.CreateICmpSLT(Items, B.getInt64(Width)),
                            B.CreateICmpSGT(
                                Work, B.CreateMul(Items, B.getInt64(Priv)))));
  return Narrow;
}

Value *offload::emitSuitsGroups(Emitter &Emit, Value *Work, Value *Items) {
  // A work-group runs this much while the host launches one inner loop and
  // waits for it. The groups run at once, and the launches one by one.
  constexpr int64_t WorkForLaunch = 400000;
  IRBuilder<> &B = Emit.B;
  return B.CreateICmpSLT(
      Work, B.CreateMul(B.CreateMul(Items, Items), B.getInt64(WorkForLaunch)));
}
