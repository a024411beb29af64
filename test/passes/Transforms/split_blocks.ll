; Each store ends a block.
;
; RUN: %opt -passes='print<offload-scratch>' -disable-output %s \
; RUN:   -offload-print-after=split-blocks | sed -n '/^; after/,/^}/p' | FileCheck %s
;
; CHECK: store i64 1,
; CHECK-NEXT: br label
; CHECK: store i64 2,
; CHECK-NEXT: br label

target triple = "x86_64-pc-linux-gnu"

define void @two(i64 %n, ptr %a, ptr %b) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %arrayidx = getelementptr inbounds i64, ptr %a, i64 %i.0
  store i64 1, ptr %arrayidx
  %arrayidx1 = getelementptr inbounds i64, ptr %b, i64 %i.0
  store i64 2, ptr %arrayidx1
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

declare void @enter_gpu()
declare void @exit_gpu()
