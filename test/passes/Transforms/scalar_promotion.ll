; `*total += x[i]` gets a phi, and the nest no longer stores.
;
; RUN: %opt -passes='print<offload-scratch>' -disable-output %s \
; RUN:   -offload-print-after=scalar-promotion | sed -n '/^; after/,/^}/p' | FileCheck %s
;
; CHECK: @offload.hoisted(ptr [[TOTAL:%[0-9]+]], i64 8, i1 true,
; CHECK-NEXT: [[FIRST:%.*]] = load i64, ptr [[TOTAL]]
; CHECK: [[SUM:%.*]] = phi i64 [ [[FIRST]], %prologue ]
; CHECK: @offload.result(ptr [[TOTAL]], i1 true, i64 [[SUM]])
; CHECK-NOT: store

target triple = "x86_64-pc-linux-gnu"

define void @sum(i64 %n, ptr %x, ptr %total) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %arrayidx = getelementptr inbounds i64, ptr %x, i64 %i.0
  %0 = load i64, ptr %arrayidx
  %1 = load i64, ptr %total
  %add = add nsw i64 %1, %0
  store i64 %add, ptr %total
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

declare void @enter_gpu()
declare void @exit_gpu()
