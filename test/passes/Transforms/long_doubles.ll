; The logarithm of a constant long double is evaluated.
;
; RUN: %opt -passes='print<offload-scratch>' -disable-output %s \
; RUN:   -offload-print-after=long-doubles | sed -n '/^; after/,/^}/p' | FileCheck %s
;
; CHECK-NOT: x86_fp80
; CHECK: fmul double %{{.*}}, 0x3FE62E42FEFA39EF

target triple = "x86_64-pc-linux-gnu"

define void @scale(i64 %n, ptr %a) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %call = call x86_fp80 @logl(x86_fp80 0xK40008000000000000000)
  %conv = fptrunc x86_fp80 %call to double
  %arrayidx = getelementptr inbounds double, ptr %a, i64 %i.0
  %0 = load double, ptr %arrayidx
  %mul = fmul double %0, %conv
  store double %mul, ptr %arrayidx
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

declare x86_fp80 @logl(x86_fp80) nounwind

declare void @enter_gpu()
declare void @exit_gpu()
