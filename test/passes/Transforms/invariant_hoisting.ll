; `(*table)[i] = 0`: the row pointer is loaded once, although the store might
; change it for all that LLVM knows.
;
; RUN: %opt -passes='print<offload-scratch>' -disable-output %s \
; RUN:   -offload-print-after=invariant-hoisting | sed -n '/^; after/,/^}/p' | FileCheck %s
;
; CHECK: @offload.hoisted(ptr [[TABLE:%[0-9]+]], i64 8,
; CHECK-NEXT: load ptr, ptr [[TABLE]]
; CHECK: for.cond:
; CHECK-NOT: = load

target triple = "x86_64-pc-linux-gnu"

define void @through(i64 %n, ptr %table) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %0 = load ptr, ptr %table
  %arrayidx = getelementptr inbounds i64, ptr %0, i64 %i.0
  store i64 0, ptr %arrayidx
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

declare void @enter_gpu()
declare void @exit_gpu()
