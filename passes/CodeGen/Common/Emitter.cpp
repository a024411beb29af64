//===- Emitter.cpp - Turn the parts of a plan into IR ---------------------===//

#include "CodeGen/Common/Emitter.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace offload;

BasicBlock *Emitter::newBlock() {
  return BasicBlock::Create(B.getContext(), "",
                            B.GetInsertBlock()->getParent());
}

Value *Emitter::arithmetic(Instruction::BinaryOps Opcode, Intrinsic::ID Checked,
                           Value *Left, Value *Right) {
  if (Right == B.getInt64(Opcode == Instruction::Mul))
    return Left;
  if (Left == B.getInt64(Opcode == Instruction::Mul) &&
      Opcode != Instruction::Sub)
    return Right;
  if (!Overflow) {
    Value *Result = B.CreateBinOp(Opcode, Left, Right);
    if (auto *I = dyn_cast<Instruction>(Result))
      I->setHasNoSignedWrap();
    return Result;
  }
  Value *Both = B.CreateBinaryIntrinsic(Checked, Left, Right);
  Overflow = B.CreateOr(Overflow, B.CreateExtractValue(Both, 1));
  return B.CreateExtractValue(Both, 0);
}

Value *Emitter::add(Value *Left, Value *Right) {
  return arithmetic(Instruction::Add, Intrinsic::sadd_with_overflow, Left,
                    Right);
}

Value *Emitter::subtract(Value *Left, Value *Right) {
  return arithmetic(Instruction::Sub, Intrinsic::ssub_with_overflow, Left,
                    Right);
}

Value *Emitter::multiply(Value *Left, Value *Right) {
  return arithmetic(Instruction::Mul, Intrinsic::smul_with_overflow, Left,
                    Right);
}

Value *Emitter::min(Value *Left, Value *Right) {
  return B.CreateBinaryIntrinsic(Intrinsic::smin, Left, Right);
}

Value *Emitter::max(Value *Left, Value *Right) {
  return B.CreateBinaryIntrinsic(Intrinsic::smax, Left, Right);
}

Value *Emitter::emit(const Symbol &A) {
  if (A.Kind != Symbol::Parameter)
    return Bound.lookup(A.Id.get());
  if (!A.Value)
    return emit(Polynomial(A.Factors, 1));
  return B.CreateIntCast(isa<ConstantData>(A.Value) ? A.Value
                                                    : Resolve(A.Value),
                         B.getInt64Ty(), !A.IsUnsigned);
}

Value *Emitter::emit(const Polynomial &P) {
  // What changes most often is added last, so that the rest can be hoisted.
  auto Depth = [&](const Monomial &M) {
    unsigned Result = 0;
    for (unsigned Factor : M)
      if (const Loop *Scope = Symbols[Factor].Scope)
        Result = std::max(Result, Scope->getLoopDepth());
    return Result;
  };
  SmallVector<std::pair<Monomial, int64_t>> Terms(P.begin(), P.end());
  sort(Terms, [&](auto &L, auto &R) {
    return std::pair(Depth(L.first), L.first) <
           std::pair(Depth(R.first), R.first);
  });
  Value *Sum = B.getInt64(0);
  for (const auto &[Factors, Coefficient] : Terms) {
    if (Factors.empty())
      continue;
    Value *Product = B.getInt64(Coefficient);
    for (unsigned Factor :
         reverse(Factors)) // Counters have the lowest numbers.
      Product = multiply(Product, emit(Symbols[Factor]));
    Sum = add(Sum, Product);
  }
  return add(Sum, B.getInt64(P.constantTerm()));
}

Value *Emitter::emit(const isl::pw_aff &Function) {
  isl::set Defined = Function.domain().params();
  if (isEmpty(Defined))
    return B.getInt64(0);
  return emit(isl::ast_build::from_context(Defined).expr_from(Function));
}

Value *Emitter::contains(const isl::set &Parameters) {
  return truth(emit(
      isl::ast_build::from_context(isl::set::universe(Parameters.get_space()))
          .expr_from(Parameters)));
}

Value *Emitter::count(const isl::pw_aff &Last) {
  Value *Defined = contains(Last.domain().params());
  return B.CreateSelect(Defined, B.CreateAdd(emit(Last), B.getInt64(1)),
                        B.getInt64(0));
}

std::pair<Value *, Value *> Emitter::hull(ArrayRef<Box::Side> Sides) {
  Value *Least = B.getInt64(0), *Most = Least;
  for (const Box::Side &Side : Sides) {
    Value *Stride = emit(Side.Stride);
    Value *First = multiply(emit(Side.Least), Stride);
    Value *Last = multiply(emit(Side.Most), Stride);
    bool Ascends = Side.Stride.isConstant() && Side.Stride.constantTerm() > 0;
    Least = add(Least, Ascends ? First : min(First, Last));
    Most = add(Most, Ascends ? Last : max(First, Last));
  }
  return {Least, Most};
}

Value *Emitter::truth(Value *V) {
  return V->getType()->isIntegerTy(1) ? V : B.CreateIsNotNull(V);
}

Value *Emitter::emitOperation(const isl::ast_expr &Expression) {
  SmallVector<Value *, 3> Operands;
  for (int Index = 0; Index < isl_ast_expr_op_get_n_arg(Expression.get());
       ++Index)
    Operands.push_back(
        emit(isl::manage(isl_ast_expr_op_get_arg(Expression.get(), Index))));
  Value *Left = Operands[0], *Right = Operands.back();
  switch (isl_ast_expr_op_type Type =
              isl_ast_expr_op_get_type(Expression.get())) {
  case isl_ast_expr_op_and:
  case isl_ast_expr_op_and_then:
    return B.CreateLogicalAnd(truth(Left), truth(Right));
  case isl_ast_expr_op_or:
  case isl_ast_expr_op_or_else:
    return B.CreateLogicalOr(truth(Left), truth(Right));
  case isl_ast_expr_op_max:
  case isl_ast_expr_op_min:
    for (Value *Next : drop_begin(Operands))
      Left = Type == isl_ast_expr_op_max ? max(Left, Next) : min(Left, Next);
    return Left;
  case isl_ast_expr_op_minus:
    return subtract(B.getInt64(0), Left);
  case isl_ast_expr_op_add:
    return add(Left, Right);
  case isl_ast_expr_op_sub:
    return subtract(Left, Right);
  case isl_ast_expr_op_mul:
    return multiply(Left, Right);
  case isl_ast_expr_op_div:
  case isl_ast_expr_op_pdiv_q:
    return B.CreateSDiv(Left, Right);
  case isl_ast_expr_op_fdiv_q: // The divisor is a positive constant.
    return B.CreateSub(
        B.CreateSDiv(Left, Right),
        B.CreateZExt(B.CreateIsNeg(B.CreateSRem(Left, Right)), B.getInt64Ty()));
  case isl_ast_expr_op_pdiv_r:
  case isl_ast_expr_op_zdiv_r:
    return B.CreateSRem(Left, Right);
  case isl_ast_expr_op_cond:
  case isl_ast_expr_op_select:
    return B.CreateSelect(truth(Left), Operands[1], Right);
  case isl_ast_expr_op_eq:
    return B.CreateICmpEQ(Left, Right);
  case isl_ast_expr_op_le:
    return B.CreateICmpSLE(Left, Right);
  case isl_ast_expr_op_lt:
    return B.CreateICmpSLT(Left, Right);
  case isl_ast_expr_op_ge:
    return B.CreateICmpSGE(Left, Right);
  default: // Calls and accesses are not asked for.
    return B.CreateICmpSGT(Left, Right);
  }
}

Value *Emitter::emit(const isl::ast_expr &Expression) {
  switch (isl_ast_expr_get_type(Expression.get())) {
  case isl_ast_expr_op:
    return emitOperation(Expression);
  case isl_ast_expr_id: {
    isl::id Id = isl::manage(isl_ast_expr_id_get_id(Expression.get()));
    if (Value *Known = Bound.lookup(Id.get()))
      return Known;
    return emit(*SymbolTable::of(Id));
  }
  default: {
    // No guard holds with a number so large, or after isl has failed.
    std::optional<int64_t> Number =
        toInteger(isl::manage(isl_ast_expr_int_get_val(Expression.get())));
    if (!Number && Overflow)
      Overflow = B.getTrue();
    return B.getInt64(Number.value_or(1));
  }
  }
}

Value *Emitter::repeat(Value *First, function_ref<Value *(Value *)> Continues,
                       function_ref<Value *(Value *)> Body) {
  BasicBlock *Before = B.GetInsertBlock();
  BasicBlock *Header = newBlock(), *Inside = newBlock(), *After = newBlock();
  B.CreateBr(Header);
  B.SetInsertPoint(Header);
  PHINode *Index = B.CreatePHI(First->getType(), 2);
  Index->addIncoming(First, Before);
  B.CreateCondBr(Continues(Index), Inside, After);
  B.SetInsertPoint(Inside);
  Value *Next = Body(Index);
  Index->addIncoming(Next, B.GetInsertBlock());
  B.CreateBr(Header);
  B.SetInsertPoint(After);
  return Index;
}

void Emitter::loop(Value *First, Value *End, Value *Step,
                   function_ref<void(Value *)> Body) {
  repeat(
      First, [&](Value *Index) { return B.CreateICmpSLT(Index, End); },
      [&](Value *Index) {
        Body(Index);
        return B.CreateNSWAdd(Index, Step);
      });
}

void Emitter::keepRolled() {
  auto &Index =
      cast<PHINode>(B.GetInsertBlock()->getSinglePredecessor()->front());
  LLVMContext &C = B.getContext();
  Index.getIncomingBlock(1)->getTerminator()->setMetadata(
      LLVMContext::MD_loop,
      makePostTransformationMetadata(
          C, nullptr, {},
          {MDNode::get(C, MDString::get(C, "llvm.loop.unroll.disable"))}));
}

void Emitter::when(Value *Condition, function_ref<void()> Then) {
  BasicBlock *Inside = newBlock(), *After = newBlock();
  B.CreateCondBr(Condition, Inside, After);
  B.SetInsertPoint(Inside);
  Then();
  if (!B.GetInsertBlock()->getTerminator())
    B.CreateBr(After);
  B.SetInsertPoint(After);
}

void Emitter::rarely(Value *Condition, function_ref<void()> Then) {
  BasicBlock *Test = B.GetInsertBlock();
  when(Condition, Then);
  Test->getTerminator()->setMetadata(
      LLVMContext::MD_prof,
      MDBuilder(B.getContext()).createUnlikelyBranchWeights());
}

void Emitter::emit(const isl::ast_node &Node, Instance Visit) {
  isl_ast_node *N = Node.get();
  switch (isl_ast_node_get_type(N)) {
  case isl_ast_node_for: {
    isl::ast_expr Name = isl::manage(isl_ast_node_for_get_iterator(N));
    isl::id Id = isl::manage(isl_ast_expr_id_get_id(Name.get()));
    Value *First = emit(isl::manage(isl_ast_node_for_get_init(N)));
    isl::ast_node Body = isl::manage(isl_ast_node_for_get_body(N));
    bind(Id, First);
    if (isl_ast_node_for_is_degenerate(N))
      return emit(Body, Visit);
    repeat(
        First,
        [&](Value *Index) {
          bind(Id, Index);
          return truth(emit(isl::manage(isl_ast_node_for_get_cond(N))));
        },
        [&](Value *Index) {
          emit(Body, Visit);
          return add(Index, emit(isl::manage(isl_ast_node_for_get_inc(N))));
        });
    return;
  }
  case isl_ast_node_if: {
    Value *Holds = truth(emit(isl::manage(isl_ast_node_if_get_cond(N))));
    when(Holds,
         [&] { emit(isl::manage(isl_ast_node_if_get_then_node(N)), Visit); });
    if (isl_ast_node_if_has_else_node(N))
      when(B.CreateNot(Holds),
           [&] { emit(isl::manage(isl_ast_node_if_get_else_node(N)), Visit); });
    return;
  }
  case isl_ast_node_block: {
    isl::ast_node_list Children =
        isl::manage(isl_ast_node_block_get_children(N));
    for (int Index = 0; Index < isl_ast_node_list_size(Children.get()); ++Index)
      emit(Children.at(Index), Visit);
    return;
  }
  case isl_ast_node_user: {
    isl::ast_expr Call = isl::manage(isl_ast_node_user_get_expr(N));
    auto Argument = [&](int Index) {
      return isl::manage(isl_ast_expr_op_get_arg(Call.get(), Index));
    };
    // A scan inside the instance uses the same names for its loops.
    SaveAndRestore Outer(Bound);
    return Visit(isl::manage(isl_ast_expr_id_get_id(Argument(0).get())), [&] {
      SmallVector<Value *, 4> Values;
      for (int Index = 1; Index < isl_ast_expr_op_get_n_arg(Call.get());
           ++Index)
        Values.push_back(emit(Argument(Index)));
      return Values;
    });
  }
  default:
    return; // isl has failed, which the caller will find.
  }
}

void Emitter::scan(const isl::union_map &Schedule, const isl::set &Context,
                   Instance Visit) {
  // To write a remainder, isl looks through the context for a constraint that
  // is like its operand, and compares their parameters by position.
  isl::set Aligned = Context.align_params(Schedule.get_space());
  emit(isl::ast_build::from_context(Aligned).node_from_schedule_map(
           isl::manage(isl_union_map_align_params(
               Schedule.copy(), Aligned.get_space().release()))),
       Visit);
}
