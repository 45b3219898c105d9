/* SPDX-License-Identifier: MIT */
/*
 * librig: find the GPUs of a machine and run code on them.
 *
 * Errors.  A function that returns int gives 0 or a negative errno, and on failure leaves the cause
 *          and remedy in rig_error_message(). Results are set on success only. These hold for every
 *          function and are not repeated: -EINVAL is misuse, -ENOMEM exhausted memory, -EOPNOTSUPP
 *          something that this path or GPU lacks, -ENODEV a lost device, and -EIO any other failure
 *          of a driver. Only -ENODEV leaves a device unusable.
 * Threads. Any thread may call any function on any object, and several may at once. The exception
 *          is freeing an object, which must be the last call on it.
 * Forks.   In the child of a fork, the parent's devices are lost. Freeing and closing them is safe
 *          and does nothing.
 * Growth.  A struct that starts with `size` grows at its end. In one that you fill, set `size` to
 *          its sizeof and leave the fields that you do not use zero. In one that the library fills,
 *          `size` tells which fields it has. Enums gain values.
 */
#ifndef RIG_RIG_H
#define RIG_RIG_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct rig_list;
struct rig_device;
struct rig_buffer;
struct rig_texture;
struct rig_program;
struct rig_kernel;
struct rig_queue;
struct rig_graph;

/** rig_version() - The library's version, as "MAJOR.MINOR.PATCH". */
const char *rig_version(void);

/**
 * rig_error_message() - The cause and remedy of the calling thread's latest failure.
 *
 * Return: One or more lines, valid until this thread's next call into the library.
 */
const char *rig_error_message(void);

/* ---- Paths, GPUs and cards ---- */

/* The ways to reach a GPU. rig_open() tries these in order; a future one may come before them. */
enum rig_path {
	RIG_PATH_METAL,
	RIG_PATH_CUDA,
	RIG_PATH_NV,
	RIG_PATH_AMD,
	RIG_PATH_NV_PCI,
	RIG_PATH_AMD_PCI,
};

/** rig_path_count() - How many paths there are. They are numbered from 0. Loads nothing. */
unsigned int rig_path_count(void);

/** rig_path_name() - A path's name, such as "NV-PCI", or NULL if there is no such path. */
const char *rig_path_name(enum rig_path path);

enum rig_card_type {
	RIG_CARD_UNKNOWN,
	RIG_CARD_DISCRETE,
	RIG_CARD_INTEGRATED,
	RIG_CARD_VIRTUAL,
};

/* A GPU as one path sees it. What is unknown is 0 or "". */
struct rig_gpu_info {
	size_t size;
	enum rig_path path;
	uint32_t ordinal;	 /* in the path's own order; on CUDA, PyTorch's cuda:N */
	char name[32];		 /* "CUDA", "CUDA:1", ... */
	char product[256];	 /* "NVIDIA GeForce RTX 4090" */
	char architecture[32];	 /* as its compiler names it: "sm_89", "gfx1100" */
	char bus[24];		 /* "0000:01:00.0" */
	char uuid[48];		 /* as the vendor's tools spell it */
	char driver_version[64]; /* of the vendor software that the path stands on */
	uint64_t memory_bytes;
	uint32_t compute_units; /* NVIDIA's SMs, AMD's CUs */
	enum rig_card_type type;
	/*
	 * Why opening it would fail, and the remedy, as far as can be told without trying: another
	 * driver holds the card, a node's permissions, a chip or a release that is not supported.
	 */
	char refusal[512];
};

struct rig_link {
	uint32_t megatransfers; /* a second, on each lane: 16000 for PCIe 4.0 */
	uint32_t lanes;
};

/* One physical card. What is unknown is 0 or "", unless said otherwise. */
struct rig_card_info {
	size_t size;
	uint32_t index; /* in bus order */
	enum rig_card_type type;
	char vendor[32]; /* "NVIDIA", "AMD", "Apple" */
	char product[256];
	char architecture[32];
	char bus[24];
	char uuid[48];
	char driver[64];	 /* the kernel driver that holds it */
	char driver_version[64]; /* the module's own, or else the kernel's release */
	uint64_t memory_bytes;
	uint16_t vendor_id;
	uint16_t device_id;
	uint16_t subsystem_vendor_id;
	uint16_t subsystem_device_id;
	uint32_t class_code; /* base class, subclass and programming interface */
	int32_t revision;    /* -1 if unknown */
	int32_t numa_node;   /* -1 if unknown */
	uint32_t reserved;
	/* Of the slot, now and at best. Both are unknown for a sleeping card. */
	struct rig_link link, max_link;
	size_t gpu_count;
	/* How the paths see it, in path order. A partitioned card is several GPUs of one path. */
	const struct rig_gpu_info *const *gpus;
};

struct rig_list_options {
	size_t size;
	uint64_t skip_paths; /* bit N set: do not list, or load, path N */
	const char *sysroot; /* NULL, or a machine as rig_capture() recorded it */
};

/**
 * rig_list_path() - List one path's GPUs, afresh, opening none.
 * @list: Pass it to rig_list_free(). It has at least one GPU, and the cards behind them.
 *
 * Return: 0, or the path's refusal: -ENOENT if its driver is not installed, -ENXIO if the driver
 * finds no GPU, -EOPNOTSUPP if the driver is too old.
 */
int rig_list_path(enum rig_path path, struct rig_list **list);

/**
 * rig_list_cards() - List every card of the machine once, with the paths that see it.
 * @options: May be NULL.
 * @list:    Pass it to rig_list_free(). It may be empty.
 *
 * A path's refusal does not fail the call; rig_list_path_error() has it.
 *
 * Return: 0; -ENOENT if the sysroot holds no recording, -EBADMSG if that is corrupt, or -EOPNOTSUPP
 * if it is a later version's.
 */
int rig_list_cards(const struct rig_list_options *options, struct rig_list **list);

/** rig_list_free() - Free a list and all that it gave out. Devices stay open. Takes NULL. */
void rig_list_free(struct rig_list *list);

/** rig_list_get_gpu() - A list's GPUs, by path and then ordinal. NULL past the last. */
const struct rig_gpu_info *rig_list_get_gpu(const struct rig_list *list, size_t index);

/** rig_list_get_card() - A list's cards, in bus order. NULL past the last. */
const struct rig_card_info *rig_list_get_card(const struct rig_list *list, size_t index);

/** rig_list_path_error() - Why @path gave the list no GPU; NULL if it gave some or was skipped. */
const char *rig_list_path_error(const struct rig_list *list, enum rig_path path);

/**
 * rig_list_select() - Find what a selector names.
 * @selector: A GPU's name ("CUDA:1"); a card's index or bus address; or a UUID or the start of one,
 *            of a card or of a partition.
 * @card:     The card named, or the card of the GPU named.
 * @gpu:      The GPU named; NULL if the selector names a whole card.
 *
 * Return: 0; -ENOENT if nothing matches or -EINVAL if several do, with the candidates in the
 * message.
 */
int rig_list_select(const struct rig_list *list, const char *selector,
		    const struct rig_card_info **card, const struct rig_gpu_info **gpu);

/* Also record UUIDs and serial numbers, which identify the machine. */
#define RIG_CAPTURE_IDENTITIES (1u << 0)

/**
 * rig_capture() - Record what listing reads of this machine, for rig_list_options.sysroot.
 * @folder: Is made, and must not exist unless it is empty. A failure leaves it as it was.
 * @flags:  RIG_CAPTURE_*
 *
 * Return: 0; -EEXIST; or the error of a write.
 */
int rig_capture(const char *folder, uint32_t flags);

/* ---- Devices ---- */

/* How a host thread passes the time until the GPU is done. */
enum rig_wait {
	RIG_WAIT_AUTO, /* spin at first, then yield, then sleep */
	RIG_WAIT_SPIN,
	RIG_WAIT_YIELD,
	RIG_WAIT_SLEEP,
};

/* On CUDA, make a context instead of sharing the primary one. Other paths have none to share. */
#define RIG_OPEN_PRIVATE (1u << 0)

struct rig_open_options {
	size_t size;
	uint32_t flags; /* RIG_OPEN_* */
	enum rig_wait wait;
	/*
	 * A queue is hung if it is waited on this long, and neither it nor work that it may be
	 * waiting for reaches a point. 0 means 60 s.
	 */
	uint64_t hang_timeout_ns;
	/* NULL-terminated, for paths that boot the card: searched before the system's folders. */
	const char *const *firmware_dirs;
};

/* What a device can do beyond what every path does. */
#define RIG_FEATURE_MAPPED_MEMORY  (1ull << 0) /* RIG_MEMORY_MAPPED */
#define RIG_FEATURE_MANAGED_MEMORY (1ull << 1) /* RIG_MEMORY_MANAGED */
#define RIG_FEATURE_MIGRATION	   (1ull << 2) /* rig_prefetch(), rig_buffer_advise() */
#define RIG_FEATURE_REGISTER	   (1ull << 3) /* rig_buffer_register() */
#define RIG_FEATURE_TEXTURES	   (1ull << 4) /* rig_texture_create() */
#define RIG_FEATURE_IMPORT	   (1ull << 5) /* rig_buffer_import() */
#define RIG_FEATURE_QUEUE_MASK	   (1ull << 6) /* rig_queue_options.units */
#define RIG_FEATURE_LAUNCH_MASK	   (1ull << 7) /* rig_launch_config.units */
#define RIG_FEATURE_TIME_SLICE	   (1ull << 8) /* rig_queue_options.time_slice_ns */

struct rig_device_info {
	size_t size;
	const struct rig_gpu_info *gpu;
	uint64_t features;     /* RIG_FEATURE_* */
	uint32_t warp_threads; /* threads that run in step */
	uint32_t max_block_threads;
	uint32_t max_block[3];
	uint32_t max_grid[3];	    /* in blocks; AMD also limits an axis to 2^32 - 1 threads */
	uint32_t max_shared_bytes;  /* of one block, static and dynamic together */
	uint32_t max_unit_threads;  /* resident on one compute unit */
	uint32_t texture_alignment; /* of a texture's address, in bytes */
	uint32_t texture_pitch_alignment;
	uint64_t mask_units; /* that a struct rig_unit_mask chooses from; 0 if it takes none */
};

/*
 * The part of a GPU that kernels may run on: AMD's compute units, or NVIDIA's TPCs. Unit N is
 * allowed if bit N % 32 of words[N / 32] is set. At least one is, and none that the device lacks.
 * A zeroed mask sets no limit. The words are copied.
 */
struct rig_unit_mask {
	const uint32_t *words;
	size_t word_count;
};

/**
 * rig_open() - Open a GPU.
 * @selector: As for rig_list_select(); a card is opened by the first of its paths that opens it.
 *            NULL takes the selector from $RIG_DEVICE, and without that opens the first GPU that
 *            opens, listing each path only after the earlier ones have opened nothing.
 * @options:  May be NULL.
 * @device:   Pass it to rig_close().
 *
 * Return: 0; -ENOENT if the selector matches nothing; -ENXIO if no GPU opens, with every path's and
 * every GPU's refusal in the message; for a GPU's name, that path's or that GPU's refusal.
 */
int rig_open(const char *selector, const struct rig_open_options *options,
	     struct rig_device **device);

/**
 * rig_open_cards() - Open one GPU of each card, by the first of its paths that opens it.
 * @options: May be NULL.
 * @devices: Gets them in bus order. A card that does not open is left out. Close each one.
 * @count:   The room in @devices, past which no card is tried; and then how many were opened.
 *
 * Return: 0; -ENXIO if no card opens, with every refusal in the message.
 */
int rig_open_cards(const struct rig_open_options *options, struct rig_device **devices,
		   size_t *count);

/**
 * rig_close() - Wait for a device's work, then free it and every object that it still has.
 *
 * Works on a lost device. Takes NULL.
 */
void rig_close(struct rig_device *device);

/** rig_device_get_info() - A device's identity and limits, valid until it is closed. */
const struct rig_device_info *rig_device_get_info(const struct rig_device *device);

/** rig_device_property_name() - The names of its path's further properties. NULL past the last. */
const char *rig_device_property_name(const struct rig_device *device, size_t index);

/**
 * rig_device_property() - Read one of those properties, such as "l2_cache_bytes".
 *
 * Return: 0; -ENOENT if this path has no such property.
 */
int rig_device_property(struct rig_device *device, const char *name, int64_t *value);

/**
 * rig_device_capability() - Find a record that the device declares, such as amd_abi.h's.
 * @record: Valid until the device is closed. The key fixes its type.
 *
 * Return: 0; -ENOENT if the device declares nothing under @key.
 */
int rig_device_capability(struct rig_device *device, const char *key, const void **record);

/**
 * rig_device_status() - Whether the device is known to be lost: by a fault, a hang or removal.
 *
 * A lost device stays lost. Every wait then returns -ENODEV with the cause, and only freeing and
 * closing work.
 *
 * Return: 0; -ENODEV, with the cause.
 */
int rig_device_status(struct rig_device *device);

/** rig_device_finish() - Wait for the work submitted so far to all of a device's queues. */
int rig_device_finish(struct rig_device *device);

/**
 * rig_device_enable_peer() - Let @device's kernels use @peer's buffers. Copies do not need this.
 *
 * Return: 0, also if they already may; -EOPNOTSUPP if the two cannot reach each other.
 */
int rig_device_enable_peer(struct rig_device *device, struct rig_device *peer);

/* ---- Buffers ---- */

enum rig_memory {
	RIG_MEMORY_DEVICE,  /* the GPU's own, which the host cannot address */
	RIG_MEMORY_PINNED,  /* the host's, which kernels can address */
	RIG_MEMORY_MAPPED,  /* the GPU's own, mapped for the host */
	RIG_MEMORY_MANAGED, /* moves to whichever side touches it */
};

/**
 * rig_buffer_alloc() - Allocate memory, at an address that is a multiple of 256.
 * @bytes:  Not 0. The contents are undefined.
 * @buffer: Pass it to rig_buffer_free(), or leave it to rig_close().
 */
int rig_buffer_alloc(struct rig_device *device, enum rig_memory memory, size_t bytes,
		     struct rig_buffer **buffer);

/**
 * rig_buffer_register() - Pin the caller's own memory, and make it a buffer.
 * @host: Stays the caller's, and must stay mapped until the buffer is freed.
 *
 * Return: 0; -EEXIST if some of it is pinned already.
 */
int rig_buffer_register(struct rig_device *device, void *host, size_t bytes,
			struct rig_buffer **buffer);

/**
 * rig_buffer_import() - Make a buffer of memory that another library allocated, such as a tensor.
 * @address: Stays that library's, and must stay allocated until the buffer is freed.
 *
 * Return: 0; -EFAULT if the range is not within one allocation that the device can reach.
 */
int rig_buffer_import(struct rig_device *device, uint64_t address, size_t bytes,
		      struct rig_buffer **buffer);

/**
 * rig_buffer_free() - Free a buffer, once no work that was submitted can use it.
 *
 * It may wait for all of the device's queues and its peers', as rig_device_finish() does.
 * Takes NULL, and ignores a program's globals.
 */
void rig_buffer_free(struct rig_buffer *buffer);

size_t rig_buffer_size(const struct rig_buffer *buffer);

/** rig_buffer_address() - Where kernels find a buffer. */
uint64_t rig_buffer_address(const struct rig_buffer *buffer);

/** rig_buffer_host() - Where the host finds a buffer, or NULL if it cannot. */
void *rig_buffer_host(const struct rig_buffer *buffer);

enum rig_advice {
	RIG_ADVICE_NONE,	/* withdraws all advice, but not that other places access it */
	RIG_ADVICE_READ_MOSTLY, /* each side that reads may keep a copy; the place is ignored */
	RIG_ADVICE_PREFER,	/* keep the pages at the place */
	RIG_ADVICE_ACCESSED_BY, /* keep the pages mapped for the place, wherever they are */
};

/**
 * rig_buffer_advise() - Say how a range of a managed buffer will be used.
 * @place: A device of the buffer's path, or NULL for the host.
 */
int rig_buffer_advise(struct rig_buffer *buffer, size_t offset, size_t bytes,
		      enum rig_advice advice, struct rig_device *place);

/* ---- Textures ---- */

enum rig_texel {
	RIG_TEXEL_F32,
	RIG_TEXEL_F16,
	RIG_TEXEL_U8,
	RIG_TEXEL_U16,
	RIG_TEXEL_U32,
	RIG_TEXEL_I8,
	RIG_TEXEL_I16,
	RIG_TEXEL_I32,
};

/* What a coordinate outside the texture reads. */
enum rig_edge {
	RIG_EDGE_CLAMP,
	RIG_EDGE_ZERO,
	RIG_EDGE_WRAP, /* this and the next need RIG_TEXTURE_NORMALIZED_COORDINATES */
	RIG_EDGE_MIRROR,
};

#define RIG_TEXTURE_NORMALIZED_COORDINATES (1u << 0) /* they run from 0 to 1 */
#define RIG_TEXTURE_NORMALIZED_VALUES	   (1u << 1) /* 8- and 16-bit integers read as floats */
#define RIG_TEXTURE_INTERPOLATE		   (1u << 2) /* needs texels that read as floats */

struct rig_texture_options {
	size_t size;
	size_t offset; /* of the first texel in the buffer */
	size_t width;  /* in texels */
	size_t height; /* 0 for linear memory, which is fetched by index and not sampled */
	size_t pitch;  /* bytes from one row to the next; 0 for linear memory */
	enum rig_texel texel;
	uint32_t channels; /* 1, 2 or 4 */
	enum rig_edge edge;
	uint32_t flags; /* RIG_TEXTURE_* */
};

/**
 * rig_texture_create() - Let kernels read part of a buffer through the texture units.
 * @texture: Pass it to rig_texture_free() before freeing the buffer, or leave both to rig_close().
 *
 * struct rig_device_info has the alignments of the address and the pitch.
 *
 * Return: 0; -ERANGE if the texture ends past the buffer.
 */
int rig_texture_create(struct rig_buffer *buffer, const struct rig_texture_options *options,
		       struct rig_texture **texture);

/** rig_texture_free() - Wait for the device's work, then free a texture. Takes NULL. */
void rig_texture_free(struct rig_texture *texture);

/* ---- Programs and kernels ---- */

/**
 * rig_program_load() - Load a code object.
 * @code:    On NVIDIA a cubin, a fatbin or PTX text; on AMD a code object or a bundle; on Metal a
 *           .metallib or source. Not needed after the call. Over 1 GiB is -EFBIG.
 * @program: Pass it to rig_program_free(), or leave it to rig_close().
 *
 * Return: 0; -ENOEXEC if it is malformed, is for another GPU, or does not compile, in which case
 * the message has the compiler's log.
 */
int rig_program_load(struct rig_device *device, const void *code, size_t bytes,
		     struct rig_program **program);

/** rig_program_load_file() - The same from a file, adding the errors of open() and read(). */
int rig_program_load_file(struct rig_device *device, const char *path,
			  struct rig_program **program);

/**
 * rig_program_free() - Wait for the device's work, then unload a program, its kernels and globals.
 *
 * Takes NULL.
 */
void rig_program_free(struct rig_program *program);

/** rig_program_kernel_name() - The names of a program's kernels, sorted. NULL past the last. */
const char *rig_program_kernel_name(const struct rig_program *program, size_t index);

/**
 * rig_program_kernel() - Find a kernel, which belongs to the program.
 *
 * Return: 0; -ENOENT, with the kernels that there are in the message.
 */
int rig_program_kernel(struct rig_program *program, const char *name, struct rig_kernel **kernel);

/**
 * rig_program_global() - Find a global or constant variable, as a buffer that belongs to the
 * program.
 *
 * Return: 0; -ENOENT, with the globals that there are in the message.
 */
int rig_program_global(struct rig_program *program, const char *name, struct rig_buffer **buffer);

struct rig_kernel_info {
	size_t size;
	const char *name;
	size_t arg_count;
	const uint32_t *arg_sizes; /* in bytes, one for each argument */
	uint32_t registers;	   /* of one thread */
	uint32_t private_bytes;	   /* of one thread */
	uint32_t shared_bytes;	   /* static, of one block */
	uint32_t max_dynamic_shared_bytes;
	uint32_t max_block_threads;
	uint32_t reserved;
};

/** rig_kernel_get_info() - A kernel's arguments and needs, valid as long as its program. */
const struct rig_kernel_info *rig_kernel_get_info(const struct rig_kernel *kernel);

/**
 * rig_kernel_occupancy() - How many blocks of a launch fit on one compute unit at a time.
 * @shared_bytes: Dynamic shared memory of each block.
 */
int rig_kernel_occupancy(struct rig_kernel *kernel, uint32_t block_threads, uint32_t shared_bytes,
			 uint32_t *blocks);

/** rig_kernel_suggest_block() - The block size that keeps the most threads resident. */
int rig_kernel_suggest_block(struct rig_kernel *kernel, uint32_t shared_bytes,
			     uint32_t *block_threads);

/* ---- Queues and points ---- */

/*
 * A place on a queue's timeline, reached when all work submitted before it is done and its results
 * are visible. A plain value: copy it and do not free it. It is valid as long as its queue. A
 * zeroed point is always reached.
 */
struct rig_point {
	struct rig_queue *queue;
	uint64_t value; /* larger for a later point of the same queue */
};

enum rig_priority {
	RIG_PRIORITY_NORMAL,
	RIG_PRIORITY_HIGH,
};

struct rig_queue_options {
	size_t size;
	enum rig_priority priority; /* a hint, which NV and Metal do not take */
	uint32_t flags;		    /* none yet */
	struct rig_unit_mask units;
	uint64_t time_slice_ns; /* before the GPU turns to other work; 0 for the driver's own */
};

/** rig_device_queue() - The queue that every device comes with, and that belongs to it. */
struct rig_queue *rig_device_queue(struct rig_device *device);

/**
 * rig_queue_create() - Make another queue. Each runs its work in order, alongside the others.
 * @options: May be NULL.
 * @queue:   Pass it to rig_queue_free(), or leave it to rig_close().
 */
int rig_queue_create(struct rig_device *device, const struct rig_queue_options *options,
		     struct rig_queue **queue);

/** rig_queue_free() - Wait for a queue's work, then free it. Takes NULL and the device's own. */
void rig_queue_free(struct rig_queue *queue);

/** rig_queue_mark() - Give the point after all that has been submitted to a queue. */
int rig_queue_mark(struct rig_queue *queue, struct rig_point *point);

/** rig_queue_finish() - Wait, as rig_point_wait() does, for all that has been submitted. */
int rig_queue_finish(struct rig_queue *queue);

/**
 * rig_queue_wait() - Hold a queue's later work until a point of any queue is reached.
 *
 * The GPU does the waiting, except between devices of different paths, where this call does.
 */
int rig_queue_wait(struct rig_queue *queue, struct rig_point point);

/**
 * rig_point_poll() - Whether a point is reached.
 *
 * Return: 0 if it is; -EAGAIN if not yet.
 */
int rig_point_poll(struct rig_point point);

/** rig_point_wait() - Wait for a point. When the device's hang timeout passes, it is lost. */
int rig_point_wait(struct rig_point point);

/**
 * rig_point_wait_for() - Wait for a point, for as long as the caller says.
 *
 * Return: 0; -ETIMEDOUT, which leaves the device usable and the work running.
 */
int rig_point_wait_for(struct rig_point point, uint64_t timeout_ns);

/**
 * rig_point_timestamp() - Wait for a point, and tell when the GPU reached it.
 * @ns: On the device's own clock, so only differences on one device have meaning.
 *
 * Return: 0; -ESTALE if the queue's timeline has since advanced by more than 1000.
 */
int rig_point_timestamp(struct rig_point point, uint64_t *ns);

/* ---- Work ---- */

/*
 * A call that takes @done submits work and returns, waiting only if the queue is full. @done gets
 * the point after that work. Pass NULL when you do not need it, which is cheaper. Work is sure to
 * start only once a point after it is asked for, which rig_queue_mark() and rig_queue_finish() also
 * do. A range that ends past its buffer gives -ERANGE, and a buffer that the queue's device cannot
 * reach gives -EXDEV.
 */

enum rig_arg_kind {
	RIG_ARG_VALUE = 1,
	RIG_ARG_BUFFER,
	RIG_ARG_TEXTURE,
};

/* A kernel's argument. Make one with the functions below. It grows by kinds, never in size. */
struct rig_arg {
	enum rig_arg_kind kind;
	const void *object;
	size_t amount;
};

/** rig_arg_value() - An argument passed by value. The bytes are copied at the launch. */
static inline struct rig_arg rig_arg_value(const void *value, size_t bytes)
{
	struct rig_arg arg = { RIG_ARG_VALUE, value, bytes };

	return arg;
}

/** rig_arg_buffer() - A pointer argument, to the byte at @offset of a buffer. */
static inline struct rig_arg rig_arg_buffer(const struct rig_buffer *buffer, size_t offset)
{
	struct rig_arg arg = { RIG_ARG_BUFFER, buffer, offset };

	return arg;
}

/** rig_arg_texture() - A texture object argument. */
static inline struct rig_arg rig_arg_texture(const struct rig_texture *texture)
{
	struct rig_arg arg = { RIG_ARG_TEXTURE, texture, 0 };

	return arg;
}

struct rig_launch_config {
	size_t size;
	uint32_t grid[3];      /* in blocks; an unused axis is 1 */
	uint32_t block[3];     /* in threads; an unused axis is 1 */
	uint32_t shared_bytes; /* dynamic shared memory of each block */
	uint32_t flags;	       /* none yet */
	const struct rig_arg *args;
	size_t arg_count;
	struct rig_unit_mask units; /* in place of the queue's */
};

/**
 * rig_launch() - Run a kernel.
 *
 * Return: 0; -EINVAL if the arguments differ in number or size from what the code object declares,
 * or if the grid, block or shared memory is beyond the kernel's or the device's limits.
 */
int rig_launch(struct rig_queue *queue, struct rig_kernel *kernel,
	       const struct rig_launch_config *launch, struct rig_point *done);

/**
 * rig_copy() - Copy between buffers of any kind, of any devices of the queue's path.
 *
 * The ranges must not overlap. A copy from host memory to host memory may wait for the queue.
 */
int rig_copy(struct rig_queue *queue, struct rig_buffer *to, size_t to_offset,
	     const struct rig_buffer *from, size_t from_offset, size_t bytes,
	     struct rig_point *done);

/**
 * rig_fill() - Repeat a pattern over a range.
 * @pattern_bytes: 1, 2 or 4. The range's address and length are multiples of it.
 */
int rig_fill(struct rig_queue *queue, struct rig_buffer *buffer, size_t offset, size_t bytes,
	     const void *pattern, size_t pattern_bytes, struct rig_point *done);

/** rig_prefetch() - Move a range of a managed buffer to a device, or with NULL to the host. */
int rig_prefetch(struct rig_queue *queue, struct rig_buffer *buffer, size_t offset, size_t bytes,
		 struct rig_device *place, struct rig_point *done);

/**
 * rig_write() - Copy from ordinary memory into a buffer, in the queue's order.
 * @data: May be reused as soon as the call returns, though the copy may finish later.
 *
 * It waits for the queue's earlier work if the buffer is pinned, or if several MiB are outstanding.
 */
int rig_write(struct rig_queue *queue, struct rig_buffer *buffer, size_t offset, const void *data,
	      size_t bytes);

/** rig_read() - Copy from a buffer into ordinary memory, in the queue's order, and wait for it. */
int rig_read(struct rig_queue *queue, const struct rig_buffer *buffer, size_t offset, void *data,
	     size_t bytes);

/* ---- Graphs ---- */

/**
 * rig_graph_create() - Make an empty graph: launches and copies to record once, and replay often.
 * @queue: Runs every replay, and owns the graph.
 * @graph: Pass it to rig_graph_free(), or leave it to the queue's end.
 */
int rig_graph_create(struct rig_queue *queue, struct rig_graph **graph);

/** rig_graph_free() - Wait for the queue's work, then free a graph. Takes NULL. */
void rig_graph_free(struct rig_graph *graph);

/**
 * rig_graph_add_launch() - Record a launch, as rig_launch() takes it, as the graph's next node.
 *
 * Nodes are numbered from 0, and run in that order. Arguments' values are copied.
 *
 * Return: 0; -EBUSY once the graph has been replayed; -ENOSPC past 2^20 nodes.
 */
int rig_graph_add_launch(struct rig_graph *graph, struct rig_kernel *kernel,
			 const struct rig_launch_config *launch);

/**
 * rig_graph_add_copy() - Record a copy, as rig_copy() takes it, as the graph's next node.
 *
 * Return: As for a launch; -EXDEV if the copy would have to go through the host.
 */
int rig_graph_add_copy(struct rig_graph *graph, struct rig_buffer *to, size_t to_offset,
		       const struct rig_buffer *from, size_t from_offset, size_t bytes);

/* A new value for one argument of a launch. Both count from 0. It never grows. */
struct rig_graph_change {
	size_t node;
	size_t arg;
	struct rig_arg value;
};

/**
 * rig_graph_replay() - Submit all of a graph's nodes.
 * @changes: Hold from this replay on, and do not touch earlier ones that are still running. If one
 *           is refused, none is made. May be NULL if @count is 0.
 *
 * The first replay builds the commands. Later ones allocate nothing.
 *
 * Return: 0; -ESTALE if a buffer, texture or program that the graph still uses has been freed.
 */
int rig_graph_replay(struct rig_graph *graph, const struct rig_graph_change *changes, size_t count,
		     struct rig_point *done);

/* ---- The vendor's own handles ---- */

enum rig_native {
	RIG_NATIVE_CUDA_DEVICE,	  /* of a device: CUdevice */
	RIG_NATIVE_CUDA_CONTEXT,  /* of a device: CUcontext */
	RIG_NATIVE_CUDA_STREAM,	  /* of a queue: CUstream */
	RIG_NATIVE_CUDA_MODULE,	  /* of a program: CUmodule */
	RIG_NATIVE_CUDA_FUNCTION, /* of a kernel: CUfunction */
	RIG_NATIVE_CUDA_TEXTURE,  /* of a texture: CUtexObject */
	RIG_NATIVE_NV_CHANNEL,	  /* of a queue: the id of the channel that runs its kernels */
	RIG_NATIVE_NV_RUNLIST,	  /* of a queue: the runlist that has that channel */
};

/*
 * Each gives a handle that stays rig's: use it, but do not destroy it. Work that you put on a
 * queue's handle is part of that queue. -EOPNOTSUPP means that the object has no such handle.
 */
int rig_device_native(struct rig_device *device, enum rig_native kind, uintptr_t *handle);
int rig_queue_native(struct rig_queue *queue, enum rig_native kind, uintptr_t *handle);
int rig_program_native(struct rig_program *program, enum rig_native kind, uintptr_t *handle);
int rig_kernel_native(struct rig_kernel *kernel, enum rig_native kind, uintptr_t *handle);
int rig_texture_native(struct rig_texture *texture, enum rig_native kind, uintptr_t *handle);

#ifdef __cplusplus
}
#endif

#endif
