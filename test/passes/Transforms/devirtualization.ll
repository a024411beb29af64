; A call through a loaded pointer is compared with each function that it may be.
;
; RUN: %opt -passes='print<offload-scratch>' -disable-output %s \
; RUN:   -offload-print-after=inlining | sed -n '/^; after/,/^}/p' | FileCheck %s
;
; CHECK: icmp eq ptr [[F:%.*]], @twice
; CHECK: mul nsw i64 2,
; CHECK: [[IS_LAST:%.*]] = icmp eq ptr [[F]], @flip
; CHECK-NEXT: @offload.check(i1 [[IS_LAST]],
; CHECK-NEXT: sub nsw i64 0,

target triple = "x86_64-pc-linux-gnu"

@known = global [2 x ptr] [ptr @twice, ptr @flip], align 16

define internal i64 @twice(i64 %x) {
entry:
  %mul = mul nsw i64 2, %x
  ret i64 %mul
}

define internal i64 @flip(i64 %x) {
entry:
  %sub = sub nsw i64 0, %x
  ret i64 %sub
}

define void @apply(i64 %n, ptr %f, ptr %a) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %arrayidx = getelementptr inbounds ptr, ptr %f, i64 %i.0
  %0 = load ptr, ptr %arrayidx
  %arrayidx1 = getelementptr inbounds i64, ptr %a, i64 %i.0
  %1 = load i64, ptr %arrayidx1
  %call = call i64 %0(i64 %1)
  %arrayidx2 = getelementptr inbounds i64, ptr %a, i64 %i.0
  store i64 %call, ptr %arrayidx2
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

declare void @enter_gpu()
declare void @exit_gpu()
