//===- Polynomial.cpp - Integer polynomials over numbered symbols ---------===//

#include "Model/Polynomial.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include <numeric>

using namespace llvm;
using namespace offload;

void Polynomial::add(const Monomial &M, int64_t Coefficient) {
  int64_t &Total = Sum[M];
  if (AddOverflow(Total, Coefficient, Total) || Total == INT64_MIN) {
    Valid = false;
    Total = 0;
  }
  if (!Total)
    Sum.erase(M);
}

Polynomial Polynomial::operator+(const Polynomial &Other) const {
  Polynomial Result = *this;
  Result.Valid &= Other.Valid;
  for (const auto &[M, Coefficient] : Other)
    Result.add(M, Coefficient);
  return Result;
}

Polynomial Polynomial::operator*(const Polynomial &Other) const {
  Polynomial Result;
  Result.Valid = Valid && Other.Valid;
  for (const auto &[Left, A] : Sum)
    for (const auto &[Right, B] : Other) {
      Monomial Both;
      std::merge(Left.begin(), Left.end(), Right.begin(), Right.end(),
                 std::back_inserter(Both));
      int64_t Product = 0;
      Result.Valid &= !MulOverflow(A, B, Product);
      Result.add(Both, Product);
    }
  return Result;
}

Polynomial Polynomial::substitute(unsigned Symbol, const Polynomial &By) const {
  Polynomial Result;
  Result.Valid = Valid;
  for (const auto &[Factors, Coefficient] : Sum) {
    Polynomial Product(Coefficient);
    for (unsigned Factor : Factors)
      Product = Product * (Factor == Symbol ? By : symbol(Factor));
    Result = Result + Product;
  }
  return Result;
}

std::pair<Polynomial, Polynomial>
Polynomial::divide(const Polynomial &Divisor) const {
  const Monomial &Lead = Divisor.leading().first;
  int64_t Scale = Divisor.leading().second;
  Polynomial Quotient, Rest = *this;
  // Each step replaces a term by lower ones, so this ends.
  while (Rest.isValid()) {
    auto Multiple = std::find_if(
        Rest.Sum.rbegin(), Rest.Sum.rend(), [&](const Terms::value_type &T) {
          return T.second % Scale == 0 &&
                 std::includes(T.first.begin(), T.first.end(), Lead.begin(),
                               Lead.end());
        });
    if (Multiple == Rest.Sum.rend())
      break;
    Monomial Others;
    std::set_difference(Multiple->first.begin(), Multiple->first.end(),
                        Lead.begin(), Lead.end(), std::back_inserter(Others));
    Polynomial Step(Others, Multiple->second / Scale);
    Quotient = Quotient + Step;
    Rest = Rest - Step * Divisor;
  }
  return {Quotient, Rest};
}

int64_t Polynomial::content() const {
  int64_t Result = 0;
  for (const auto &[M, Coefficient] : Sum)
    Result = std::gcd(Result, Coefficient);
  return Result;
}

Polynomial Polynomial::dividedBy(int64_t Factor) const {
  Polynomial Result;
  for (const auto &[M, Coefficient] : Sum)
    Result.add(M, Coefficient / Factor);
  return Result;
}

int64_t Polynomial::coefficient(const Monomial &M) const {
  auto Term = Sum.find(M);
  return Term == Sum.end() ? 0 : Term->second;
}
