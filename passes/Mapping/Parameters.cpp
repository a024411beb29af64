//===- Parameters.cpp - The invariants that a kernel takes ----------------===//

#include "Mapping/Parameters.h"
#include "Support/Limits.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace offload;

std::pair<Value *, uint64_t> offload::splitConstant(Value *Invariant) {
  using namespace PatternMatch;
  uint64_t Sum = 0, Term = 0;
  Value *Rest = nullptr;
  while (Invariant->getType()->isIntegerTy(64) &&
         match(Invariant, m_Add(m_Value(Rest), m_ConstantInt(Term)))) {
    Invariant = Rest;
    Sum += Term;
  }
  return {Invariant, Sum};
}

void offload::collectParameters(const Plan &P, Kernel &K) {
  Model &M = P.M;
  auto Add = [&](Value *V) {
    if (!isa<ConstantData>(V))
      K.Parameters.insert(V);
  };
  std::function<void(const Symbol &)> AddSymbol = [&](const Symbol &A) {
    if (A.Value)
      Add(A.Value);
    if (A.Kind == Symbol::Parameter)
      for (unsigned Factor : A.Factors)
        AddSymbol((*M.Symbols)[Factor]);
  };
  auto AddUsedIn = [&](const Polynomial &Sum) {
    for (const auto &[Factors, Coefficient] : Sum)
      for (unsigned Factor : Factors)
        AddSymbol((*M.Symbols)[Factor]);
  };
  auto AddUsedBy = [&](const isl::set &S) {
    for (unsigned Index = 0; Index < dimensions(S, isl_dim_param); ++Index)
      if (S.involves_dims(isl::dim::param, Index, 1).is_true())
        AddSymbol(*SymbolTable::of(S.get_dim_id(isl::dim::param, Index)));
  };
  auto AddUsedFor = [&](const isl::pw_aff &Value) {
    for (const Symbol &A : M.Symbols->all())
      if (A.Kind == Symbol::Parameter && Value.involves_param(A.Id).is_true())
        AddSymbol(A);
  };
  for (const Statement *S : K.Body) {
    for (Value *V : S->Parameters)
      Add(splitConstant(V).first);
    AddUsedBy(S->Domain);
    for (unsigned Each : S->Accesses) {
      const Access &A = M.Accesses[Each];
      const Array &Target = M.Arrays[A.Array];
      K.Arrays |= abi::Word(1) << A.Array;
      if (Target.Base && !Target.Temporary)
        K.Parameters.insert(Target.Base);
      AddUsedIn(A.Offset);
      // The function that slices the launch has only the kernel's words too.
      AddUsedBy(A.Elements);
      for_each(Target.Strides, AddUsedIn);
    }
    // A schedule may shift by a parameter that no domain mentions.
    for (const DimensionRef &Dim : K.dimensionsOf(*S))
      AddUsedFor(Dim->of(*S));
  }
  for (const Variant &V : K.Variants) {
    forEach<InnerLoop>(
        V.Root, [&](const InnerLoop &L, auto &) { AddUsedFor(L.LastCount); });
    forEach<Promote>(V.Root, [&](const Promote &Copy, auto &) {
      AddUsedFor(Copy.FirstRow);
      AddUsedFor(Copy.LastRow);
    });
  }
  for (const Reduction &F : M.Reductions)
    for (PHINode *Phi : F.Phis)
      Add(Phi->getIncomingValueForBlock(&M.U.prologue()));
}

bool offload::fitsArguments(const Plan &P, const Kernel &K) {
  size_t Count = 1 + abi::ControlWords + K.words().size();
  for (unsigned Array = 0; Array < P.M.Arrays.size(); ++Array)
    if (K.Arrays >> Array & 1)
      abi::forEachArgument(P.arrayFlags(Array), K.takesSizes(),
                           [&](abi::Argument) { ++Count; });
  return Count <= limits::KernelArguments;
}
