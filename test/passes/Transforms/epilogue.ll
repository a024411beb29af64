; What the program takes from a sum is computed in the exit block.
;
; RUN: %opt -passes='print<offload-scratch>' -disable-output %s \
; RUN:   -offload-print-after=epilogue | sed -n '/^; after/,/^}/p' | FileCheck %s
;
; CHECK-NOT: @offload.result
; CHECK: {{^}}epilogue
; CHECK: [[SUM:%.*]] = phi i64 [ %s.0, %for.cond ]
; CHECK: @offload.result({{.*}}, i64 [[SUM]])

target triple = "x86_64-pc-linux-gnu"

define i64 @total(i64 %n, ptr %x) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %s.0 = phi i64 [ 0, %entry ], [ %add, %for.body ]
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %arrayidx = getelementptr inbounds i64, ptr %x, i64 %i.0
  %0 = load i64, ptr %arrayidx
  %add = add nsw i64 %s.0, %0
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret i64 %s.0
}

declare void @enter_gpu()
declare void @exit_gpu()
