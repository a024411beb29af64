//===- Isl.h - An isl context with a budget -------------------------------===//
//
// Past its budget, isl returns null from every operation and passes null on. So
// code may run to the end of a stage, and then ask whether the results count.
// A budget counts operations, not seconds, so that a build gives the same
// result on a loaded machine.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_SUPPORT_ISL_H
#define OFFLOAD_PASSES_SUPPORT_ISL_H

#include "llvm/ADT/ArrayRef.h"
#include <isl/isl-noexceptions.h>
#include <optional>

namespace offload {

class IslContext {
public:
  IslContext();
  ~IslContext();
  IslContext(const IslContext &) = delete;
  IslContext &operator=(const IslContext &) = delete;

  isl_ctx *get() const { return Context; }

  /// Starts a new budget, and forgets any failure. Zero lifts all limits.
  void allow(unsigned long Operations);
  bool failed() const;

  /// All values of all parameters, and none.
  isl::set universe() const;
  isl::set empty() const;

  isl::val value(int64_t Number) const;
  isl::id id(const std::string &Name, void *User = nullptr) const;
  /// One that differs from every other.
  isl::id freshId(const std::string &Stem) {
    return id(Stem + "_" + std::to_string(FreshIds++));
  }

private:
  isl_ctx *Context;
  unsigned FreshIds = 0;
};

/// False if isl has failed.
inline bool isEmpty(const isl::set &S) { return S.is_empty().is_true(); }
inline bool isEmpty(const isl::union_map &M) { return M.is_empty().is_true(); }

unsigned dimensions(const isl::set &S, isl_dim_type Kind = isl_dim_set);
unsigned pieces(const isl::set &S);
/// The most existentially quantified variables in any piece.
unsigned existentials(const isl::set &S);

/// Nothing for what is infinite, or does not fit.
std::optional<int64_t> toInteger(const isl::val &V);

/// The parameter as a function of the parameters.
isl::aff parameter(const isl::id &Id);

/// One dimension of a set, as a function on the set's space.
isl::pw_aff dimension(const isl::set &S, unsigned Index);
isl::pw_aff constantOn(const isl::set &S, int64_t Number);
/// Whether such a function depends on a dimension.
bool involves(const isl::pw_aff &Value, unsigned Dimension);

isl::set nonNegative(const isl::pw_aff &Value);
isl::set zero(const isl::pw_aff &Value);

/// Turns parameters into the dimensions of a set, and back.
isl::set toDimensions(const isl::set &Parameters, llvm::ArrayRef<isl::id> Ids);
isl::set toParameters(const isl::set &S, llvm::ArrayRef<isl::id> Ids);

/// Turns parameters of a set into the domain of a map to that set.
isl::map toDomain(const isl::set &S, llvm::ArrayRef<isl::id> Ids);

/// The one-dimensional set of what a function of the parameters takes on Where,
/// which keeps them all.
isl::set valuesOf(const isl::pw_aff &Value, const isl::set &Where);

/// The extremes of one dimension, as functions of the parameters.
isl::pw_aff lowest(const isl::set &S, unsigned Dimension);
isl::pw_aff highest(const isl::set &S, unsigned Dimension);

/// The value of a function that is the same everywhere.
std::optional<int64_t> constantValue(const isl::pw_aff &Value);

} // namespace offload

#endif // OFFLOAD_PASSES_SUPPORT_ISL_H
