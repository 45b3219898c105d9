/* SPDX-License-Identifier: MIT */
/*
 * The bytes that an AMD GPU shares with its driver and with compiled code, as values: code
 * objects, thread traces, counters, and the record that an open device declares.
 *
 * Only the calls that take a device, a queue or a profile act on a GPU. A parsed object has its own
 * copy of the bytes and never changes, so any number of threads may read it; its strings last until
 * it is freed.
 * Calls return 0 or a negative errno, and leave the cause in rig_error_message(): -EINVAL for
 * misuse, -ENOEXEC for malformed bytes or the wrong GPU, -EOPNOTSUPP for what is valid but that rig
 * cannot handle, and -ENOMEM.
 * Set a struct's size field to its sizeof before passing it. A call that fills the struct lowers
 * that to what this version of the library knows, and zeroes the rest.
 */
#ifndef RIG_AMD_ABI_H
#define RIG_AMD_ABI_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The version of an instruction set or of a hardware block. */
struct rig_amd_version {
	uint32_t major, minor, stepping;
};

#define RIG_AMD_TARGET_NAME_BYTES 16

/**
 * rig_amd_target_name() - Name an instruction set: 12.0.1 is "gfx1201", and 9.0.10 "gfx90a".
 *
 * Return: 0; -EINVAL unless the major is 1 to 99 and the other two are 0 to 15.
 */
int rig_amd_target_name(struct rig_amd_version target, char name[RIG_AMD_TARGET_NAME_BYTES]);

/**
 * rig_amd_target_parse() - The instruction set of a processor, from its name.
 *
 * Return: 0; -ENOENT if no AMDGCN processor has that name. A generic target is not a processor.
 */
int rig_amd_target_parse(const char *name, struct rig_amd_version *target);

/* The setting of xnack (replay after a page fault) or sramecc that code needs, or a GPU has. */
enum rig_amd_mode {
	RIG_AMD_MODE_UNSUPPORTED = 0,
	RIG_AMD_MODE_ANY = 1, /* of code only */
	RIG_AMD_MODE_OFF = 2,
	RIG_AMD_MODE_ON = 3,
};

#define RIG_AMD_MAX_DIES	    8
#define RIG_AMD_MAX_ENGINES_PER_DIE 16
#define RIG_AMD_MAX_CUS_PER_ARRAY   32

/*
 * A GPU. No version follows from another: MI300 has target 9.4.2 and GC 9.4.3. Every count is
 * positive. Shader engines are numbered over all dies: engine e is number e % engines_per_die on
 * die e / engines_per_die.
 */
struct rig_amd_gpu {
	size_t size;
	struct rig_amd_version target; /* the instruction set */
	struct rig_amd_version gc;     /* the compute block, which fixes registers and packets */
	struct rig_amd_version sdma;   /* the copy engines */
	uint32_t dies;		       /* XCCs */
	uint32_t engines_per_die;
	uint32_t cus_per_die;	       /* compute units that work */
	uint32_t cus_per_array;	       /* built into one shader array, fused-off ones included */
	uint32_t scratch_waves_per_cu; /* waves that may hold scratch at once */
	uint32_t xnack;		       /* enum rig_amd_mode */
	uint32_t sramecc;	       /* enum rig_amd_mode */
};

/*
 * A list of WGP masks has this many for each engine of each die: that of engine e and array a is
 * at e * RIG_AMD_MASKS_PER_ENGINE + a. Bit n is set if the array's work-group processor n, which is
 * two compute units, works. Before GC 10 a bit is one compute unit, and array 1 has no bit set.
 */
#define RIG_AMD_MASKS_PER_ENGINE 2

enum rig_amd_format {
	RIG_AMD_FORMAT_OTHER = 0,
	RIG_AMD_FORMAT_OBJECT = 1,
	RIG_AMD_FORMAT_BUNDLE = 2,
};

/**
 * rig_amd_format_of() - Tell from its first bytes what a file means to be.
 *
 * It validates nothing, and leaves no message.
 */
enum rig_amd_format rig_amd_format_of(const void *data, size_t bytes);

/* A code object: the machine code and data of one program for one target. */
struct rig_amd_object;

/**
 * rig_amd_object_parse() - Validate a code object, linked or not, and read all of it.
 * @objectp: Set on success only. Pass it to rig_amd_object_free().
 *
 * Memory follows the size of the file, and not that of its image.
 *
 * Return: 0; -ENOEXEC if it is malformed, is not of version 3 to 6, names an unknown processor,
 * asks for more than hardware can give, or needs a symbol that it does not define.
 */
int rig_amd_object_parse(const void *data, size_t bytes, struct rig_amd_object **objectp);
void rig_amd_object_free(struct rig_amd_object *object);

#define RIG_AMD_OBJECT_RELOCATABLE (1u << 0) /* not linked; it loads all the same */

struct rig_amd_object_info {
	size_t size;
	const char *target;	  /* "gfx90a", "gfx11-generic"; never with features */
	uint32_t version;	  /* of the format: 3 to 6 */
	uint32_t generic_version; /* 0 unless the target is generic */
	uint32_t xnack;		  /* enum rig_amd_mode */
	uint32_t sramecc;	  /* enum rig_amd_mode */
	uint32_t flags;		  /* RIG_AMD_OBJECT_* */
	uint32_t kernel_count;
	uint32_t global_count;
	uint32_t relocation_count;
	uint64_t image_bytes; /* a multiple of 4, up to 2^48 */
	uint64_t image_alignment;
	uint64_t image_elf_address; /* what a disassembler calls the image's first byte */
};

int rig_amd_object_get_info(const struct rig_amd_object *object, struct rig_amd_object_info *info);

/**
 * rig_amd_object_runs_on() - Check that a GPU runs a code object.
 *
 * It does if the target is its processor or a generic that lists it, and each of xnack and
 * sramecc that the code needs on or off is so on the GPU.
 *
 * Return: 0; -ENOEXEC, with "compiled for gfx90a; this GPU is gfx1100".
 */
int rig_amd_object_runs_on(const struct rig_amd_object *object, const struct rig_amd_gpu *gpu);

/* The descriptor's kernel_code_properties. The first seven are user SGPRs, in their order. */
#define RIG_AMD_PROPERTY_SGPR_SCRATCH_BUFFER (1u << 0)
#define RIG_AMD_PROPERTY_SGPR_DISPATCH_PTR   (1u << 1)
#define RIG_AMD_PROPERTY_SGPR_QUEUE_PTR	     (1u << 2)
#define RIG_AMD_PROPERTY_SGPR_ARGS_PTR	     (1u << 3)
#define RIG_AMD_PROPERTY_SGPR_DISPATCH_ID    (1u << 4)
#define RIG_AMD_PROPERTY_SGPR_FLAT_SCRATCH   (1u << 5)
#define RIG_AMD_PROPERTY_SGPR_PRIVATE_BYTES  (1u << 6)
#define RIG_AMD_PROPERTY_WAVE32		     (1u << 10)
#define RIG_AMD_PROPERTY_DYNAMIC_STACK	     (1u << 11) /* @private_bytes is a floor */

#define RIG_AMD_KERNEL_NO_METADATA (1u << 0) /* so its arguments are unknown */

struct rig_amd_kernel {
	size_t size;
	const char *name;
	uint64_t descriptor_offset; /* in the image */
	uint64_t code_offset;	    /* of its first instruction, in the image */
	uint32_t flags;		    /* RIG_AMD_KERNEL_* */
	uint32_t properties;	    /* RIG_AMD_PROPERTY_* */
	uint32_t arg_count;	    /* explicit ones */
	uint32_t hidden_arg_count;
	uint32_t arg_bytes;	      /* of the whole argument block */
	uint32_t explicit_arg_bytes;  /* where those end; all of the block, without metadata */
	uint32_t shared_bytes;	      /* static LDS of each work-group */
	uint32_t private_bytes;	      /* scratch of each lane */
	uint32_t max_threads;	      /* of a work-group: 1 to 1024 */
	uint32_t required_block[3];   /* the only work-group shape allowed; or zeros */
	uint32_t rsrc1, rsrc2, rsrc3; /* COMPUTE_PGM_RSRC*, as the descriptor has them */
	uint32_t preload_words;	      /* of arguments that the code expects in SGPRs */
	uint32_t preload_first_word;
	uint32_t reserved;
};

/* What fills an argument. The three axes of a kind follow each other. */
enum rig_amd_arg_role {
	RIG_AMD_ARG_EXPLICIT = 0,
	RIG_AMD_ARG_OTHER_HIDDEN = 1,  /* a driver knows it by its kind, or declines the kernel */
	RIG_AMD_ARG_BLOCK_COUNT_X = 2, /* 4 bytes */
	RIG_AMD_ARG_BLOCK_COUNT_Y = 3,
	RIG_AMD_ARG_BLOCK_COUNT_Z = 4,
	RIG_AMD_ARG_GROUP_SIZE_X = 5, /* 2 bytes */
	RIG_AMD_ARG_GROUP_SIZE_Y = 6,
	RIG_AMD_ARG_GROUP_SIZE_Z = 7,
	RIG_AMD_ARG_REMAINDER_X = 8, /* 2 bytes */
	RIG_AMD_ARG_REMAINDER_Y = 9,
	RIG_AMD_ARG_REMAINDER_Z = 10,
	RIG_AMD_ARG_GLOBAL_OFFSET_X = 11, /* 8 bytes */
	RIG_AMD_ARG_GLOBAL_OFFSET_Y = 12,
	RIG_AMD_ARG_GLOBAL_OFFSET_Z = 13,
	RIG_AMD_ARG_GRID_DIMS = 14,	   /* 2 bytes */
	RIG_AMD_ARG_DYNAMIC_LDS_SIZE = 15, /* 4 bytes */
};

/* An argument of a kernel. It lies within the kernel's arg_bytes. */
struct rig_amd_arg {
	size_t size;
	const char *kind; /* the metadata's: "global_buffer", "hidden_heap_v1" */
	uint32_t offset;  /* in the argument block */
	uint32_t bytes;
	uint32_t role;		    /* enum rig_amd_arg_role */
	uint32_t pointee_alignment; /* of a "dynamic_shared_pointer"; or 0 */
};

#define RIG_AMD_GLOBAL_CONSTANT (1u << 0) /* its section is not writable */

/* A variable in the image. */
struct rig_amd_global {
	size_t size;
	const char *name;
	uint64_t offset; /* in the image */
	uint64_t bytes;
	uint32_t flags; /* RIG_AMD_GLOBAL_* */
	uint32_t reserved;
};

/*
 * Kernels and globals are numbered from 0 in the order of their names; a kernel's name has no
 * ".kd". Explicit and hidden arguments are numbered apart, each in the order of their offsets.
 * An index past the count is -EINVAL, and an unknown name -ENOENT.
 */
int rig_amd_object_find_kernel(const struct rig_amd_object *object, const char *name,
			       uint32_t *index);
int rig_amd_object_get_kernel(const struct rig_amd_object *object, uint32_t index,
			      struct rig_amd_kernel *kernel);
int rig_amd_object_get_arg(const struct rig_amd_object *object, uint32_t kernel, uint32_t index,
			   struct rig_amd_arg *arg);
int rig_amd_object_get_hidden_arg(const struct rig_amd_object *object, uint32_t kernel,
				  uint32_t index, struct rig_amd_arg *arg);
int rig_amd_object_find_global(const struct rig_amd_object *object, const char *name,
			       uint32_t *index);
int rig_amd_object_get_global(const struct rig_amd_object *object, uint32_t index,
			      struct rig_amd_global *global);

/**
 * rig_amd_object_write_image() - Lay out code, descriptors and variables, and relocate them.
 * @address: Where the GPU will see the image; a multiple of its image_alignment.
 * @image:   Gets image_bytes bytes. It is never read, so it may be mapped device memory.
 * @bytes:   The room at @image.
 *
 * The GPU prefetches instructions, so the loader maps some memory after the image.
 */
int rig_amd_object_write_image(const struct rig_amd_object *object, uint64_t address, void *image,
			       size_t bytes);

/* An offload bundle, as hipcc writes: one program as code objects for several targets. */
struct rig_amd_bundle;

/**
 * rig_amd_bundle_parse() - Decompress a bundle if need be, and list its entries.
 * @bundlep: Set on success only. Pass it to rig_amd_bundle_free().
 *
 * Return: 0; -ENOEXEC if it is malformed; -EOPNOTSUPP for an unknown version or compression, or
 * more than 1 GiB once decompressed.
 */
int rig_amd_bundle_parse(const void *data, size_t bytes, struct rig_amd_bundle **bundlep);
void rig_amd_bundle_free(struct rig_amd_bundle *bundle);

enum rig_amd_bundle_compression {
	RIG_AMD_BUNDLE_UNCOMPRESSED = 0,
	RIG_AMD_BUNDLE_ZLIB = 1,
	RIG_AMD_BUNDLE_ZSTD = 2,
};

struct rig_amd_bundle_info {
	size_t size;
	uint32_t entry_count;
	uint32_t compression; /* enum rig_amd_bundle_compression */
};

/* Its pointers last until the bundle is freed. */
struct rig_amd_bundle_entry {
	size_t size;
	const char *id;	    /* "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack+" */
	const char *target; /* "gfx90a"; NULL unless it starts as a code object that rig knows */
	const void *data;   /* for rig_amd_object_parse() */
	uint64_t bytes;
};

int rig_amd_bundle_get_info(const struct rig_amd_bundle *bundle, struct rig_amd_bundle_info *info);
int rig_amd_bundle_get_entry(const struct rig_amd_bundle *bundle, uint32_t index,
			     struct rig_amd_bundle_entry *entry);

/**
 * rig_amd_bundle_select() - Choose the best code object that a GPU runs.
 *
 * One for its own processor beats a generic one, and then one that fixes more of xnack and sramecc.
 *
 * Return: 0; -ENOEXEC, with "compiled for gfx90a, gfx942; this GPU is gfx1100".
 */
int rig_amd_bundle_select(const struct rig_amd_bundle *bundle, const struct rig_amd_gpu *gpu,
			  uint32_t *index);

/*
 * The calls that give packets write PM4 words for a compute queue to @words, which has room for
 * @capacity of them, and set *@count. With a @capacity of 0 they only count. Too little room is
 * -ENOSPC, with *@count set. A GPU whose GC has no known register set is -EOPNOTSUPP. With several
 * dies the words hold PRED_EXEC, and so must run from an indirect buffer.
 */

#define RIG_AMD_TRACE_PAGE_BYTES 4096
#define RIG_AMD_TRACE_MAX_PAGES	 ((1u << 22) - 1)

/* Where a thread trace goes. An engine whose masks are all zero is left out, and has length 0. */
struct rig_amd_trace_setup {
	size_t size;
	const struct rig_amd_gpu *gpu;
	const uint32_t *wgp_masks;
	size_t wgp_mask_count;
	uint64_t address;      /* engine e writes at @address + e * @window_bytes; whole pages */
	uint64_t window_bytes; /* 1 to RIG_AMD_TRACE_MAX_PAGES pages */
	uint64_t end_address;  /* stopping stores engine e's end word at @end_address + 4 * e */
};

/*
 * Every engine records its waves. Engines 0 and 1 also record the instructions of their first
 * working unit: on all its SIMDs before GC 10, and on SIMD 0 from then on.
 */
int rig_amd_trace_start(const struct rig_amd_trace_setup *setup, uint32_t *words, size_t capacity,
			size_t *count);
int rig_amd_trace_stop(const struct rig_amd_trace_setup *setup, uint32_t *words, size_t capacity,
		       size_t *count);

/**
 * rig_amd_trace_length() - How much of its window an engine wrote, from its end word.
 *
 * A length within 32 bytes of the window's size means that the window filled up.
 *
 * Return: 0; -EOVERFLOW if the word points outside the window, so that the trace is incomplete.
 */
int rig_amd_trace_length(const struct rig_amd_trace_setup *setup, uint32_t engine,
			 uint32_t end_word, uint64_t *bytes);

/* A wave that started and ended. Times are shader cycles from the start of its engine's trace. */
struct rig_amd_wave {
	size_t size;
	uint64_t number; /* from 0, in the order of starting */
	uint64_t start, end;
	uint64_t entry_address; /* of its kernel's code, on the GPU; 0 if the trace does not say */
	uint32_t array;
	uint32_t cu; /* within the array; from GFX11 on, the WGP */
	uint32_t simd;
	uint32_t slot;
};

enum rig_amd_instruction_kind {
	RIG_AMD_INSTRUCTION_SALU = 1,
	RIG_AMD_INSTRUCTION_SMEM = 2,
	RIG_AMD_INSTRUCTION_VALU = 3,
	RIG_AMD_INSTRUCTION_VMEM = 4,
	RIG_AMD_INSTRUCTION_FLAT = 5,
	RIG_AMD_INSTRUCTION_LDS = 6,
	RIG_AMD_INSTRUCTION_BRANCH_TAKEN = 7,
	RIG_AMD_INSTRUCTION_BRANCH_NOT_TAKEN = 8,
	RIG_AMD_INSTRUCTION_JUMP = 9,	    /* a call, return or other indirect branch */
	RIG_AMD_INSTRUCTION_IMMEDIATE = 10, /* a wait, or anything else that uses no unit */
	RIG_AMD_INSTRUCTION_MESSAGE = 11,
	RIG_AMD_INSTRUCTION_END = 12,
};

#define RIG_AMD_OFFSET_UNKNOWN UINT64_MAX

/* An instruction that a traced wave issued. Those of one wave come in order, before the wave. */
struct rig_amd_instruction {
	size_t size;
	uint64_t wave; /* its number */
	uint64_t time;
	uint64_t offset; /* in the decoder's code; or RIG_AMD_OFFSET_UNKNOWN */
	uint32_t kind;	 /* enum rig_amd_instruction_kind */
	uint32_t slot;
};

/* The GPU's clock, at a time in shader cycles. It never grows. */
struct rig_amd_marker {
	uint64_t cycles, clock;
};

#define RIG_AMD_DECODER_FIND_CODE (1u << 0) /* every wave starts at @entry_offset in @code */

struct rig_amd_decoder_options {
	size_t size;
	struct rig_amd_version target;
	uint32_t flags; /* RIG_AMD_DECODER_* */
	/*
	 * Each may be NULL. What it is given lasts for the call. Returning other than 0 stops the
	 * decoder, whose call then returns that value. GFX9 gives waves only.
	 */
	int (*wave)(void *context, const struct rig_amd_wave *wave);
	int (*instruction)(void *context, const struct rig_amd_instruction *instruction);
	int (*marker)(void *context, const struct rig_amd_marker *marker);
	void *context;
	/*
	 * A trace holds no instruction's address: the decoder finds them by following the code.
	 * This is the image that ran, or NULL, and it must outlive the decoder.
	 */
	const void *code;
	size_t code_bytes;
	uint64_t code_address; /* where the GPU saw it; unused with RIG_AMD_DECODER_FIND_CODE */
	uint64_t entry_offset;
};

/* Decodes one engine's trace as a stream, in constant memory. For one thread at a time. */
struct rig_amd_decoder;

/**
 * rig_amd_decoder_create() - Start decoding a trace.
 * @decoderp: Set on success only. Pass it to rig_amd_decoder_free().
 *
 * Return: 0; -EOPNOTSUPP unless the target is of GFX9, GFX11 or GFX12.0.
 */
int rig_amd_decoder_create(const struct rig_amd_decoder_options *options,
			   struct rig_amd_decoder **decoderp);
void rig_amd_decoder_free(struct rig_amd_decoder *decoder);

/**
 * rig_amd_decoder_feed() - Decode the next bytes, which may be cut anywhere.
 *
 * Waves come out in the order of their ending. After a failure every call fails.
 *
 * Return: 0; -ENOEXEC if the bytes are not a trace of the target's generation.
 */
int rig_amd_decoder_feed(struct rig_amd_decoder *decoder, const void *data, size_t bytes);

#define RIG_AMD_TRACE_PACKETS_LOST (1u << 0) /* the hardware says that it dropped some */

struct rig_amd_trace_summary {
	size_t size;
	uint64_t packets; /* not counting padding */
	uint64_t waves;
	uint64_t cycles;	   /* the time of the last packet */
	uint32_t unfinished_waves; /* started, and still running where the trace ends */
	uint32_t flags;		   /* RIG_AMD_TRACE_PACKETS_LOST */
};

/**
 * rig_amd_decoder_finish() - End the trace, and give out what was held back.
 * @summary: May be NULL.
 *
 * A packet that the end cuts off is ignored. Nothing can be fed afterwards.
 */
int rig_amd_decoder_finish(struct rig_amd_decoder *decoder, struct rig_amd_trace_summary *summary);

/**
 * rig_amd_clock_map() - The GPU's clock at a time in shader cycles.
 * @markers: Those of one trace, in the order that the decoder gave them.
 *
 * The map is linear between markers, and extends the first and last segments outward. Of several
 * markers at one time, the last counts. The result is rounded down.
 *
 * Return: 0; -ENODATA without two markers at different times; -ERANGE outside 64 bits.
 */
int rig_amd_clock_map(const struct rig_amd_marker *markers, size_t count, uint64_t cycles,
		      uint64_t *clock);

/* A hardware counter. */
struct rig_amd_counter {
	size_t size;
	const char *name;  /* "SQ_WAVES" */
	const char *block; /* "GRBM", "SQ", "TCC" or "GL2C" */
	uint32_t event;
	uint32_t reserved;
};

/*
 * A processor's counters, in the order of their names: none but for gfx942, gfx950, GFX11 and 12.
 */
uint32_t rig_amd_counter_count(struct rig_amd_version target);
int rig_amd_counter_get(struct rig_amd_version target, uint32_t index,
			struct rig_amd_counter *counter);

/* Counters that count together, and where their samples lie. It never changes. */
struct rig_amd_layout;

/**
 * rig_amd_layout_create() - Give each named counter a register and a place, in the order given.
 * @layoutp: Set on success only. Pass it to rig_amd_layout_free().
 *
 * Return: 0; -ENOENT for an unknown name; -EINVAL for no name or a repeated one; -ENOSPC for more
 * than a block can hold; -EOPNOTSUPP if the GPU has no counters or no known register set.
 */
int rig_amd_layout_create(const struct rig_amd_gpu *gpu, const char *const *names, size_t count,
			  struct rig_amd_layout **layoutp);
void rig_amd_layout_free(struct rig_amd_layout *layout);

struct rig_amd_layout_info {
	size_t size;
	uint32_t entry_count;
	uint32_t sample_bytes; /* of all entries */
};

/* A counter's samples: 64-bit values at @offset, indexed [die][instance][engine][array][WGP]. */
struct rig_amd_layout_entry {
	size_t size;
	const char *name;
	uint32_t offset;
	uint32_t value_count; /* the product of the next five */
	uint32_t dies, instances, engines, arrays, wgps;
	uint32_t slot; /* the n of its block's PERFCOUNTERn_LO */
};

int rig_amd_layout_get_info(const struct rig_amd_layout *layout, struct rig_amd_layout_info *info);
int rig_amd_layout_get_entry(const struct rig_amd_layout *layout, uint32_t index,
			     struct rig_amd_layout_entry *entry);

/* Adds up one entry's values, modulo 2^64. Fewer @bytes than sample_bytes is -EINVAL. */
int rig_amd_layout_sum(const struct rig_amd_layout *layout, uint32_t index, const void *samples,
		       size_t bytes, uint64_t *sum);

#define RIG_AMD_VMID_ALL UINT32_MAX

/**
 * rig_amd_layout_filter() - The word that makes SQ count the waves of one address space.
 * @vmid: 0 to 15, or RIG_AMD_VMID_ALL. A process's can change; from GFX10 on a wave finds it in
 *        bits 24 to 27 of HW_ID2.
 */
int rig_amd_layout_filter(const struct rig_amd_layout *layout, uint32_t vmid, uint32_t *word);

/**
 * rig_amd_layout_start() - The packets that drain dispatches, reset the counters and start them.
 * @filter_address: Where the GPU reads the filter word as it runs them; a multiple of 4.
 */
int rig_amd_layout_start(const struct rig_amd_layout *layout, uint64_t filter_address,
			 uint32_t *words, size_t capacity, size_t *count);

/**
 * rig_amd_layout_stop() - The packets that drain dispatches, store the samples and stop counting.
 * @sample_address: A multiple of 8. The samples must start as zeros: nothing is stored for a unit
 *                  that is fused off, nor the high half of a 32-bit counter.
 */
int rig_amd_layout_stop(const struct rig_amd_layout *layout, const uint32_t *wgp_masks,
			size_t wgp_mask_count, uint64_t sample_address, uint32_t *words,
			size_t capacity, size_t *count);

/* The key of a struct rig_amd_capability, for rig_device_capability(). */
#define RIG_AMD_CAPABILITY "amd"

enum rig_amd_queue_format {
	RIG_AMD_QUEUE_PM4 = 1, /* one die: each dispatch names its scratch */
	RIG_AMD_QUEUE_AQL = 2, /* several dies: the queue owns one scratch buffer */
};

/*
 * A device's trace buffers: a window and an end word for each engine of each slot. Read a slot
 * before reusing it.
 */
struct rig_amd_trace_buffers {
	size_t size;
	uint64_t address; /* of the windows, on the GPU */
	const void *host;
	uint64_t end_address;
	const uint32_t *host_ends;
	uint64_t window_bytes;
	uint32_t slots;
	uint32_t engines; /* of all dies */
};

/*
 * What an open AMD device tells compiled code. The device owns the record and all that it points
 * to. Its @size is the library's: read no field that ends past it.
 */
struct rig_amd_capability {
	size_t size;
	const struct rig_amd_gpu *gpu;
	uint64_t clock_hz;	   /* of timestamps and trace markers */
	const uint32_t *wgp_masks; /* every bit is set on a die whose masks cannot be read */
	size_t wgp_mask_count;
	uint32_t queue_format; /* enum rig_amd_queue_format */
	uint32_t reserved;
};

/**
 * rig_amd_scratch_bytes() - The scratch that one die needs for @lane_bytes in each lane.
 *
 * Return: 0; -ERANGE above the processor's limit for a lane, or at 2^32 bytes and more.
 */
int rig_amd_scratch_bytes(const struct rig_amd_gpu *gpu, uint32_t lane_bytes, uint32_t *die_bytes);

/* Fills @setup for tracing into one slot. It points into @capability. */
int rig_amd_trace_slot_setup(const struct rig_amd_capability *capability,
			     const struct rig_amd_trace_buffers *buffers, uint32_t slot,
			     struct rig_amd_trace_setup *setup);

/**
 * rig_amd_trace_slot_data() - What an engine wrote to a slot, once the stop packets have run.
 * @bytes: Set to 0 for an engine that was left out.
 *
 * Return: 0; -EOVERFLOW as rig_amd_trace_length().
 */
int rig_amd_trace_slot_data(const struct rig_amd_capability *capability,
			    const struct rig_amd_trace_buffers *buffers, uint32_t slot,
			    uint32_t engine, const void **data, size_t *bytes);

/* ---- On an open device of the AMD or the AMD-PCI path, else -EOPNOTSUPP ---- */

struct rig_device;
struct rig_point;
struct rig_queue;

/**
 * rig_amd_grow_scratch() - Give an AQL queue scratch for at least @lane_bytes in each lane.
 *
 * The old buffer is freed once no work can use it. A launch does this by itself.
 *
 * Return: 0; -ERANGE as rig_amd_scratch_bytes(); -EOPNOTSUPP for a PM4 queue.
 */
int rig_amd_grow_scratch(struct rig_queue *queue, uint32_t lane_bytes);

/**
 * rig_amd_get_trace_buffers() - A device's trace buffers, which the first call makes.
 *
 * Return: 0; -EBUSY while another process holds the GPU's stable power state, which this takes.
 */
int rig_amd_get_trace_buffers(struct rig_device *device, struct rig_amd_trace_buffers *buffers);

#define RIG_AMD_SUBMIT_MAX_WORDS 32768

/**
 * rig_amd_submit() - Run PM4 packets on a queue, in its order, from an indirect buffer.
 * @words: Copied. rig does not check them, and a wrong one loses the device.
 * @done:  As in rig.h; may be NULL.
 *
 * Every die runs them. Each launch sets the dispatch registers anew, so they may change those.
 */
int rig_amd_submit(struct rig_queue *queue, const uint32_t *words, size_t count,
		   struct rig_point *done);

#define RIG_AMD_PROFILE_TRACE (1u << 0)

struct rig_amd_profile_options {
	size_t size;
	const char *const *counters; /* their names */
	size_t counter_count;
	uint64_t window_bytes; /* of each engine's trace, in whole pages; 0 for up to 16 MiB */
	uint32_t flags;	       /* RIG_AMD_PROFILE_* */
	uint32_t reserved;
};

/* The counters and the thread trace of some of a queue's work. For one thread at a time. */
struct rig_amd_profile;

/**
 * rig_amd_profile_begin() - Record what the GPU does from this point of a queue on.
 * @profilep: Pass it to rig_amd_profile_free(), or leave it to the queue's end.
 *
 * The hardware records all queues and processes. The GPU stays in its stable power state, which is
 * slower, until the device is closed.
 *
 * Return: 0; the errors of rig_amd_layout_create(); -EBUSY if the device is recording already, or
 * another process holds the stable power state.
 */
int rig_amd_profile_begin(struct rig_queue *queue, const struct rig_amd_profile_options *options,
			  struct rig_amd_profile **profilep);

/** rig_amd_profile_end() - Stop after the work submitted to the queue so far, and wait for it. */
int rig_amd_profile_end(struct rig_amd_profile *profile);

/** rig_amd_profile_free() - End a profile if need be, and free all that it gave out. Takes NULL. */
void rig_amd_profile_free(struct rig_amd_profile *profile);

#define RIG_AMD_TRACE_FULL (1u << 1)

/*
 * These read a profile that has ended: the layout and samples for rig_amd_layout_sum(), and one
 * engine's trace for a decoder. -ENODATA means that it did not record that. A trace gives
 * -EOVERFLOW as rig_amd_trace_length() does, and has RIG_AMD_TRACE_FULL in *@flags if its window
 * filled up.
 */
int rig_amd_profile_get_samples(const struct rig_amd_profile *profile,
				const struct rig_amd_layout **layout, const void **samples,
				size_t *bytes);
int rig_amd_profile_get_trace(const struct rig_amd_profile *profile, uint32_t engine,
			      const void **data, size_t *bytes, uint32_t *flags);

#ifdef __cplusplus
}
#endif

#endif
