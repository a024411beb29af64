; A store to another array does not make `key[i]` a new value.
;
; RUN: %opt -passes='print<offload-scratch>' -disable-output %s \
; RUN:   -offload-print-after=repeated-loads | sed -n '/^; after/,/^}/p' | FileCheck %s
;
; CHECK: for.body:
; CHECK-COUNT-2: load i64
; CHECK-NOT: = load

target triple = "x86_64-pc-linux-gnu"

define void @twice(i64 %n, ptr %key, ptr %a, ptr %b) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %arrayidx = getelementptr inbounds i64, ptr %key, i64 %i.0
  %0 = load i64, ptr %arrayidx
  %arrayidx1 = getelementptr inbounds i64, ptr %b, i64 %0
  %1 = load i64, ptr %arrayidx1
  %arrayidx2 = getelementptr inbounds i64, ptr %a, i64 %i.0
  store i64 %1, ptr %arrayidx2
  %arrayidx3 = getelementptr inbounds i64, ptr %key, i64 %i.0
  %2 = load i64, ptr %arrayidx3
  %arrayidx4 = getelementptr inbounds i64, ptr %b, i64 %2
  %3 = load i64, ptr %arrayidx4
  %add = add nsw i64 %3, 2
  store i64 %add, ptr %arrayidx4
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

declare void @enter_gpu()
declare void @exit_gpu()
