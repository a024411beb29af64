; The prologue builds a local static, and the loop does not test its guard.
;
; RUN: %opt -passes='print<offload-scratch>' -disable-output %s \
; RUN:   -offload-print-after=static-locals | sed -n '/^; after/,/^}/p' | FileCheck %s
;
; CHECK: prologue:
; CHECK-NEXT: call void @offload.static(
; CHECK-NOT: {{__cxa_guard|load atomic}}

target triple = "x86_64-pc-linux-gnu"

@_ZZL6weightlE1w = internal global i64 0, align 8
@_ZGVZL6weightlE1w = internal global i64 0, align 8

define void @weigh(i64 %n, ptr %a) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %arrayidx = getelementptr inbounds i64, ptr %a, i64 %i.0
  %0 = load i64, ptr %arrayidx
  %call = call i64 @_ZL6weightl(i64 %0)
  %arrayidx1 = getelementptr inbounds i64, ptr %a, i64 %i.0
  store i64 %call, ptr %arrayidx1
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

define internal i64 @_ZL6weightl(i64 %k) {
entry:
  %0 = load atomic i8, ptr @_ZGVZL6weightlE1w acquire, align 8
  %guard.uninitialized = icmp eq i8 %0, 0
  br i1 %guard.uninitialized, label %init.check, label %init.end

init.check:
  %1 = call i32 @__cxa_guard_acquire(ptr @_ZGVZL6weightlE1w)
  %tobool = icmp ne i32 %1, 0
  br i1 %tobool, label %init, label %init.end

init:
  %call = call double @sin(double 1.000000e+00)
  store i64 7, ptr @_ZZL6weightlE1w
  %2 = call ptr @llvm.invariant.start.p0(i64 8, ptr @_ZZL6weightlE1w)
  call void @__cxa_guard_release(ptr @_ZGVZL6weightlE1w)
  br label %init.end

init.end:
  %3 = load i64, ptr @_ZZL6weightlE1w
  %mul3 = mul nsw i64 %3, %k
  ret i64 %mul3
}

declare i32 @__cxa_guard_acquire(ptr) nounwind

declare double @sin(double) nounwind

declare ptr @llvm.invariant.start.p0(i64 immarg, ptr)

declare void @__cxa_guard_release(ptr) nounwind

declare void @enter_gpu()
declare void @exit_gpu()
