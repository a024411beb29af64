//===- Import.cpp - From isl's schedule tree to a mapping tree ------------===//

#include "Mapping/Tree.h"

using namespace llvm;
using namespace offload;

static StatementList membersOf(const isl::schedule_node &At,
                               ArrayRef<const Statement *> Among) {
  isl::union_set Domain =
      isl::manage(isl_schedule_node_get_universe_domain(At.get()));
  StatementList Result;
  for (const Statement *S : Among)
    if (!isEmpty(Domain.extract_set(S->Domain.get_space())))
      Result.push_back(S);
  return Result;
}

/// A statement's part of a band member, without the limits of its domain.
static isl::pw_aff timeOf(const isl::union_pw_aff &Member, const Statement &S) {
  isl::pw_aff Time = isl::manage(isl_union_pw_aff_extract_pw_aff(
      Member.get(),
      isl_space_add_dims(isl_space_from_domain(S.Domain.get_space().release()),
                         isl_dim_out, 1)));
  if (isl_pw_aff_n_piece(Time.get()) == 1)
    Time.foreach_piece([&](const isl::set &, const isl::aff &Piece) {
      Time = Piece;
      return isl::stat::ok();
    });
  return Time;
}

static Node importNode(IslContext &Isl, const isl::schedule_node &At,
                       ArrayRef<const Statement *> Members);

/// The band's members from First on, and what is below them.
static Node importBand(IslContext &Isl, const isl::schedule_node &At,
                       ArrayRef<const Statement *> Members, int First) {
  if (First >= isl_schedule_node_band_n_member(At.get()))
    return importNode(Isl, At.child(0), Members);
  isl::union_pw_aff Member =
      isl::manage(isl_schedule_node_band_get_partial_schedule(At.get()))
          .at(First);
  DimensionRef Dim = newDimension(Isl);
  std::map<std::optional<int64_t>, StatementList> ByTime;
  for (const Statement *S : Members) {
    Dim->Times[S] = timeOf(Member, *S);
    ByTime[constantValue(Dim->Times[S])].push_back(S);
  }
  if (ByTime.count(std::nullopt))
    return {Band{Dim}, {importBand(Isl, At, Members, First + 1)}};
  // A member of constants is no loop, and only orders the statements.
  std::vector<Node> Parts;
  for (const auto &[Time, Part] : ByTime)
    Parts.push_back(importBand(Isl, At, Part, First + 1));
  return sequenceOf(std::move(Parts));
}

static Node importNode(IslContext &Isl, const isl::schedule_node &At,
                       ArrayRef<const Statement *> Members) {
  if (isl_schedule_node_get_type(At.get()) == isl_schedule_node_band)
    return importBand(Isl, At, Members, 0);
  std::vector<Node> Parts;
  int Children = isl_schedule_node_n_children(At.get());
  for (int Index = 0; Index < Children; ++Index) {
    isl::schedule_node Child = At.child(Index);
    // A filter only applies below itself.
    if (isl_schedule_node_get_type(Child.get()) == isl_schedule_node_filter)
      Child = Child.child(0);
    if (StatementList Own = membersOf(Child, Members); !Own.empty())
      Parts.push_back(importNode(Isl, Child, Own));
  }
  if (Parts.empty()) // A leaf; or isl has failed, which the caller will find.
    for (const Statement *S : Members)
      Parts.push_back({Leaf{S}});
  return sequenceOf(std::move(Parts));
}

Node offload::importSchedule(IslContext &Isl, const isl::schedule &Tree,
                             const Statements &Nest) {
  return importNode(Isl, Tree.get_root(), to_vector(make_pointer_range(Nest)));
}
