; Adds two integers, and stores the sum and whether it overflowed.
;   egc compile -mtriple=amdgcn-- -mcpu=gfx900 examples/overflow.ll -o -
;   egc compile -mtriple=r600-- -mcpu=cypress examples/overflow.ll -o -

define amdgpu_kernel void @checked_add(ptr addrspace(1) %sum, ptr addrspace(1) %overflowed, i32 %x, i32 %y) {
  %pair = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %x, i32 %y)
  %value = extractvalue { i32, i1 } %pair, 0
  %flag = extractvalue { i32, i1 } %pair, 1
  store i32 %value, ptr addrspace(1) %sum
  store i1 %flag, ptr addrspace(1) %overflowed
  ret void
}
