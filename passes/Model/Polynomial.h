//===- Polynomial.h - Integer polynomials over numbered symbols -----------===//
//
// A subscript such as `i * n + j` is not affine, so isl cannot hold it. It
// stays a polynomial until delinearization has divided it into affine parts.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_MODEL_POLYNOMIAL_H
#define OFFLOAD_PASSES_MODEL_POLYNOMIAL_H

#include "llvm/ADT/SmallVector.h"
#include <cstdint>
#include <map>

namespace offload {

/// A product of symbols, in ascending order. Empty for the constant term.
using Monomial = llvm::SmallVector<unsigned, 4>;

/// By degree first, so that the last term of a polynomial leads it.
struct MonomialOrder {
  bool operator()(const Monomial &A, const Monomial &B) const {
    return A.size() != B.size() ? A.size() < B.size() : A < B;
  }
};

class Polynomial {
public:
  using Terms = std::map<Monomial, int64_t, MonomialOrder>;

  Polynomial(int64_t Constant = 0) { add({}, Constant); }
  Polynomial(const Monomial &M, int64_t Coefficient) { add(M, Coefficient); }
  static Polynomial symbol(unsigned Symbol) { return {Monomial{Symbol}, 1}; }

  Polynomial operator+(const Polynomial &Other) const;
  Polynomial operator-(const Polynomial &Other) const {
    return *this + Other * -1;
  }
  Polynomial operator*(const Polynomial &Other) const;
  bool operator==(const Polynomial &Other) const { return Sum == Other.Sum; }
  bool operator<(const Polynomial &Other) const { return Sum < Other.Sum; }

  /// Divides the terms that are multiples of the divisor's leading one, and
  /// returns the quotient and what is left.
  std::pair<Polynomial, Polynomial> divide(const Polynomial &Divisor) const;

  Polynomial substitute(unsigned Symbol, const Polynomial &By) const;

  /// The greatest common divisor of the coefficients.
  int64_t content() const;
  Polynomial dividedBy(int64_t Factor) const;

  int64_t coefficient(const Monomial &M) const;
  int64_t constantTerm() const { return coefficient({}); }
  bool isConstant() const { return degree() == 0; }
  unsigned degree() const { return Sum.empty() ? 0 : leading().first.size(); }
  const Terms::value_type &leading() const { return *Sum.rbegin(); }

  /// Whether no coefficient has overflowed on the way here.
  bool isValid() const { return Valid; }

  Terms::const_iterator begin() const { return Sum.begin(); }
  Terms::const_iterator end() const { return Sum.end(); }
  size_t size() const { return Sum.size(); }

private:
  void add(const Monomial &M, int64_t Coefficient);

  Terms Sum;
  bool Valid = true;
};

} // namespace offload

#endif // OFFLOAD_PASSES_MODEL_POLYNOMIAL_H
