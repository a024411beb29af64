; Stores of one value may collide.
;
; RUN: %opt -passes='print<offload-plan>' -disable-output %s | FileCheck %s
;
; CHECK: array 2 is marked

target triple = "x86_64-pc-linux-gnu"

define void @seen(i64 %n, ptr %key, ptr %flags) {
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
  %arrayidx1 = getelementptr inbounds i8, ptr %flags, i64 %0
  store i8 1, ptr %arrayidx1
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

declare void @enter_gpu()
declare void @exit_gpu()
