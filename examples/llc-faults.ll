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
  %r = fadd <2 x half> %a, %negated
  store <2 x half> %r, ptr addrspace(1) %out
  ret void
}
