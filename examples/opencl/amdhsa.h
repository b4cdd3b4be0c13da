// For amdgcn-amd-amdhsa, include this before a kernel. It replaces the work-item functions for which libclc 22 reads the
// wrong implicit arguments, and one for which it divides.

#define IMPLICIT_ARGUMENTS(type, offset) ((constant type*)((constant char*)__builtin_amdgcn_implicitarg_ptr() + offset))

static inline uint hsa_work_dim(void) {
  return *IMPLICIT_ARGUMENTS(ushort, 64);
}

static inline size_t hsa_global_offset(uint axis) {
  return axis < 3 ? IMPLICIT_ARGUMENTS(ulong, 40)[axis] : 0;
}

static inline size_t hsa_num_groups(uint axis) {
  return axis < 3 ? IMPLICIT_ARGUMENTS(uint, 0)[axis] + (IMPLICIT_ARGUMENTS(ushort, 18)[axis] != 0) : 1;
}

static inline size_t hsa_global_id(uint axis) {
  if (axis >= 3) return 0;
  return get_group_id(axis) * IMPLICIT_ARGUMENTS(ushort, 12)[axis] + get_local_id(axis) + hsa_global_offset(axis);
}

#define get_work_dim hsa_work_dim
#define get_global_offset hsa_global_offset
#define get_num_groups hsa_num_groups
#define get_global_id hsa_global_id
