//===- Printer.cpp - The mapping tree as text -----------------------------===//

#include "Mapping/Printer.h"
#include "Mapping/SharedLoops.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace offload;

namespace {

class Printer {
public:
  Printer(const Plan &P, raw_ostream &OS) : P(P), OS(OS) {}
  void print(const Node &At, unsigned Depth);

  void operator()(const Sequence &) {}
  void operator()(const Band &Loop);
  void operator()(const Launch &) { OS << "launch"; }
  void operator()(const Leaf &L) { OS << L.Of->Domain.get_tuple_name(); }
  void operator()(const InnerLoop &Loop);
  void operator()(const Lockstep &Tile);
  void operator()(const Promote &Copy);
  void operator()(const Reduce &Results);
  void operator()(const Barrier &Wait);
  void operator()(const Leader &) { OS << "leader"; }

private:
  StringRef arrayOf(unsigned Access) const {
    return P.M.Arrays[P.M.Accesses[Access].Array].Name;
  }

  const Plan &P;
  raw_ostream &OS;
  StatementList Below;
};

} // namespace

static StringRef nameOf(Binding Bind) {
  switch (Bind) {
  case Binding::Serial:
    return "serial";
  case Binding::Host:
    return "host";
  case Binding::Parallel:
    return "parallel";
  case Binding::Grid:
    return "grid";
  case Binding::Chunk:
    return "chunk";
  case Binding::Workgroup:
    return "workgroup";
  case Binding::Thread:
    return "thread";
  case Binding::Unrolled:
    return "unrolled";
  case Binding::Vector:
    return "vector";
  }
  llvm_unreachable("every binding has a name");
}

/// In terms of the statement's counters, which are i0, i1 and so on.
static std::string textOf(const Statement &S, isl::pw_aff Time) {
  Time = isl::manage(isl_pw_aff_gist(Time.release(), S.Domain.copy()));
  isl_multi_id *Names = isl_multi_id_from_id_list(
      S.Domain.get_space().release(),
      std::accumulate(S.Counters.begin(), S.Counters.end(),
                      isl_id_list_alloc(Time.ctx().get(), 0),
                      [](isl_id_list *List, const isl::id &Id) {
                        return isl_id_list_add(List, Id.copy());
                      }));
  Time = isl::manage(isl_pw_aff_bind_domain(Time.release(), Names));
  return isl::ast_build::from_context(Time.domain().params())
      .expr_from(Time)
      .to_C_str();
}

void Printer::operator()(const Band &Loop) {
  SmallSetVector<StringRef, 2> Distinct;
  SmallVector<std::string> Times;
  for (const Statement *S : Below)
    Times.push_back(textOf(*S, Loop.Dim->of(*S)));
  Distinct.insert(Times.begin(), Times.end());
  OS << "for " << join(Distinct, " | ");
  if (Loop.Count)
    OS << " x" << Loop.Count;
  if (Loop.Step > 1)
    OS << " step " << Loop.Step;
  OS << ": " << nameOf(Loop.Bind);
  if (is_contained({Binding::Grid, Binding::Workgroup, Binding::Thread},
                   Loop.Bind))
    OS << '.' << "xyz"[Loop.Axis];
  if (Loop.Copies > 1)
    OS << ", " << Loop.Copies << " at once";
}

void Printer::operator()(const InnerLoop &Loop) {
  OS << "inner loop ";
  P.M.Symbols->print(OS, Polynomial::symbol(P.M.Values->counter(*Loop.Of)));
  if (Loop.Step > 1)
    OS << " step " << Loop.Step;
  OS << ": " << nameOf(Loop.Bind);
  if (Loop.Shared && !Loop.Shared->Reductions.empty())
    OS << ", reducing " << Loop.Shared->Reductions.size();
}

void Printer::operator()(const Lockstep &Tile) {
  OS << "lockstep"
     << (Tile.AtEdges == Lockstep::Edges::Masked ? ", masked" : "");
}

void Printer::operator()(const Promote &Copy) {
  OS << "promote " << arrayOf(Copy.Accesses[0]) << " to ";
  if (Copy.To == Promote::Space::Registers)
    OS << "registers";
  else if (Copy.To == Promote::Space::Shared)
    OS << "shared, " << Copy.Rows << " x " << Copy.Columns;
  else
    OS << "panels of " << Copy.Pitch;
}

void Printer::operator()(const Reduce &Results) {
  OS << (Results.Of == Reduce::Kind::Scan      ? "scan"
         : Results.Of == Reduce::Kind::Search  ? "search"
         : Results.Of == Reduce::Kind::Carried ? "carry"
                                               : "reduce");
  for (const Reduce::Update &Each : Results.Updates)
    OS << ' ' << arrayOf(Each.Store);
  OS << (Results.At == Reduce::Level::Workgroup ? " in work-groups"
                                                : " by launches");
  if (Results.BinBytes)
    OS << ", bins in shared memory";
}

void Printer::operator()(const Barrier &Wait) {
  OS << "barrier"
     << (Wait.Orders == Barrier::Scope::AllMemory ? ", all memory" : "");
}

void Printer::print(const Node &At, unsigned Depth) {
  if (!At.as<Sequence>()) {
    Below = statementsOf(At);
    OS.indent(2 * Depth++);
    std::visit(*this, At.What);
    OS << '\n';
  }
  for (const Node &Child : At.Children)
    print(Child, Depth);
  if (const Launch *Start = At.as<Launch>())
    for (const Variant &V : Start->Of->Variants) {
      OS.indent(2 * Depth) << (V.For == Flavor::Device ? "device " : "host ")
                           << V.Name;
      if (V.hasGroups())
        OS << ", groups of " << V.Shape.Group[0] << " x " << V.Shape.Group[1];
      OS << ":\n";
      print(V.Root, Depth + 1);
    }
}

void offload::printMapping(const Plan &P, raw_ostream &OS) {
  Printer(P, OS).print(P.Root, 1);
}
