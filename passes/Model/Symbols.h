//===- Symbols.h - The unknowns of a unit's model -------------------------===//
//
// Polynomials are over symbols: invariants (p0, p1, ...), loop counters (i0,
// ...) and values that the model cannot follow (v0, ...).
//
// Every symbol is an isl parameter, so that sets about different statements can
// be combined without bookkeeping. Counters become dimensions only at the end.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_MODEL_SYMBOLS_H
#define OFFLOAD_PASSES_MODEL_SYMBOLS_H

#include "Model/Polynomial.h"
#include "Support/Isl.h"
#include <deque>

namespace llvm {
class Loop;
class Value;
class raw_ostream;
} // namespace llvm

namespace offload {

struct Symbol {
  enum Kind {
    Parameter, ///< An invariant, sign-extended, or a product of such.
    Counter,   ///< How many iterations of a loop have finished.
    Variant,   ///< Any other value.
  } Kind;
  llvm::Value *Value = nullptr;      ///< Of a parameter that is no product.
  Monomial Factors;                  ///< Of a product.
  const llvm::Loop *Scope = nullptr; ///< The innermost loop that changes it.
  isl::id Id;
  /// What holds wherever it is defined, with the facts of the symbols involved.
  isl::set Facts;
  /// Whether counters and parameters determine it, by way of those facts.
  bool Exact = true;
  /// Of a parameter: its value is zero-extended instead.
  bool IsUnsigned = false;
};

class SymbolTable {
public:
  explicit SymbolTable(IslContext &Isl) : Isl(Isl) {}

  unsigned addParameter(llvm::Value *V, bool IsUnsigned = false);
  unsigned addCounter(const llvm::Loop &L);
  unsigned addVariant(const llvm::Loop *Scope);

  Symbol &operator[](unsigned Index) { return All[Index]; }
  const Symbol &operator[](unsigned Index) const { return All[Index]; }
  const std::deque<Symbol> &all() const { return All; }

  /// The symbol behind a parameter, or null if that is something else.
  static const Symbol *of(const isl::id &Id) {
    return static_cast<const Symbol *>(isl_id_get_user(Id.get()));
  }

  /// Replaces each product by a symbol of its own.
  Polynomial linearize(const Polynomial &P);
  isl::pw_aff affine(const Polynomial &P);

  /// Where P is at least zero; the facts of its symbols are included.
  isl::set nonNegative(const Polynomial &P);
  isl::set zero(const Polynomial &P);
  isl::set facts(const Polynomial &P);

  bool isInvariant(const Monomial &M) const;
  bool isInvariant(const Polynomial &P) const;
  bool hasVariant(const Polynomial &P) const;
  bool isExact(const Polynomial &P);

  /// Whether anything but the counter changes P within the loop.
  bool variesIn(const Polynomial &P, const llvm::Loop &L, unsigned Counter);

  /// Projects out the variants, and the counters of loops that are not Kept or
  /// around it.
  isl::set hide(isl::set S, const llvm::Loop *Kept = nullptr) const;

  void print(llvm::raw_ostream &OS, const Polynomial &P) const;

  IslContext &Isl;

private:
  unsigned add(Symbol A, char Letter);

  std::deque<Symbol> All;
  std::map<Monomial, unsigned> Products;
};

} // namespace offload

#endif // OFFLOAD_PASSES_MODEL_SYMBOLS_H
