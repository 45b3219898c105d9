/* SPDX-License-Identifier: MIT */
/*
 * NVIDIA's code formats as values: cubins, fatbins and the head of PTX text.
 *
 * Nothing here acts on a GPU or keeps state. A parsed object has its own copy of the bytes and
 * never changes, so any number of threads may read it; its strings last until it is freed.
 * Calls return 0 or a negative errno, and leave the cause in rig_error_message(): -EINVAL for
 * misuse, -ENOEXEC for malformed bytes or the wrong GPU, -EOPNOTSUPP for a valid file that rig
 * cannot handle, and -ENOMEM.
 * Set a struct's size field to its sizeof before passing it. A call that fills the struct lowers
 * that to what this version of the library knows, and zeroes the rest.
 *
 * A chip is named by its "sm": ten times the major compute capability plus the minor.
 */
#ifndef RIG_NV_ABI_H
#define RIG_NV_ABI_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum rig_nv_format {
	RIG_NV_FORMAT_OTHER = 0,
	RIG_NV_FORMAT_CUBIN = 1,
	RIG_NV_FORMAT_FATBIN = 2,
	RIG_NV_FORMAT_PTX = 3,
};

/**
 * rig_nv_format_of() - Tell from its first bytes what a file means to be.
 *
 * It validates nothing, and leaves no message.
 */
enum rig_nv_format rig_nv_format_of(const void *data, size_t bytes);

/* What a target's suffix says about the chips that run it. */
enum rig_nv_variant {
	RIG_NV_VARIANT_PLAIN = 0,
	RIG_NV_VARIANT_ARCH = 1,   /* sm_90a: that chip alone */
	RIG_NV_VARIANT_FAMILY = 2, /* sm_100f: that chip and the later ones of its major */
};

/**
 * rig_ptx_runs_on() - Check that PTX text can be compiled for a chip.
 * @bytes: The text's length, with or without NULs after it.
 *
 * Only the .version and .target directives are read; the rest is the compiler's to judge.
 *
 * Return: 0; -ENOEXEC if they are malformed, the text has a NUL inside, or @sm cannot run it.
 */
int rig_ptx_runs_on(const void *text, size_t bytes, uint32_t sm);

/* A cubin: the machine code and data of one program for one target. */
struct rig_cubin;

/**
 * rig_cubin_parse() - Validate a cubin and read all of it.
 * @cubinp: Set on success only. Pass it to rig_cubin_free().
 *
 * After success, every table, section and segment that the file names lies within @bytes, so the
 * same bytes may go to an interface that takes no length.
 *
 * Return: 0; -ENOEXEC if it is malformed; -EOPNOTSUPP for an unknown ABI version.
 */
int rig_cubin_parse(const void *data, size_t bytes, struct rig_cubin **cubinp);
void rig_cubin_free(struct rig_cubin *cubin);

#define RIG_CUBIN_RELOCATABLE (1u << 0) /* compiled with -rdc and not yet linked */

struct rig_cubin_info {
	size_t size;
	const char *target; /* "sm_86", "sm_90a" */
	uint32_t sm;
	uint32_t variant;     /* enum rig_nv_variant */
	uint32_t abi_version; /* of the ELF file: 7 or 8 */
	uint32_t flags;	      /* RIG_CUBIN_* */
	uint32_t kernel_count;
	uint32_t global_count;
	uint32_t relocation_count;
	uint32_t image_alignment;
	uint64_t image_bytes;
};

int rig_cubin_get_info(const struct rig_cubin *cubin, struct rig_cubin_info *info);

/**
 * rig_cubin_runs_on() - Check that a chip runs a cubin.
 *
 * It does if it has the target's major and a minor no lower; an "a" target needs that very chip.
 *
 * Return: 0; -ENOEXEC, with "compiled for sm_90; this GPU is sm_89".
 */
int rig_cubin_runs_on(const struct rig_cubin *cubin, uint32_t sm);

#define RIG_CUBIN_KERNEL_UNBOUNDED_STACK (1u << 0) /* it recurses: @private_bytes is a floor */
#define RIG_CUBIN_KERNEL_NEEDS_CLUSTER	 (1u << 1) /* it must be launched in clusters */

struct rig_cubin_kernel {
	size_t size;
	const char *name;
	uint64_t code_offset; /* of its first instruction, in the image */
	uint64_t code_bytes;
	uint32_t flags; /* RIG_CUBIN_KERNEL_* */
	uint32_t arg_count;
	uint32_t arg_bytes;	  /* to the end of the last argument */
	uint32_t arg_bank_offset; /* where in constant bank 0 the arguments start */
	uint32_t registers;	  /* of each thread */
	uint32_t barriers;
	uint32_t shared_bytes;		/* static shared memory of each block */
	uint32_t reserved_shared_bytes; /* the system's part of @shared_bytes, at its start */
	uint32_t private_bytes;		/* local memory of each thread, its stack included */
	uint32_t bank_mask;		/* bit N is set if it has constant bank N */
	uint32_t max_threads;		/* of a block, from __launch_bounds__; or 0 */
	uint32_t required_block[3];	/* the only block shape allowed; or zeros */
	uint32_t cluster[3];		/* blocks of a cluster, from __cluster_dims__; or zeros */
	uint32_t max_cluster_blocks;	/* from __launch_bounds__; or 0 */
};

/* An argument of a kernel. */
struct rig_cubin_arg {
	size_t size;
	uint32_t offset; /* from the first argument */
	uint32_t bytes;
};

#define RIG_CUBIN_BANK_COUNT 18

/* A constant bank as one kernel sees it. Bank 0 is a template that each launch copies and fills. */
struct rig_cubin_bank {
	size_t size;
	uint64_t offset; /* in the image */
	uint64_t bytes;
};

#define RIG_CUBIN_GLOBAL_CONSTANT (1u << 0) /* __constant__ */
#define RIG_CUBIN_GLOBAL_MANAGED  (1u << 1) /* __managed__ */

/* A __device__, __constant__ or __managed__ variable. */
struct rig_cubin_global {
	size_t size;
	const char *name;
	uint64_t offset; /* in the image */
	uint64_t bytes;
	uint32_t flags; /* RIG_CUBIN_GLOBAL_* */
	uint32_t bank;	/* the constant bank of a __constant__ one */
};

#define RIG_CUBIN_RELOCATION_EXTERNAL (1u << 0) /* the cubin does not define its symbol */

/* A place in the image that depends on where something is loaded. */
struct rig_cubin_relocation {
	size_t size;
	const char *symbol;
	const char *type_name; /* "R_CUDA_64"; NULL for a type that rig cannot apply */
	uint64_t offset;       /* of the place, in the image */
	int64_t addend;
	uint32_t type;
	uint32_t flags; /* RIG_CUBIN_RELOCATION_* */
};

/*
 * Kernels and globals are numbered from 0 in the order of their names, and arguments in the order
 * of their declaration. An index past the count is -EINVAL. An unknown name, and a bank that the
 * kernel lacks, are -ENOENT.
 */
int rig_cubin_find_kernel(const struct rig_cubin *cubin, const char *name, uint32_t *index);
int rig_cubin_get_kernel(const struct rig_cubin *cubin, uint32_t index,
			 struct rig_cubin_kernel *kernel);
int rig_cubin_get_arg(const struct rig_cubin *cubin, uint32_t kernel, uint32_t index,
		      struct rig_cubin_arg *arg);
int rig_cubin_get_bank(const struct rig_cubin *cubin, uint32_t kernel, uint32_t number,
		       struct rig_cubin_bank *bank);
int rig_cubin_find_global(const struct rig_cubin *cubin, const char *name, uint32_t *index);
int rig_cubin_get_global(const struct rig_cubin *cubin, uint32_t index,
			 struct rig_cubin_global *global);
int rig_cubin_get_relocation(const struct rig_cubin *cubin, uint32_t index,
			     struct rig_cubin_relocation *relocation);

/* Where a loader has put what a cubin does not hold itself. */
struct rig_cubin_imports {
	size_t size;
	/*
	 * Called for each use of an external symbol, such as vprintf, and of a __managed__
	 * variable, which the loader may keep outside the image. It sets *@address and returns 0,
	 * or returns -ENOENT to decline; any other error stops the load.
	 */
	int (*resolve)(void *context, const char *symbol, uint64_t *address);
	void *context;
};

/**
 * rig_cubin_write_image() - Lay out code, constant banks and variables, and relocate them.
 * @address: Where the GPU will see the image; a multiple of its image_alignment.
 * @imports: May be NULL.
 * @image:   Gets image_bytes bytes. It is read back, so it should be ordinary host memory.
 * @bytes:   The room at @image.
 *
 * The GPU prefetches instructions, so the loader maps some memory after the image.
 *
 * Return: 0; -EOPNOTSUPP if the cubin is not linked, is older than sm_70, or has a relocation that
 * rig cannot apply; -ENOENT if it needs an external symbol that @imports does not give; -ERANGE if
 * an address does not fit its place.
 */
int rig_cubin_write_image(const struct rig_cubin *cubin, uint64_t address,
			  const struct rig_cubin_imports *imports, void *image, size_t bytes);

/* A fatbin: one program as cubins and PTX for several targets. */
struct rig_fatbin;

/**
 * rig_fatbin_parse() - Validate a fatbin's headers and list its entries.
 * @fatbinp: Set on success only. Pass it to rig_fatbin_free().
 *
 * The entries' contents are not read: extract one, and parse that.
 *
 * Return: 0; -ENOEXEC if it is malformed; -EOPNOTSUPP for an unknown version.
 */
int rig_fatbin_parse(const void *data, size_t bytes, struct rig_fatbin **fatbinp);
void rig_fatbin_free(struct rig_fatbin *fatbin);

struct rig_fatbin_info {
	size_t size;
	uint64_t bytes; /* of the fatbin itself, without any padding after it */
	uint32_t entry_count;
	uint32_t reserved;
};

enum rig_fatbin_compression {
	RIG_FATBIN_UNCOMPRESSED = 0,
	RIG_FATBIN_LZ4 = 1,
	RIG_FATBIN_ZSTD = 2,
	RIG_FATBIN_OTHER_COMPRESSION = 3, /* rig cannot extract it */
};

struct rig_fatbin_entry {
	size_t size;
	const char *target; /* "sm_90a" for a cubin, "compute_90a" for PTX, else "lto_90a" */
	uint32_t format;    /* enum rig_nv_format: a cubin, PTX or other */
	uint32_t sm;
	uint32_t variant;     /* enum rig_nv_variant */
	uint32_t compression; /* enum rig_fatbin_compression */
	uint64_t stored_bytes;
	uint64_t bytes; /* once extracted, as the header claims */
};

int rig_fatbin_get_info(const struct rig_fatbin *fatbin, struct rig_fatbin_info *info);
int rig_fatbin_get_entry(const struct rig_fatbin *fatbin, uint32_t index,
			 struct rig_fatbin_entry *entry);

#define RIG_FATBIN_SELECT_NO_PTX   (1u << 0) /* the caller has no compiler */
#define RIG_FATBIN_SELECT_NO_CUBIN (1u << 1)

/**
 * rig_fatbin_select() - Choose the best cubin that a chip runs, else the best PTX.
 * @flags: RIG_FATBIN_SELECT_*.
 *
 * The best is the one for the highest sm, and among those the most specific variant.
 *
 * Return: 0; -ENOEXEC, with "compiled for sm_90, sm_120; this GPU is sm_89".
 */
int rig_fatbin_select(const struct rig_fatbin *fatbin, uint32_t sm, uint32_t flags,
		      uint32_t *index);

/**
 * rig_fatbin_extract() - Copy out one entry, decompressed.
 * @datap:  Set on success only, to memory that the caller passes to free(). A NUL follows the
 *          contents, so that PTX is a C string.
 * @bytesp: The contents' length. That of PTX counts no NUL.
 *
 * Return: 0; -ENOEXEC if the contents are corrupt or not of the entry's format; -EOPNOTSUPP for
 * an unknown compression, or more than 1 GiB.
 */
int rig_fatbin_extract(const struct rig_fatbin *fatbin, uint32_t index, void **datap,
		       size_t *bytesp);

#ifdef __cplusplus
}
#endif

#endif
