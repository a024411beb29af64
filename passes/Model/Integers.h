//===- Integers.h - Integer values as polynomials, conditions as sets -----===//
//
// The bridge from IR to the model. For
//
//   for (unsigned i = 0; i < n; ++i) a[i + k] = 0;
//
// the subscript becomes `i0 + p1`, with the obligation that this stays below
// 2^32. Domains turns obligations into tests that the guard makes.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_MODEL_INTEGERS_H
#define OFFLOAD_PASSES_MODEL_INTEGERS_H

#include "Model/Symbols.h"
#include "Scratch/Scratch.h"
#include "llvm/ADT/MapVector.h"
#include <set>

namespace offload {

/// A superset of the points at which something happens.
struct Domain {
  isl::set Set;
  bool Exact; ///< No more than those, and they follow from the counters.
};

/// A value, and whether it is read as unsigned. It names an assumption, so that
/// the assumption can be withdrawn.
using Reading = std::pair<llvm::Value *, bool>;

/// The model holds only if P stays within its limits wherever At runs.
struct Obligation {
  Reading Cause;
  Polynomial P;
  std::optional<int64_t> Least, Most;
  llvm::BasicBlock *At;
};

/// Machine integers wrap, and polynomials do not. A value is first lifted to a
/// polynomial that equals it modulo its width. Where its sign or order matters
/// and no nsw flag vouches for it, that it did not wrap becomes an obligation.
class Integers {
public:
  /// Distrusted readings get no obligation, and are unknown values instead.
  Integers(Scratch &U, SymbolTable &Symbols, const Inductions &Steps,
           const std::set<Reading> &Distrusted);

  unsigned counter(const llvm::Loop &L) const { return Counters.lookup(&L); }

  /// Equal to the value modulo its width.
  Polynomial congruent(llvm::Value *V) { return lift(V).P; }

  /// Where the condition may be Sense.
  Domain where(llvm::Value *Condition, bool Sense);

  /// For an ordering: what is at least zero when the test gives Sense. For an
  /// equality: the difference of its sides.
  Polynomial margin(llvm::ICmpInst &Test, bool Sense);

  bool variesIn(const llvm::Value *V, const llvm::Loop &L,
                unsigned Depth = 0) const;
  bool distrusts(Reading R) const { return Distrusted.count(R); }

  /// When each edge is taken; filled in by whoever walks the blocks.
  llvm::DenseMap<std::pair<llvm::BasicBlock *, llvm::BasicBlock *>, Domain>
      Edges;
  llvm::SmallVector<Obligation, 0> Obligations;

private:
  struct Term {
    Polynomial P;
    bool Signed = false;   ///< P is the value, read as signed.
    bool Unsigned = false; ///< P is the value, read as unsigned.
  };

  Term lift(llvm::Value *V);
  std::optional<Term> liftInstruction(llvm::Instruction &I);
  std::optional<Term> liftArithmetic(llvm::BinaryOperator &I);
  std::optional<Term> liftDivision(llvm::BinaryOperator &I);
  std::optional<Term> liftIntrinsic(llvm::IntrinsicInst &I);
  std::optional<Term> liftPhi(llvm::PHINode &Phi);
  Term liftChoice(llvm::Instruction &I,
                  llvm::ArrayRef<std::pair<Domain, Term>> Options);
  Polynomial read(llvm::Value *V, bool AsUnsigned, llvm::Instruction &User);
  unsigned unknown(llvm::Value *V);
  void define(unsigned Symbol, const isl::set &Facts, bool Exact);
  Domain compare(llvm::ICmpInst &Test, bool Sense);

  Scratch &U;
  SymbolTable &Symbols;
  const Inductions &Steps;
  const std::set<Reading> &Distrusted;
  llvm::DenseMap<const llvm::Loop *, unsigned> Counters;
  llvm::DenseMap<llvm::Value *, Term> Terms;
  std::map<Reading, unsigned> Opaque;
  std::map<Reading, Domain> Conditions;
  unsigned Nesting = 0;
};

} // namespace offload

#endif // OFFLOAD_PASSES_MODEL_INTEGERS_H
