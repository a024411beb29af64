//===- Distribution.cpp - Share the iterations of parallel bands ----------===//

#include "CodeGen/Kernel/Distribution.h"

using namespace llvm;
using namespace offload;

namespace {

/// Bands as the digits of one number.
class Collapsed {
public:
  Collapsed(Entry &E, const Node &Top, const Position &From);

  using Digits = SmallVector<Value *, 3>; ///< The fastest first.
  Digits digitsOf(Value *Number) const;
  /// The sum, without any division.
  Digits add(const Digits &Left, const Digits &Right) const;
  Value *total() const;
  /// Where the digits lead. With Run, the fastest band takes that many steps.
  Position positionOf(const Digits &At, Value *Run = nullptr) const;

  Entry &E;
  IRBuilder<> &B;
  Position Here;
  SmallVector<const Band *, 3> Bands;
  Digits Counts;
  const Node *Below;
};

} // namespace

Collapsed::Collapsed(Entry &E, const Node &Top, const Position &From)
    : E(E), B(E.B), Here(From.bounded(Top)), Below(&Top) {
  const Band &First = *Top.as<Band>();
  for (const Band *Loop = &First;
       Loop && Loop->Bind == First.Bind && Loop->Axis == First.Axis;
       Loop = Below->as<Band>()) {
    auto [Start, End] = Here.rangeOf(Loop->Dim);
    Value *Length = E.Emit.subtract(End, Start);
    Bands.insert(Bands.begin(), Loop);
    Counts.insert(Counts.begin(),
                  B.CreateUDiv(E.Emit.add(Length, B.getInt64(Loop->Step - 1)),
                               B.getInt64(Loop->Step)));
    Below = &Below->child();
  }
}

Collapsed::Digits Collapsed::digitsOf(Value *Number) const {
  Digits Result;
  for (Value *Count : drop_end(Counts)) {
    Result.push_back(B.CreateURem(Number, Count));
    Number = B.CreateUDiv(Number, Count);
  }
  Result.push_back(Number);
  return Result;
}

Collapsed::Digits Collapsed::add(const Digits &Left,
                                 const Digits &Right) const {
  Digits Result;
  Value *Carry = B.getInt64(0);
  for (size_t Place = 0; Place < Counts.size(); ++Place) {
    Value *Sum = E.Emit.add(E.Emit.add(Left[Place], Right[Place]), Carry);
    if (Place + 1 < Counts.size()) {
      Value *Wraps = B.CreateICmpSGE(Sum, Counts[Place]);
      Sum = B.CreateSelect(Wraps, E.Emit.subtract(Sum, Counts[Place]), Sum);
      Carry = B.CreateZExt(Wraps, B.getInt64Ty());
    }
    Result.push_back(Sum);
  }
  return Result;
}

Value *Collapsed::total() const {
  Value *Product = B.getInt64(1);
  for (Value *Count : Counts)
    Product = E.Emit.multiply(Product, Count);
  return Product;
}

Position Collapsed::positionOf(const Digits &At, Value *Run) const {
  Position Result = Here;
  for (size_t Place = Bands.size(); Place--;) {
    const Band &Loop = *Bands[Place];
    auto [Start, End] = Here.rangeOf(Loop.Dim);
    Value *Step = B.getInt64(Loop.Step);
    Value *Time = E.Emit.add(Start, E.Emit.multiply(At[Place], Step));
    if (Run && !Place)
      Step = E.Emit.multiply(Run, Step);
    Result =
        Step == B.getInt64(1) && !(Run && !Place)
            ? Result.fixed(Loop.Dim, Time)
            : Result.narrowed(Loop.Dim,
                              {Time, E.Emit.min(E.Emit.add(Time, Step), End)});
  }
  return Result;
}

void offload::shareInTurn(Entry &E, const Node &Top, const Position &Here,
                          Value *Part, Value *Parts, ShareVisitor Visit) {
  IRBuilder<> &B = E.B;
  Collapsed Loop(E, Top, Here);
  Value *Total = Loop.total();
  // Numbered threads make many passes, so they count in digits as well.
  SmallVector<AllocaInst *, 3> Odometer;
  Collapsed::Digits Stride;
  if (Loop.Bands.size() > 1 && E.K.reduction()) {
    Stride = Loop.digitsOf(Parts);
    for (Value *Digit : Loop.digitsOf(Part))
      B.CreateStore(Digit, Odometer.emplace_back(E.slot(B.getInt64Ty())));
  }
  auto Pass = [&](Value *Number) {
    Collapsed::Digits At;
    for (AllocaInst *Digit : Odometer)
      At.push_back(B.CreateLoad(B.getInt64Ty(), Digit));
    if (Odometer.empty())
      At = Loop.digitsOf(Number);
    else
      for (auto [Next, Digit] : zip(Loop.add(At, Stride), Odometer))
        B.CreateStore(Next, Digit);
    Visit(*Loop.Below, Loop.positionOf(At));
    return E.Emit.add(Number, Parts);
  };
  if (unsigned Copies = Loop.Bands[0]->Copies; Copies > 1) {
    Value *Reach = E.Emit.multiply(Parts, B.getInt64(Copies - 1));
    Part = E.Emit.repeat(
        Part,
        [&](Value *Number) {
          return B.CreateICmpSLT(E.Emit.add(Number, Reach), Total);
        },
        [&](Value *Number) {
          for (unsigned Copy = 0; Copy < Copies; ++Copy)
            Number = Pass(Number);
          return Number;
        });
    E.Emit.keepRolled();
  }
  E.Emit.repeat(
      Part, [&](Value *Number) { return B.CreateICmpSLT(Number, Total); },
      Pass);
  E.Emit.keepRolled();
}

void offload::shareInChunks(Entry &E, const Node &Top, const Position &Here,
                            Value *Part, Value *Parts, ShareVisitor Visit) {
  IRBuilder<> &B = E.B;
  Collapsed Loop(E, Top, Here);
  Value *Total = Loop.total();
  Value *Size = B.CreateUDiv(
      B.CreateAdd(Total, B.CreateSub(Parts, B.getInt64(1))), Parts);
  Value *First = B.CreateMul(Part, Size);
  Value *End = E.Emit.min(Total, B.CreateAdd(First, Size));
  E.Emit.repeat(
      First, [&](Value *Number) { return B.CreateICmpSLT(Number, End); },
      [&](Value *Number) {
        Collapsed::Digits At = Loop.digitsOf(Number);
        Value *Run = B.CreateSub(End, Number);
        if (At.size() > 1)
          Run = E.Emit.min(Run, B.CreateSub(Loop.Counts[0], At[0]));
        if (unsigned Longest = Loop.Bands[0]->Count)
          Run = Longest == 1 ? B.getInt64(1)
                             : E.Emit.min(Run, B.getInt64(Longest));
        Visit(*Loop.Below, Loop.positionOf(At, Run));
        return B.CreateNSWAdd(Number, Run);
      });
}
