; The bounds of the inner loop depend on data, and it carries a scalar.
;
;   void f(long n, int *first, double *a, double *y) {
;     for (long i = 0; i < n; ++i) {
;       double s = 0;
;       for (int k = first[i]; k < first[i + 1]; ++k) s += a[k];
;       y[i] = s;
;     }
;   }
;
; RUN: %opt -passes='print<offload-mapping>' -disable-output %s \
; RUN:   | FileCheck %s

; CHECK:      device cooperative, groups of 32 x 1:
; CHECK-NEXT:   for i0: workgroup.x
; CHECK-NEXT:     S0
; CHECK-NEXT:       inner loop i1: thread, reducing 1

target triple = "x86_64-pc-linux-gnu"

declare void @enter_gpu()

declare void @exit_gpu()

define void @f(i64 %n, ptr %first, ptr %a, ptr %y) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %add, %for.end ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end11

for.body:
  %arrayidx = getelementptr inbounds i32, ptr %first, i64 %i.0
  %i = load i32, ptr %arrayidx
  br label %for.cond1

for.cond1:
  %s.0 = phi double [ 0.000000e+00, %for.body ], [ %add7, %for.body5 ]
  %k.0 = phi i32 [ %i, %for.body ], [ %inc, %for.body5 ]
  %add = add nsw i64 %i.0, 1
  %arrayidx2 = getelementptr inbounds i32, ptr %first, i64 %add
  %i9 = load i32, ptr %arrayidx2
  %cmp3 = icmp slt i32 %k.0, %i9
  br i1 %cmp3, label %for.body5, label %for.end

for.body5:
  %idxprom = sext i32 %k.0 to i64
  %arrayidx6 = getelementptr inbounds double, ptr %a, i64 %idxprom
  %i10 = load double, ptr %arrayidx6
  %add7 = fadd double %s.0, %i10
  %inc = add nsw i32 %k.0, 1
  br label %for.cond1

for.end:
  %arrayidx8 = getelementptr inbounds double, ptr %y, i64 %i.0
  store double %s.0, ptr %arrayidx8
  br label %for.cond

for.end11:
  call void @exit_gpu()
  ret void
}
