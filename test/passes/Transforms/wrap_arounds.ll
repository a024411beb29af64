; `prev = i` is replaced by a choice between its first value and `i - 1`.
;
; RUN: %opt -passes='print<offload-scratch>' -disable-output %s \
; RUN:   -offload-print-after=wrap-arounds | sed -n '/^; after/,/^}/p' | FileCheck %s
;
; CHECK: for.cond:
; CHECK-NOT: %prev.0 = phi
; CHECK: [[BEFORE:%.*]] = sub nsw i64 %i.0, 1
; CHECK-NEXT: [[PREV:%.*]] = select i1 %{{.*}}, i64 %{{.*}}, i64 [[BEFORE]]
; CHECK: getelementptr inbounds i64, ptr %{{.*}}, i64 [[PREV]]

target triple = "x86_64-pc-linux-gnu"

define void @ring(i64 %n, ptr %x, ptr %d) {
entry:
  %sub = sub nsw i64 %n, 1
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %prev.0 = phi i64 [ %sub, %entry ], [ %i.0, %for.body ]
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %arrayidx = getelementptr inbounds i64, ptr %x, i64 %prev.0
  %0 = load i64, ptr %arrayidx
  %arrayidx1 = getelementptr inbounds i64, ptr %d, i64 %i.0
  store i64 %0, ptr %arrayidx1
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

declare void @enter_gpu()
declare void @exit_gpu()
