//===- Symbols.cpp - The unknowns of a unit's model -----------------------===//

#include "Model/Symbols.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"

using namespace llvm;
using namespace offload;

unsigned SymbolTable::add(Symbol A, char Letter) {
  size_t Peers =
      count_if(All, [&](const Symbol &Other) { return Other.Kind == A.Kind; });
  Symbol &Added = All.emplace_back(std::move(A));
  Added.Id = Isl.id(Letter + std::to_string(Peers), &Added);
  Added.Facts = Isl.universe();
  return All.size() - 1;
}

unsigned SymbolTable::addParameter(Value *V, bool IsUnsigned) {
  return add({Symbol::Parameter, V, {}, nullptr, {}, {}, true, IsUnsigned},
             'p');
}

unsigned SymbolTable::addCounter(const Loop &L) {
  return add({Symbol::Counter, nullptr, {}, &L, {}, {}, true}, 'i');
}

unsigned SymbolTable::addVariant(const Loop *Scope) {
  return add({Symbol::Variant, nullptr, {}, Scope, {}, {}, false}, 'v');
}

Polynomial SymbolTable::linearize(const Polynomial &P) {
  if (P.degree() <= 1)
    return P;
  Polynomial Result;
  for (const auto &[M, Coefficient] : P) {
    if (M.size() > 1 && !Products.count(M)) {
      const Loop *Scope = nullptr;
      for (unsigned Factor : M)
        if (!Scope || Scope->contains(All[Factor].Scope))
          Scope = All[Factor].Scope;
      unsigned Product =
          isInvariant(M) ? addParameter(nullptr) : addVariant(Scope);
      All[Product].Factors = M;
      Products[M] = Product;
    }
    Result = Result +
             Polynomial(M.size() > 1 ? Monomial{Products[M]} : M, Coefficient);
  }
  return Result;
}

isl::pw_aff SymbolTable::affine(const Polynomial &P) {
  Polynomial Linear = linearize(P);
  isl_space *Space = isl_space_params_alloc(Isl.get(), 0);
  for (const auto &[M, Coefficient] : Linear)
    if (!M.empty())
      Space = isl_space_add_param_id(Space, All[M[0]].Id.copy());
  isl_aff *Result = isl_aff_zero_on_domain_space(Space);
  int Position = 0;
  for (const auto &[M, Coefficient] : Linear) {
    isl_val *Number = Isl.value(Coefficient).release();
    Result = M.empty() ? isl_aff_set_constant_val(Result, Number)
                       : isl_aff_set_coefficient_val(Result, isl_dim_param,
                                                     Position++, Number);
  }
  return isl::manage(isl_pw_aff_from_aff(Result));
}

isl::set SymbolTable::facts(const Polynomial &P) {
  isl::set Result = Isl.universe();
  for (const auto &[M, Coefficient] : linearize(P))
    if (!M.empty() && isl_set_plain_is_universe(All[M[0]].Facts.get()) != 1)
      Result = Result.intersect(All[M[0]].Facts);
  return Result;
}

isl::set SymbolTable::nonNegative(const Polynomial &P) {
  return offload::nonNegative(affine(P)).intersect(facts(P));
}

isl::set SymbolTable::zero(const Polynomial &P) {
  return offload::zero(affine(P)).intersect(facts(P));
}

bool SymbolTable::isInvariant(const Monomial &M) const {
  return all_of(M,
                [&](unsigned A) { return All[A].Kind == Symbol::Parameter; });
}

bool SymbolTable::isInvariant(const Polynomial &P) const {
  return all_of(P, [&](const auto &Term) { return isInvariant(Term.first); });
}

bool SymbolTable::hasVariant(const Polynomial &P) const {
  return any_of(P, [&](const auto &Term) {
    return any_of(Term.first, [&](unsigned Factor) {
      return All[Factor].Kind == Symbol::Variant;
    });
  });
}

bool SymbolTable::isExact(const Polynomial &P) {
  return all_of(linearize(P), [&](const auto &Term) {
    return Term.first.empty() || All[Term.first[0]].Exact;
  });
}

bool SymbolTable::variesIn(const Polynomial &P, const Loop &L,
                           unsigned Counter) {
  return any_of(linearize(P), [&](const auto &Term) {
    return !Term.first.empty() && Term.first[0] != Counter &&
           L.contains(All[Term.first[0]].Scope);
  });
}

isl::set SymbolTable::hide(isl::set S, const Loop *Kept) const {
  for (unsigned Position = dimensions(S, isl_dim_param); Position--;) {
    const Symbol *A = of(S.get_dim_id(isl::dim::param, Position));
    if (A && (A->Kind == Symbol::Variant ||
              (A->Kind == Symbol::Counter && !A->Scope->contains(Kept))))
      S = S.project_out(isl::dim::param, Position, 1);
  }
  return S.coalesce();
}

void SymbolTable::print(raw_ostream &OS, const Polynomial &P) const {
  if (!P.size())
    OS << 0;
  bool First = true;
  for (const auto &[M, Coefficient] : reverse(P)) {
    if (!std::exchange(First, false))
      OS << (Coefficient < 0 ? " - " : " + ");
    else if (Coefficient < 0)
      OS << '-';
    ListSeparator Times("*");
    if (std::abs(Coefficient) != 1 || M.empty())
      OS << Times << std::abs(Coefficient);
    for (unsigned Factor : M)
      OS << Times << All[Factor].Id.name();
  }
}
