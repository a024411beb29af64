; A call that only the host can make is dropped, and the guard requires that its
; invariant condition is false.
;
; RUN: %opt -passes='print<offload-scratch>' -disable-output %s \
; RUN:   -offload-print-after=invariant-branches | sed -n '/^; after/,/^}/p' | FileCheck %s
;
; CHECK: prologue:
; CHECK: @offload.require(
; CHECK: for.cond:
; CHECK-NOT: @tick

target triple = "x86_64-pc-linux-gnu"

define void @invariant(i64 %n, ptr %a, i64 %on) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %if.end ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %tobool = icmp ne i64 %on, 0
  br i1 %tobool, label %if.then, label %if.end

if.then:
  call void @tick()
  br label %if.end

if.end:
  %arrayidx = getelementptr inbounds i64, ptr %a, i64 %i.0
  store i64 1, ptr %arrayidx
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

declare void @tick()

declare void @enter_gpu()
declare void @exit_gpu()
