; Even and odd elements never meet. Even ones do, and the loop gets no plan.
;
; RUN: %opt -passes='print<offload-plan>' -disable-output %s | FileCheck %s

target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: in apart:
; CHECK-NOT: array 1 is
; CHECK: span of array 1: write exact
; CHECK-NOT: in carried:
define void @apart(i64 %n, ptr %a) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %mul = mul nsw i64 2, %i.0
  %add = add nsw i64 %mul, 3
  %arrayidx = getelementptr inbounds i64, ptr %a, i64 %add
  %0 = load i64, ptr %arrayidx
  %mul1 = mul nsw i64 2, %i.0
  %arrayidx2 = getelementptr inbounds i64, ptr %a, i64 %mul1
  store i64 %0, ptr %arrayidx2
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

define void @carried(i64 %n, ptr %a) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %mul = mul nsw i64 2, %i.0
  %arrayidx = getelementptr inbounds i64, ptr %a, i64 %mul
  %0 = load i64, ptr %arrayidx
  %div = sdiv i64 %0, 3
  %mul1 = mul nsw i64 2, %i.0
  %add = add nsw i64 %mul1, 2
  %arrayidx2 = getelementptr inbounds i64, ptr %a, i64 %add
  store i64 %div, ptr %arrayidx2
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

declare void @enter_gpu()
declare void @exit_gpu()
