; Iterations that probably touch different elements claim them.
;
; RUN: %opt -passes='print<offload-plan>' -disable-output %s | FileCheck %s
;
; CHECK: array 2 is claimed

target triple = "x86_64-pc-linux-gnu"

define void @permuted(i64 %n, ptr %to, ptr %a) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %arrayidx = getelementptr inbounds i64, ptr %to, i64 %i.0
  %0 = load i64, ptr %arrayidx
  %arrayidx1 = getelementptr inbounds i64, ptr %a, i64 %0
  %1 = load i64, ptr %arrayidx1
  %mul = mul nsw i64 %1, 3
  %add = add nsw i64 %mul, %i.0
  %arrayidx2 = getelementptr inbounds i64, ptr %to, i64 %i.0
  %2 = load i64, ptr %arrayidx2
  %arrayidx3 = getelementptr inbounds i64, ptr %a, i64 %2
  store i64 %add, ptr %arrayidx3
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

declare void @enter_gpu()
declare void @exit_gpu()
