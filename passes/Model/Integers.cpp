//===- Integers.cpp - Integer values as polynomials, conditions as sets ---===//

#include "Model/Integers.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace offload;

/// Larger constants are hashes and sentinels, not sizes.
static constexpr int64_t LargestCoefficient = int64_t(1) << 40;
static constexpr unsigned MostTerms = 48, HighestDegree = 6, MostNesting = 100;
static constexpr unsigned MostPieces = 12;

Integers::Integers(Scratch &U, SymbolTable &Symbols, const Inductions &Steps,
                   const std::set<Reading> &Distrusted)
    : U(U), Symbols(Symbols), Steps(Steps), Distrusted(Distrusted) {
  for (Loop *L : U.Loops.getLoopsInPreorder())
    Counters[L] = Symbols.addCounter(*L);
}

bool Integers::variesIn(const Value *V, const Loop &L, unsigned Depth) const {
  const auto *I = dyn_cast<Instruction>(V);
  if (!I || !L.contains(I))
    return false;
  return isa<PHINode>(I) || I->mayReadOrWriteMemory() || Depth > 6 ||
         any_of(I->operands(), [&](const Value *Operand) {
           return variesIn(Operand, L, Depth + 1);
         });
}

/// A new symbol that stands for the value.
unsigned Integers::unknown(Value *V) {
  if (U.isInvariant(V))
    return Symbols.addParameter(V);
  const Loop *Scope = U.Loops.getLoopFor(cast<Instruction>(V)->getParent());
  while (Scope && !variesIn(V, *Scope))
    Scope = Scope->getParentLoop();
  return Symbols.addVariant(Scope);
}

void Integers::define(unsigned Index, const isl::set &Facts, bool Exact) {
  Symbol &A = Symbols[Index];
  A.Facts = Facts.coalesce();
  if (pieces(A.Facts) > MostPieces) {
    A.Facts = A.Facts.simple_hull();
    Exact = false;
  }
  A.Exact = Exact || A.Kind == Symbol::Parameter;
}

Integers::Term Integers::lift(Value *V) {
  if (auto Known = Terms.find(V); Known != Terms.end())
    return Known->second;
  std::optional<Term> Result;
  SaveAndRestore Deeper(Nesting, Nesting + 1);
  if (auto *Constant = dyn_cast<ConstantInt>(V))
    Result = Term{Constant->getSExtValue(), true, !Constant->isNegative()};
  else if (auto *I = dyn_cast<Instruction>(V); I && Nesting < MostNesting)
    Result = liftInstruction(*I);
  if (!Result || !Result->P.isValid() || Result->P.size() > MostTerms ||
      Result->P.degree() > HighestDegree ||
      any_of(Result->P, [](const auto &T) {
        return std::abs(T.second) > LargestCoefficient;
      }))
    Result = Term{Polynomial::symbol(unknown(V)), true, false};
  return Terms[V] = *Result;
}

Polynomial Integers::read(Value *V, bool AsUnsigned, Instruction &User) {
  unsigned Bits = V->getType()->getIntegerBitWidth();
  if (auto *Constant = dyn_cast<ConstantInt>(V);
      Constant && AsUnsigned && Bits <= 32)
    return Constant->getZExtValue();
  Term T = lift(V);
  if (AsUnsigned ? T.Unsigned : T.Signed)
    return T.P;

  // Narrow types are used for their wrapping, except as loop counters. Nothing
  // can be checked about data.
  bool Checkable = all_of(T.P, [&](const auto &Part) {
    return all_of(Part.first, [&](unsigned A) { return Symbols[A].Exact; });
  });
  auto *Phi = dyn_cast<PHINode>(V);
  if (Checkable && (Bits >= 32 || (Phi && Steps.count(Phi))) &&
      !distrusts({V, AsUnsigned})) {
    // 64-bit limits are tightened, so that the guard can compute with them.
    int64_t Half = int64_t(1) << std::min(Bits - 1, 61U);
    Obligation O{{V, AsUnsigned}, T.P, -Half, Half - 1, User.getParent()};
    if (AsUnsigned)
      std::tie(O.Least, O.Most) = std::pair(0, 2 * Half - 1);
    if (T.Signed)
      O.Most.reset();
    if (T.Unsigned)
      O.Least.reset();
    Obligations.push_back(O);
    return T.P;
  }

  if (!Opaque.count({V, AsUnsigned})) {
    unsigned A = 0;
    if (!AsUnsigned || !U.isInvariant(V))
      A = unknown(V);
    else if (Bits == 64)
      A = Symbols.addVariant(nullptr);
    else
      A = Symbols.addParameter(V, /*IsUnsigned=*/true);
    if (AsUnsigned) {
      isl::set Facts = Symbols.nonNegative(Polynomial::symbol(A));
      if (T.Signed && T.P.degree() <= 1 && pieces(Symbols.facts(T.P)) > 1)
        Facts = Facts.intersect( // The two readings agree where they can.
            Symbols.zero(T.P - Polynomial::symbol(A))
                .unite(Symbols.nonNegative(T.P * -1 - 1)));
      define(A, Facts, false);
    }
    Opaque[{V, AsUnsigned}] = A;
  }
  return Polynomial::symbol(Opaque[{V, AsUnsigned}]);
}

Integers::Term Integers::liftChoice(Instruction &I,
                                    ArrayRef<std::pair<Domain, Term>> Options) {
  unsigned A = unknown(&I);
  Term Result{Polynomial::symbol(A), true, true};
  isl::set Facts = Symbols.Isl.empty();
  bool Exact = true;
  for (const auto &[When, Option] : Options) {
    Facts = Facts.unite(When.Set.intersect(Symbols.zero(Option.P - Result.P)));
    Exact &= When.Exact && Symbols.isExact(Option.P);
    Result.Signed &= Option.Signed;
    Result.Unsigned &= Option.Unsigned;
  }
  define(A, Facts, Exact);
  return Result;
}

std::optional<Integers::Term> Integers::liftPhi(PHINode &Phi) {
  Loop *L = U.Loops.getLoopFor(Phi.getParent());
  if (const auto *Known = Steps.find(&Phi); Known != Steps.end()) {
    Term Start = lift(Known->second.Start), Step = lift(Known->second.Step);
    return Term{Start.P + Step.P * Polynomial::symbol(counter(*L)),
                Known->second.NoSignedWrap && Start.Signed && Step.Signed};
  }
  if (!L || L->getHeader() == Phi.getParent() || Phi.getNumOperands() > 4 ||
      !all_of(Phi.blocks(), [&](BasicBlock *From) {
        return U.Loops.getLoopFor(From) == L &&
               Edges.count({From, Phi.getParent()});
      }))
    return std::nullopt;
  SmallVector<std::pair<Domain, Term>, 4> Options;
  for (auto [From, Option] : zip(Phi.blocks(), Phi.incoming_values()))
    Options.push_back({Edges.lookup({From, Phi.getParent()}), lift(Option)});
  return liftChoice(Phi, Options);
}

std::optional<Integers::Term> Integers::liftDivision(BinaryOperator &I) {
  unsigned Opcode = I.getOpcode();
  bool Truncates = Opcode == Instruction::SDiv || Opcode == Instruction::SRem;
  bool AsUnsigned = !Truncates && Opcode != Instruction::AShr;
  bool IsRemainder = Opcode == Instruction::SRem ||
                     Opcode == Instruction::URem || Opcode == Instruction::And;
  const APInt *Constant = nullptr;
  if (!match(I.getOperand(1), m_APInt(Constant))) {
    // Of `a % n`, only that it lies below n.
    if (!IsRemainder || Opcode == Instruction::And || U.isInvariant(&I) ||
        distrusts({&I, false}))
      return std::nullopt;
    Polynomial Divisor = read(I.getOperand(1), AsUnsigned, I);
    if (!Symbols.isExact(Divisor))
      return std::nullopt;
    if (Truncates) {
      Polynomial Dividend = read(I.getOperand(0), false, I);
      if (!Symbols.isExact(Dividend))
        return std::nullopt;
      Obligations.push_back({{&I, false}, Dividend, 0, {}, I.getParent()});
    }
    Obligations.push_back({{&I, false}, Divisor, 1, {}, I.getParent()});
    unsigned A = unknown(&I);
    Polynomial R = Polynomial::symbol(A);
    define(
        A,
        Symbols.nonNegative(R).intersect(Symbols.nonNegative(Divisor - R - 1)),
        false);
    return Term{R, Truncates || lift(I.getOperand(1)).Signed, true};
  }

  if (Constant->getActiveBits() > 31 || Constant->isNegative() ||
      (I.isShift() && Constant->uge(31)) ||
      (Opcode == Instruction::And && !Constant->isMask()))
    return std::nullopt;
  int64_t Divisor = Constant->getZExtValue();
  Divisor = I.isShift() ? int64_t(1) << Divisor
                        : Divisor + (Opcode == Instruction::And);
  if (Divisor < 2)
    return std::nullopt;
  size_t Owed = Obligations.size();
  Polynomial Dividend = Opcode == Instruction::And
                            ? congruent(I.getOperand(0))
                            : read(I.getOperand(0), AsUnsigned, I);
  if (!IsRemainder && Dividend.content() % Divisor == 0)
    return Term{Dividend.dividedBy(Divisor), true, AsUnsigned};
  if (U.isInvariant(&I) && isa<PossiblyExactOperator>(I) && I.isExact()) {
    Obligations.truncate(Owed);
    return std::nullopt; // A vector's size says enough by itself.
  }
  // Half of the range of a signed remainder lies before the array.
  if (Truncates && IsRemainder && !Symbols.isExact(Dividend) &&
      !isEmpty(Symbols.nonNegative(Dividend * -1 - 1)))
    return std::nullopt;

  isl::pw_aff Top = Symbols.affine(Dividend), Bottom = Symbols.affine(Divisor);
  isl::pw_aff Quotient =
      Truncates ? Top.tdiv_q(Bottom) : Top.div(Bottom).floor();
  unsigned A = unknown(&I);
  isl::pw_aff Result = IsRemainder ? Top.sub(Quotient.mul(Bottom)) : Quotient;
  define(A,
         zero(Result.sub(Symbols.affine(Polynomial::symbol(A))))
             .intersect(Symbols.facts(Dividend)),
         Symbols.isExact(Dividend));
  return Term{Polynomial::symbol(A), true, AsUnsigned};
}

std::optional<Integers::Term> Integers::liftArithmetic(BinaryOperator &I) {
  Value *Operand = nullptr;
  const APInt *Shift = nullptr;
  if (match(&I, m_Not(m_Value(Operand))))
    return Term{lift(Operand).P * -1 - 1, lift(Operand).Signed};
  bool Disjoint = match(&I, m_DisjointOr(m_Value(), m_Value()));
  bool Scales = match(&I, m_Shl(m_Value(), m_APInt(Shift))) && Shift->ult(31);
  unsigned Opcode = I.getOpcode();
  if (I.isIntDivRem() || Opcode == Instruction::And ||
      Opcode == Instruction::LShr || Opcode == Instruction::AShr)
    return liftDivision(I);
  if (!Disjoint && !Scales && Opcode != Instruction::Add &&
      Opcode != Instruction::Sub && Opcode != Instruction::Mul)
    return std::nullopt;

  Term A = lift(I.getOperand(0)), B = lift(I.getOperand(1)), Result;
  if (Scales)
    Result.P = A.P * (int64_t(1) << Shift->getZExtValue());
  else if (Opcode == Instruction::Mul)
    Result.P = A.P * B.P;
  else
    Result.P = Opcode == Instruction::Sub ? A.P - B.P : A.P + B.P;
  Result.Signed = A.Signed && B.Signed && (Disjoint || I.hasNoSignedWrap());
  Result.Unsigned =
      A.Unsigned && B.Unsigned && (Disjoint || I.hasNoUnsignedWrap());
  return Result;
}

std::optional<Integers::Term> Integers::liftIntrinsic(IntrinsicInst &I) {
  Polynomial Left, Right;
  bool AsUnsigned = false;
  if (auto *Extreme = dyn_cast<MinMaxIntrinsic>(&I)) {
    AsUnsigned = !Extreme->isSigned();
    Left = read(Extreme->getLHS(), AsUnsigned, I);
    Right = read(Extreme->getRHS(), AsUnsigned, I);
  } else if (I.getIntrinsicID() == Intrinsic::abs &&
             match(I.getArgOperand(1), m_One())) {
    Left = read(I.getArgOperand(0), false, I);
    Right = Left * -1;
  } else {
    return std::nullopt;
  }
  bool IsMinimum = I.getIntrinsicID() == Intrinsic::smin ||
                   I.getIntrinsicID() == Intrinsic::umin;
  Polynomial Lead = IsMinimum ? Right - Left : Left - Right;
  return liftChoice(
      I, {{{Symbols.nonNegative(Lead), true}, {Left, !AsUnsigned, AsUnsigned}},
          {{Symbols.nonNegative(Lead * -1 - 1), true},
           {Right, !AsUnsigned, AsUnsigned}}});
}

std::optional<Integers::Term> Integers::liftInstruction(Instruction &I) {
  if (auto *Binary = dyn_cast<BinaryOperator>(&I))
    return liftArithmetic(*Binary);
  if (isa<TruncInst>(I))
    return Term{congruent(I.getOperand(0))};
  bool Extends = isa<SExtInst, ZExtInst>(I), AsUnsigned = isa<ZExtInst>(I);
  Value *First = I.getNumOperands() ? I.getOperand(0) : nullptr;
  if (Extends && !First->getType()->isIntegerTy(1)) {
    bool IsNonNegative = AsUnsigned && I.hasNonNeg() && lift(First).Signed;
    return Term{read(First, AsUnsigned && !IsNonNegative, I), true, AsUnsigned};
  }
  // An invariant choice is simply one more parameter.
  if (U.isInvariant(&I))
    return std::nullopt;
  if (Extends)
    return liftChoice(
        I, {{where(First, true), {AsUnsigned ? 1 : -1, true, AsUnsigned}},
            {where(First, false), {0, true, true}}});
  if (isa<SelectInst>(I))
    return liftChoice(I, {{where(First, true), lift(I.getOperand(1))},
                          {where(First, false), lift(I.getOperand(2))}});
  if (auto *Phi = dyn_cast<PHINode>(&I))
    return liftPhi(*Phi);
  if (auto *Intrinsic = dyn_cast<IntrinsicInst>(&I))
    return liftIntrinsic(*Intrinsic);
  return std::nullopt;
}

Polynomial Integers::margin(ICmpInst &Test, bool Sense) {
  Value *Left = Test.getOperand(0), *Right = Test.getOperand(1);
  if (Test.isEquality()) {
    Term A = lift(Left), B = lift(Right);
    Polynomial Difference = A.P - B.P;
    if ((A.Signed && B.Signed) || (A.Unsigned && B.Unsigned))
      return Difference;
    // The sides may wrap, as long as they stay less than a turn apart.
    unsigned Bits = std::min(Left->getType()->getIntegerBitWidth(), 62U);
    int64_t Turn = (int64_t(1) << Bits) - 1;
    if (Bits >= 32 && Symbols.isExact(Difference) &&
        !distrusts({&Test, false})) {
      Obligations.push_back(
          {{&Test, false}, Difference, -Turn, Turn, Test.getParent()});
      return Difference;
    }
    return read(Left, false, Test) - read(Right, false, Test);
  }
  CmpInst::Predicate Holds =
      Sense ? Test.getPredicate() : Test.getInversePredicate();
  if (ICmpInst::isLT(Holds) || ICmpInst::isLE(Holds))
    std::swap(Left, Right);
  // `last - first >= 4` on iterators divides by the size of an element.
  for (auto [Quotient, Other, Sign] :
       {std::tuple(Left, Right, 1), std::tuple(Right, Left, -1)}) {
    Value *Distance = nullptr;
    const APInt *Size = nullptr;
    if (Test.isSigned() && !U.isInvariant(Quotient) &&
        match(Quotient, m_Exact(m_SDiv(m_Value(Distance), m_APInt(Size)))) &&
        Size->isStrictlyPositive() && Size->getActiveBits() < 20) {
      Polynomial Bytes = read(Distance, false, Test);
      return (Bytes - read(Other, false, Test) * Size->getSExtValue()) * Sign -
             CmpInst::isStrictPredicate(Holds);
    }
  }
  Polynomial Larger = read(Left, Test.isUnsigned(), Test);
  return Larger - read(Right, Test.isUnsigned(), Test) -
         CmpInst::isStrictPredicate(Holds);
}

Domain Integers::compare(ICmpInst &Test, bool Sense) {
  Polynomial Margin = margin(Test, Sense);
  bool Exact = Symbols.isExact(Margin);
  if (!Test.isEquality())
    return {Symbols.nonNegative(Margin), Exact};
  if (!Exact) // It bounds nothing, and would only split sets.
    return {Symbols.Isl.universe(), false};
  if (Sense == (Test.getPredicate() == CmpInst::ICMP_EQ))
    return {Symbols.zero(Margin), true};
  return {Symbols.nonNegative(Margin - 1)
              .unite(Symbols.nonNegative(Margin * -1 - 1)),
          true};
}

Domain Integers::where(Value *Condition, bool Sense) {
  if (auto Known = Conditions.find({Condition, Sense});
      Known != Conditions.end())
    return Known->second;
  SaveAndRestore Deeper(Nesting, Nesting + 1);
  Domain Result{Symbols.Isl.universe(), false};
  Value *Left = nullptr, *Right = nullptr;
  auto *Test = dyn_cast<ICmpInst>(Condition);
  bool IsAnd = match(Condition, m_LogicalAnd(m_Value(Left), m_Value(Right)));
  if (Nesting >= MostNesting) {
    return Result;
  } else if (auto *Constant = dyn_cast<ConstantInt>(Condition)) {
    Result = {Constant->isOne() == Sense ? Result.Set : Symbols.Isl.empty(),
              true};
  } else if (IsAnd ||
             match(Condition, m_LogicalOr(m_Value(Left), m_Value(Right)))) {
    Domain A = where(Left, Sense), B = where(Right, Sense);
    Result = {(IsAnd == Sense ? A.Set.intersect(B.Set) : A.Set.unite(B.Set))
                  .coalesce(),
              A.Exact && B.Exact};
  } else if (match(Condition, m_Not(m_Value(Left)))) {
    Result = where(Left, !Sense);
  } else if (Test && Test->getOperand(0)->getType()->isIntegerTy() &&
             !(U.isInvariant(Test) && !Test->isSigned())) {
    Result = compare(*Test, Sense);
  } else if (U.isInvariant(Condition)) {
    // True, sign-extended, is minus one.
    auto [Known, New] = Opaque.try_emplace({Condition, false});
    if (New)
      Known->second = unknown(Condition);
    Polynomial Flag = Polynomial::symbol(Known->second);
    Result = {Symbols.nonNegative(Sense ? Flag * -1 - 1 : Flag), true};
  }
  if (pieces(Result.Set) > MostPieces)
    Result = {Result.Set.simple_hull(), false};
  return Conditions[{Condition, Sense}] = Result;
}
