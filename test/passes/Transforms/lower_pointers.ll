; A stored pointer is the host's address, as an integer.
;
; RUN: %opt -passes='print<offload-scratch>' -disable-output %s \
; RUN:   -offload-print-after=pointers | sed -n '/^; after/,/^}/p' | FileCheck %s
;
; CHECK: [[BASE:%.*]] = ptrtoint ptr
; CHECK: for.body:
; CHECK: [[ADDRESS:%.*]] = add i64 [[BASE]],
; CHECK: store i64 [[ADDRESS]]

target triple = "x86_64-pc-linux-gnu"

define void @link(i64 %n, ptr %p, ptr %a) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %add.ptr = getelementptr inbounds i64, ptr %a, i64 %i.0
  %arrayidx = getelementptr inbounds ptr, ptr %p, i64 %i.0
  store ptr %add.ptr, ptr %arrayidx
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

declare void @enter_gpu()
declare void @exit_gpu()
