; The branch to abort() becomes a check.
;
; RUN: %opt -passes='print<offload-scratch>' -disable-output %s \
; RUN:   -offload-print-after=rare-paths | sed -n '/^; after/,/^}/p' | FileCheck %s
;
; CHECK: for.body:
; CHECK: [[BAD:%.*]] = icmp slt i64 %{{.*}}, 0
; CHECK-NEXT: [[FINE:%.*]] = xor i1 [[BAD]], true
; CHECK-NEXT: @offload.check(i1 [[FINE]],
; CHECK-NOT: @abort

target triple = "x86_64-pc-linux-gnu"

define void @checked(i64 %n, ptr %a) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %if.end ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %arrayidx = getelementptr inbounds i64, ptr %a, i64 %i.0
  %0 = load i64, ptr %arrayidx
  %cmp1 = icmp slt i64 %0, 0
  br i1 %cmp1, label %if.then, label %if.end

if.then:
  call void @abort()
  unreachable

if.end:
  %arrayidx2 = getelementptr inbounds i64, ptr %a, i64 %i.0
  store i64 1, ptr %arrayidx2
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

declare void @abort() noreturn nounwind

declare void @enter_gpu()
declare void @exit_gpu()
