; The loop over `sum[d]` is unrolled, so that each element can be promoted.
;
; RUN: %opt -passes='print<offload-scratch>' -disable-output %s \
; RUN:   -offload-print-after=short-loops | sed -n '/^; after/,/^}/p' | FileCheck %s
;
; CHECK: %i.0 = phi
; CHECK-NOT: phi
; CHECK-COUNT-2: store i64

target triple = "x86_64-pc-linux-gnu"

define void @centre(i64 %n, ptr %p, ptr %sum) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc7, %for.inc6 ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.cond1, label %for.end8

for.cond1:
  %d.0 = phi i64 [ %inc, %for.body3 ], [ 0, %for.cond ]
  %cmp2 = icmp slt i64 %d.0, 2
  br i1 %cmp2, label %for.body3, label %for.inc6

for.body3:
  %mul = mul nsw i64 2, %i.0
  %add = add nsw i64 %mul, %d.0
  %arrayidx = getelementptr inbounds i64, ptr %p, i64 %add
  %0 = load i64, ptr %arrayidx
  %arrayidx4 = getelementptr inbounds i64, ptr %sum, i64 %d.0
  %1 = load i64, ptr %arrayidx4
  %add5 = add nsw i64 %1, %0
  store i64 %add5, ptr %arrayidx4
  %inc = add nsw i64 %d.0, 1
  br label %for.cond1

for.inc6:
  %inc7 = add nsw i64 %i.0, 1
  br label %for.cond

for.end8:
  call void @exit_gpu()
  ret void
}

declare void @enter_gpu()
declare void @exit_gpu()
