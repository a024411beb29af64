//===- Isl.cpp - An isl context with a budget -----------------------------===//

#include "Support/Isl.h"
#include <isl/options.h>

using namespace llvm;
using namespace offload;

IslContext::IslContext() : Context(isl_ctx_alloc()) {
  isl_options_set_on_error(Context, ISL_ON_ERROR_CONTINUE);
}

IslContext::~IslContext() { isl_ctx_free(Context); }

void IslContext::allow(unsigned long Operations) {
  isl_ctx_reset_error(Context);
  isl_ctx_reset_operations(Context);
  isl_ctx_set_max_operations(Context, Operations);
}

bool IslContext::failed() const {
  return isl_ctx_last_error(Context) != isl_error_none;
}

isl::set IslContext::universe() const {
  return isl::manage(isl_set_universe(isl_space_params_alloc(Context, 0)));
}

isl::set IslContext::empty() const {
  return isl::manage(isl_set_empty(isl_space_params_alloc(Context, 0)));
}

isl::val IslContext::value(int64_t Number) const {
  return isl::manage(isl_val_int_from_si(Context, Number));
}

isl::id IslContext::id(const std::string &Name, void *User) const {
  return isl::manage(isl_id_alloc(Context, Name.c_str(), User));
}

unsigned offload::dimensions(const isl::set &S, isl_dim_type Kind) {
  return std::max(0, isl_set_dim(S.get(), Kind));
}

unsigned offload::pieces(const isl::set &S) {
  return std::max(0, isl_set_n_basic_set(S.get()));
}

unsigned offload::existentials(const isl::set &S) {
  unsigned Most = 0;
  if (!S.is_null())
    S.foreach_basic_set([&](const isl::basic_set &Piece) {
      Most =
          std::max<unsigned>(Most, isl_basic_set_dim(Piece.get(), isl_dim_div));
      return isl::stat::ok();
    });
  return Most;
}

std::optional<int64_t> offload::toInteger(const isl::val &V) {
  if (isl_val_is_int(V.get()) != isl_bool_true ||
      isl_val_cmp_si(V.get(), INT64_MAX) > 0 ||
      isl_val_cmp_si(V.get(), -INT64_MAX) < 0)
    return std::nullopt;
  return isl_val_get_num_si(V.get());
}

isl::aff offload::parameter(const isl::id &Id) {
  if (Id.is_null())
    return {};
  isl_space *Space = isl_space_add_param_id(
      isl_space_params_alloc(isl_id_get_ctx(Id.get()), 0), Id.copy());
  return isl::manage(isl_aff_param_on_domain_space_id(Space, Id.copy()));
}

isl::pw_aff offload::dimension(const isl::set &S, unsigned Index) {
  return isl::manage(isl_pw_aff_var_on_domain(
      isl_local_space_from_space(S.get_space().release()), isl_dim_set, Index));
}

isl::pw_aff offload::constantOn(const isl::set &S, int64_t Number) {
  return isl::manage(isl_pw_aff_from_aff(isl_aff_add_constant_si(
      isl_aff_zero_on_domain_space(S.get_space().release()), Number)));
}

bool offload::involves(const isl::pw_aff &Value, unsigned Dimension) {
  return isl_pw_aff_involves_dims(Value.get(), isl_dim_in, Dimension, 1) ==
         isl_bool_true;
}

isl::set offload::nonNegative(const isl::pw_aff &Value) {
  return isl::manage(isl_pw_aff_nonneg_set(Value.copy()));
}

isl::set offload::zero(const isl::pw_aff &Value) {
  return isl::manage(isl_pw_aff_zero_set(Value.copy()));
}

static isl_multi_id *tuple(const isl::set &Like, ArrayRef<isl::id> Ids,
                           isl_space *Space = nullptr) {
  if (Like.is_null())
    return nullptr;
  isl_ctx *Context = isl_set_get_ctx(Like.get());
  isl_id_list *List = isl_id_list_alloc(Context, Ids.size());
  for (const isl::id &Id : Ids)
    List = isl_id_list_add(List, Id.copy());
  return isl_multi_id_from_id_list(
      Space ? Space : isl_space_set_alloc(Context, 0, Ids.size()), List);
}

isl::set offload::toDimensions(const isl::set &Parameters,
                               ArrayRef<isl::id> Ids) {
  return isl::manage(
      isl_set_unbind_params(Parameters.copy(), tuple(Parameters, Ids)));
}

isl::set offload::toParameters(const isl::set &S, ArrayRef<isl::id> Ids) {
  return isl::manage(
      isl_set_bind(S.copy(), tuple(S, Ids, isl_set_get_space(S.get()))));
}

isl::map offload::toDomain(const isl::set &S, ArrayRef<isl::id> Ids) {
  return isl::manage(
      isl_set_unbind_params_insert_domain(S.copy(), tuple(S, Ids)));
}

isl::set offload::valuesOf(const isl::pw_aff &Value, const isl::set &Where) {
  return isl::manage(isl_set_from_pw_aff(Value.copy())).intersect_params(Where);
}

isl::pw_aff offload::lowest(const isl::set &S, unsigned Dimension) {
  return isl::manage(isl_pw_aff_coalesce(isl_set_dim_min(S.copy(), Dimension)));
}

isl::pw_aff offload::highest(const isl::set &S, unsigned Dimension) {
  return isl::manage(isl_pw_aff_coalesce(isl_set_dim_max(S.copy(), Dimension)));
}

std::optional<int64_t> offload::constantValue(const isl::pw_aff &Value) {
  if (isl_pw_aff_is_cst(Value.get()) != isl_bool_true)
    return std::nullopt;
  auto Least = toInteger(isl::manage(isl_pw_aff_min_val(Value.copy())));
  auto Most = toInteger(isl::manage(isl_pw_aff_max_val(Value.copy())));
  return Least == Most ? Least : std::nullopt;
}
