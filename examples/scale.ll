; Multiplies signed bytes by a factor, one for each work-item.
define amdgpu_kernel void @scale(ptr addrspace(1) %out, ptr addrspace(4) %in, i32 %factor) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i8, ptr addrspace(4) %in, i32 %id
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %byte = load i8, ptr addrspace(4) %from
  %wide = sext i8 %byte to i32
  %product = mul i32 %wide, %factor
  store i32 %product, ptr addrspace(1) %to
  ret void
}
