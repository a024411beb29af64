//===- Schedule.cpp - Orders in which a nest's statements can run ---------===//

#include "Schedule/Schedule.h"
#include "Support/Limits.h"

using namespace llvm;
using namespace offload;

isl::schedule offload::inSequence(isl::schedule First, isl::schedule Second) {
  if (First.is_null())
    return Second;
  return isl::manage(isl_schedule_sequence(First.release(), Second.release()));
}

isl::schedule offload::insertBand(isl::schedule Inner,
                                  ArrayRef<isl::pw_aff> Times) {
  isl::union_pw_aff Time = Times[0];
  for (const isl::pw_aff &Own : drop_begin(Times))
    Time = Time.union_add(isl::union_pw_aff(Own));
  return isl::manage(isl_schedule_insert_partial_schedule(
      Inner.release(), isl::multi_union_pw_aff(Time).release()));
}

isl::schedule offload::insertCounter(isl::schedule Inner,
                                     ArrayRef<const Statement *> Members,
                                     unsigned Depth) {
  SmallVector<isl::pw_aff> Times;
  for (const Statement *S : Members)
    Times.push_back(dimension(S->Domain, Depth));
  return insertBand(Inner, Times);
}

/// For the statements in one loop at this depth.
static isl::schedule writtenLoop(ArrayRef<const Statement *> Members,
                                 unsigned Depth) {
  std::map<unsigned, SmallVector<const Statement *>> Places;
  for (const Statement *S : Members)
    Places[S->Position[Depth]].push_back(S);
  isl::schedule Body;
  for (const auto &[Place, Here] : Places) {
    if (Here[0]->Counters.size() > Depth + 1) {
      Body = inSequence(Body, writtenLoop(Here, Depth + 1));
      continue;
    }
    for (const Statement *S : Here)
      Body = inSequence(Body, isl::schedule::from_domain(S->Domain));
  }
  return insertCounter(Body, Members, Depth);
}

isl::schedule offload::writtenTree(const Statements &Nest) {
  return writtenLoop(to_vector(make_pointer_range(Nest)), 0);
}

Schedule offload::writtenOrder(Statements Nest, isl::union_map Dependences) {
  assert(!Nest.empty() && "nothing to schedule");
  Schedule Result;
  Result.Nest = std::make_shared<const Statements>(std::move(Nest));
  Result.Dependences = Dependences;
  Result.Tree = writtenTree(*Result.Nest);
  return Result;
}

std::optional<Schedule> offload::reschedule(Model &M,
                                            const Schedule &Original) {
  // isl counts a pivot as one operation, however large its tableau. With a few
  // hundred pieces of dependences, the budget would last half a minute.
  constexpr unsigned MostPieces = 96;
  unsigned Pieces = 0;
  Original.Dependences.foreach_map([&](const isl::map &Pairs) {
    Pieces += pieces(Pairs.wrap());
    return isl::stat::ok();
  });
  if (M.Isl.failed() || Pieces > MostPieces)
    return std::nullopt;
  isl_ctx *Context = M.Isl.get();
  M.Isl.allow(limits::SchedulerOperations);
  isl_options_set_schedule_outer_coincidence(Context, 1);
  // With this, fusing two bands never costs a parallel loop.
  isl_options_set_schedule_maximize_coincidence(Context, 1);
  isl_options_set_schedule_maximize_band_depth(Context, 1);
  isl_options_set_schedule_whole_component(Context, 0);
  isl_options_set_schedule_max_coefficient(Context, 8);
  isl_options_set_schedule_max_constant_term(Context, 32);

  isl::union_set Instances = isl::union_set::empty(isl::ctx(Context));
  for (const Statement &S : *Original.Nest)
    Instances = Instances.unite(S.Domain);
  isl::schedule_constraints Constraints =
      isl::schedule_constraints::on_domain(Instances)
          .set_validity(Original.Dependences)
          .set_coincidence(Original.Dependences)
          .set_proximity(Original.Dependences);
  Schedule Result = Original;
  Result.Tree = Constraints.compute_schedule();
  Result.From = Schedule::Origin::Rescheduled;
  bool Failed = M.Isl.failed();
  M.renewBudget();
  return Failed ? std::nullopt : std::optional(Result);
}
