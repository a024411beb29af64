; A recursive callee becomes a loop with a stack of its own.
;
; RUN: %opt -passes='print<offload-scratch>' -disable-output %s \
; RUN:   -offload-print-after=inlining | sed -n '/^; after/,/^}/p' | FileCheck %s
;
; CHECK: alloca [64 x i64]
; CHECK-NOT: @fib
; CHECK: [[FITS:%.*]] = icmp ult i64 %{{.*}}, 64
; CHECK-NEXT: @offload.check(i1 [[FITS]],
; CHECK-NOT: @fib

target triple = "x86_64-pc-linux-gnu"

define void @table(i64 %n, ptr %a) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %arrayidx = getelementptr inbounds i64, ptr %a, i64 %i.0
  %0 = load i64, ptr %arrayidx
  %call = call i64 @fib(i64 %0)
  %arrayidx1 = getelementptr inbounds i64, ptr %a, i64 %i.0
  store i64 %call, ptr %arrayidx1
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

define internal i64 @fib(i64 %k) {
entry:
  %cmp = icmp slt i64 %k, 2
  br i1 %cmp, label %cond.end, label %cond.false

cond.false:
  %sub = sub nsw i64 %k, 1
  %call = call i64 @fib(i64 %sub)
  %sub1 = sub nsw i64 %k, 2
  %call2 = call i64 @fib(i64 %sub1)
  %add = add nsw i64 %call, %call2
  br label %cond.end

cond.end:
  %cond = phi i64 [ %add, %cond.false ], [ %k, %entry ]
  ret i64 %cond
}

declare void @enter_gpu()
declare void @exit_gpu()
