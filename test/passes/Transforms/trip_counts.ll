; A loop with a step that is not constant gets a counter that steps by one.
;
; RUN: %opt -passes='print<offload-scratch>' -disable-output %s \
; RUN:   -offload-print-after=trip-counts | sed -n '/^; after/,/^}/p' | FileCheck %s
;
; CHECK: @offload.require(
; CHECK: [[TRIPS:%.*]] = freeze i64
; CHECK: for.cond:
; CHECK-NEXT: [[COUNT:%.*]] = phi i64 [ 0,
; CHECK: icmp slt i64 [[COUNT]], [[TRIPS]]
; CHECK: add nsw i64 [[COUNT]], 1

target triple = "x86_64-pc-linux-gnu"

define void @strided(i64 %n, i64 %step, ptr %a) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %add, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %arrayidx = getelementptr inbounds i64, ptr %a, i64 %i.0
  store i64 0, ptr %arrayidx
  %add = add nsw i64 %i.0, %step
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

declare void @enter_gpu()
declare void @exit_gpu()
