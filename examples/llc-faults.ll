; llc 22 compiles these wrongly for tahiti; see docs/validation.md.

define amdgpu_kernel void @poison_spreads(ptr addrspace(1) %out, i32 %bits) {
  %x = bitcast i32 %bits to <2 x half>
  %r = fptoui <2 x half> %x to <2 x i16>
  store <2 x i16> %r, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @select_changes_nan(ptr addrspace(1) %out, half %a, half %b, i32 %n) {
  %c = icmp eq i32 %n, 0
  %r = select i1 %c, half %a, half %b
  store half %r, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @zero_changes_sign(ptr addrspace(1) %out, <2 x half> %a, <2 x half> %b) {
  %negated = fsub <2 x half> zeroinitializer, %b
  %r = fmul <2 x half> %a, %negated
  store <2 x half> %r, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @product_is_not_rounded(ptr addrspace(1) %out, half %a, half %b, half %c) {
  %product = fmul half %a, %b
  %r = fadd half %product, %c
  store half %r, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @nearbyint_loses_sign(ptr addrspace(1) %out, double %x) {
  %r = call double @llvm.nearbyint(double %x)
  store double %r, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @floor_is_not_whole(ptr addrspace(1) %out, double %x) {
  %r = call double @llvm.floor(double %x)
  store double %r, ptr addrspace(1) %out
  ret void
}
