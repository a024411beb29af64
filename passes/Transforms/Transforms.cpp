//===- Transforms.cpp - Run the transforms in order -----------------------===//

#include "Transforms/Transforms.h"
#include "Region/PointerChoices.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace offload;

static cl::opt<std::string>
    PrintAfter("offload-print-after", cl::Hidden, cl::value_desc("transform"),
               cl::desc("Print each scratch copy after this transform"));

namespace {

enum class Stage { Raw, Settled, Final };

struct Transform {
  Stage When;
  StringLiteral Name;
  Expected<bool> (*Run)(Scratch &);
};

} // namespace

static constexpr Transform Transforms[] = {
#define TRANSFORM(When, Name, Function) {Stage::When, Name, Function},
#include "Transforms/Transforms.def"
};

/// Each hoisted load can make the next one's address invariant, as in
/// `this->grid->data[i]`.
static Error settle(Scratch &U) {
  constexpr unsigned MostRounds = 20;
  for (unsigned Round = 0; Round < MostRounds; ++Round) {
    if (Error E = U.simplify())
      return E;
    bool Changed = hoistInvariants(U);
    Changed |= splitPointerChoices(U.function());
    if (!Changed)
      return Error::success();
  }
  return U.simplify();
}

static void printAfter(StringRef Name, Scratch &U) {
  if (PrintAfter == Name)
    outs() << "; after " << Name << ":\n" << U.function();
}

static Error runStage(Stage Now, Scratch &U) {
  for (const Transform &Each : Transforms) {
    if (Each.When != Now)
      continue;
    bool Changed = false;
    if (Error E = Each.Run(U).moveInto(Changed))
      return E;
    if (Changed && Now == Stage::Settled)
      if (Error E = settle(U))
        return E;
    printAfter(Each.Name, U);
  }
  return Error::success();
}

[[maybe_unused]] static bool explainsEveryPhi(Scratch &U) {
  return all_of(U.root().getHeader()->phis(), [&](PHINode &Phi) {
    return U.Carried.Steps.count(&Phi) ||
           any_of(U.Carried.Reductions, [&](const Reduction &Each) {
             return is_contained(Each.Phis, &Phi);
           });
  });
}

Error offload::prepareScratch(Scratch &U) {
  if (Error E = runStage(Stage::Raw, U))
    return E;
  if (Error E = settle(U))
    return E;
  printAfter("invariant-hoisting", U);
  if (Error E = runStage(Stage::Settled, U))
    return E;
  if (Error E = runStage(Stage::Final, U))
    return E;
  assert(!verifyFunction(U.function(), &errs()) && "a transform broke the IR");
  assert(explainsEveryPhi(U));
  return Error::success();
}
