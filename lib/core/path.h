/* SPDX-License-Identifier: MIT */
/*
 * What a path gives the core. The core has checked every argument before it calls one of these, and
 * waits for the device's work before it frees anything. A function that returns -ENODEV loses the
 * device, with its message as the cause. The functions that free are called on a lost device too.
 */
#ifndef RIG_CORE_PATH_H
#define RIG_CORE_PATH_H

#include <stdbool.h>

#include <rig/rig.h>

struct global;
struct machine;

struct gpu {
	struct rig_gpu_info info; /* first, so that a listed one leads back here */
	uint16_t vendor_id;
	uint16_t device_id;
	uint64_t key;	 /* the path's own way to find it again */
	char holder[64]; /* from list_add_pci_gpus(): the driver that held the card then, or "" */
};

struct path {
	/* Calls list_add_gpu() for each GPU, or refuses: finding none is -ENXIO. */
	int (*list)(struct rig_list *list);
	/* Sets @device's ops, priv and limits, or leaves nothing behind. */
	int (*open)(struct rig_device *device, const struct rig_open_options *options);
	/*
	 * Optional. The refusal that open() would give, if that can be told without waking the GPU.
	 */
	int (*probe)(const struct machine *machine, const struct gpu *gpu);
};

/* Adds the next GPU of the path being listed, and gives it its path, ordinal and name. */
int list_add_gpu(struct rig_list *list, const struct gpu *gpu);

/*
 * Adds each of a vendor's GPUs on the PCI bus, in bus order, whichever driver holds it. @describe
 * may be NULL. It gets the ids and the bus, and adds what those alone tell.
 */
int list_add_pci_gpus(struct rig_list *list, uint16_t vendor_id, void (*describe)(struct gpu *gpu));

/* Where the listing reads its files: see core/sysfs.h. */
const struct machine *list_machine(const struct rig_list *list);

enum object_type {
	OBJECT_DEVICE,
	OBJECT_QUEUE,
	OBJECT_PROGRAM,
	OBJECT_KERNEL,
	OBJECT_TEXTURE,
};

struct device_ops {
	/* Whether a copy from host memory to host memory waits in the driver for its queue. */
	bool host_copies_block;

	void (*close)(struct rig_device *device);
	/* Optional. */
	const char *(*property_name)(const struct rig_device *device, size_t index);
	int (*property)(struct rig_device *device, size_t index, int64_t *value);
	const void *(*capability)(struct rig_device *device, const char *key);
	int (*enable_peer)(struct rig_device *device, struct rig_device *peer);
	/* Decides in place of the kernel's arg_sizes, for an argument that is valid in itself. */
	int (*check_arg)(const struct rig_kernel *kernel, size_t index, const struct rig_arg *arg);
	/* False if copy() cannot take that buffer of another device. The core then relays it. */
	bool (*can_copy)(struct rig_device *device, const struct rig_buffer *buffer);
	/*
	 * The last call in the child of a fork, in place of all that free. It closes the card's
	 * files, so that the child does not keep the card. It may call only what a signal handler
	 * may.
	 */
	void (*forked)(struct rig_device *device);

	/* Sets the address and host of a buffer, as its origin and memory ask. */
	int (*buffer_create)(struct rig_buffer *buffer);
	void (*buffer_free)(struct rig_buffer *buffer);

	/* Lists the program's kernels and globals through program_reserve(). */
	int (*program_load)(struct rig_program *program, const void *code, size_t bytes);
	void (*program_free)(struct rig_program *program);
	/* Each is called when its object is first asked for. */
	int (*kernel_prepare)(struct rig_kernel *kernel);
	int (*global_prepare)(struct rig_program *program, struct global *global);
	int (*occupancy)(struct rig_kernel *kernel, uint32_t block_threads, uint32_t shared_bytes,
			 uint32_t *blocks);

	int (*queue_create)(struct rig_queue *queue, const struct rig_queue_options *options);
	void (*queue_free)(struct rig_queue *queue);

	/* These submit, under the queue's lock. */
	int (*launch)(struct rig_queue *queue, struct rig_kernel *kernel,
		      const struct rig_launch_config *launch);
	int (*copy)(struct rig_queue *queue, struct rig_buffer *to, size_t to_offset,
		    const struct rig_buffer *from, size_t from_offset, size_t bytes);
	int (*fill)(struct rig_queue *queue, struct rig_buffer *buffer, size_t offset, size_t bytes,
		    uint32_t pattern, size_t pattern_bytes);
	int (*wait_point)(struct rig_queue *queue, struct rig_point point);
	/* Values come in order from 1, and fewer than TIMELINE_SLOTS are ever outstanding. */
	int (*signal)(struct rig_queue *queue, uint64_t value);

	/*
	 * Optional, all or none: without them a replay calls launch() and copy() for each node. The
	 * first two run under the queue's lock, for a graph that has a node; see core/graph.h. The
	 * last is called if the first succeeded, perhaps after the kernels and buffers have gone.
	 */
	int (*graph_build)(struct rig_graph *graph);
	int (*graph_replay)(struct rig_graph *graph);
	void (*graph_free)(struct rig_graph *graph);

	/* Neither waits. The first gives 0 if @value is reached, or -EAGAIN with no message. */
	int (*poll)(struct rig_queue *queue, uint64_t value);
	int (*timestamp)(struct rig_queue *queue, uint64_t value, uint64_t *ns);
	/* Optional. Sleeps, with no lock held, for @ns or until @value may have been reached. */
	void (*sleep)(struct rig_queue *queue, uint64_t value, uint64_t ns);

	/* RIG_FEATURE_MIGRATION. A prefetch submits. */
	int (*advise)(struct rig_buffer *buffer, size_t offset, size_t bytes,
		      enum rig_advice advice, struct rig_device *place);
	int (*prefetch)(struct rig_queue *queue, uint64_t address, size_t bytes,
			struct rig_device *place);

	/* RIG_FEATURE_TEXTURES */
	int (*texture_create)(struct rig_texture *texture, uint64_t address, size_t bytes,
			      const struct rig_texture_options *options);
	void (*texture_free)(struct rig_texture *texture);

	/* Optional. False if an object of that type has no such handle. */
	bool (*native)(enum object_type type, void *object, enum rig_native kind,
		       uintptr_t *handle);
};

#endif
