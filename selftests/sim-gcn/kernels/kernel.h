/* SPDX-License-Identifier: MIT */
/* Kernels in plain C, on clang's AMDGPU built-ins. */
#define KERNEL __attribute__((device_kernel, visibility("protected"))) void
#define SHARED static __attribute__((address_space(3), loader_uninitialized))

/* The bench starts every group with this many threads. */
#define BLOCK  128
#define LOCAL  __builtin_amdgcn_workitem_id_x()
#define THREAD (__builtin_amdgcn_workgroup_id_x() * BLOCK + LOCAL)
