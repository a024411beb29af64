; An exit that depends on data becomes a call, and the loop has one exit left.
;
; RUN: %opt -passes='print<offload-scratch>' -disable-output %s \
; RUN:   -offload-print-after=early-exits | sed -n '/^; after/,/^}/p' | FileCheck %s
;
; CHECK: for.body:
; CHECK: [[FOUND:%.*]] = icmp eq i64 %{{.*}}, 7
; CHECK-NEXT: [[ON:%.*]] = xor i1 [[FOUND]], true
; CHECK-NEXT: @offload.stay(i1 [[ON]])
; CHECK-NOT: br i1

target triple = "x86_64-pc-linux-gnu"

define i64 @search(i64 %n, ptr %a) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.inc ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %arrayidx = getelementptr inbounds i64, ptr %a, i64 %i.0
  %0 = load i64, ptr %arrayidx
  %cmp1 = icmp eq i64 %0, 7
  br i1 %cmp1, label %for.end, label %for.inc

for.inc:
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret i64 %i.0
}

declare void @enter_gpu()
declare void @exit_gpu()
