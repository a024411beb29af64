; `last = x[i]` is replaced by a load of `x[i - 1]`.
;
; RUN: %opt -passes='print<offload-scratch>' -disable-output %s \
; RUN:   -offload-print-after=previous-elements | sed -n '/^; after/,/^}/p' | FileCheck %s
;
; CHECK: [[BEFORE:%.*]] = getelementptr inbounds i8, ptr %arrayidx, i64 -8
; CHECK-NEXT: [[LOADED:%.*]] = load i64, ptr [[BEFORE]]
; CHECK: [[LAST:%.*]] = phi i64 [ 0, %for.body ], [ [[LOADED]],
; CHECK: sub nsw i64 %{{.*}}, [[LAST]]

target triple = "x86_64-pc-linux-gnu"

define void @differences(i64 %n, ptr %x, ptr %d) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %last.0 = phi i64 [ 0, %entry ], [ %0, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %arrayidx = getelementptr inbounds i64, ptr %x, i64 %i.0
  %0 = load i64, ptr %arrayidx
  %sub = sub nsw i64 %0, %last.0
  %arrayidx1 = getelementptr inbounds i64, ptr %d, i64 %i.0
  store i64 %sub, ptr %arrayidx1
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

declare void @enter_gpu()
declare void @exit_gpu()
