/* SPDX-License-Identifier: MIT */
/*
 * An open device with the tests' kernels and a buffer of zeros. The tests run from the checkout, on
 * the GPU that $RIG_DEVICE names.
 */
#ifndef SELFTESTS_LIBRARY_BENCH_H
#define SELFTESTS_LIBRARY_BENCH_H

#include <stdbool.h>

#include "library/claims.h"

#define KERNELS	  "selftests/library/kernels/"
#define WORDS	  32
#define BYTES	  (WORDS * sizeof(uint32_t))
#define NS_PER_MS UINT64_C(1000000)

struct bench {
	struct rig_device *device;
	struct rig_queue *queue;
	struct rig_program *program;
	struct rig_buffer *words, *gate_buffer;
	volatile uint32_t *gate;
};

static inline enum rig_path path_of(const struct bench *bench)
{
	return rig_device_get_info(bench->device)->gpu->path;
}

static inline bool is_amd(const struct bench *bench)
{
	return !strncmp(rig_device_get_info(bench->device)->gpu->architecture, "gfx", 3);
}

static inline bool has(const struct bench *bench, uint64_t feature)
{
	return rig_device_get_info(bench->device)->features & feature;
}

static inline int load_kernels(struct bench *bench)
{
	return rig_program_load_file(
		bench->device, is_amd(bench) ? KERNELS "tests.bundle" : KERNELS "tests.fatbin",
		&bench->program);
}

static inline int bench_open(struct bench *bench, const char *selector,
			     struct rig_open_options options)
{
	const uint32_t zero = 0;

	options.size = sizeof(options);
	if (rig_open(selector, &options, &bench->device))
		return -1;
	bench->queue = rig_device_queue(bench->device);
	if (load_kernels(bench) ||
	    rig_buffer_alloc(bench->device, RIG_MEMORY_DEVICE, BYTES, &bench->words) ||
	    rig_buffer_alloc(bench->device, RIG_MEMORY_PINNED, sizeof(zero), &bench->gate_buffer))
		return -1;
	bench->gate = rig_buffer_host(bench->gate_buffer);
	*bench->gate = 0;
	return rig_fill(bench->queue, bench->words, 0, BYTES, &zero, sizeof(zero), NULL) ?:
		       rig_queue_finish(bench->queue);
}

#define DEFAULTS   ((struct rig_open_options){ 0 })
#define QUICK_HANG ((struct rig_open_options){ .hang_timeout_ns = 1500 * NS_PER_MS })

static inline struct rig_launch_config one_block(const struct rig_arg *args, size_t arg_count)
{
	return (struct rig_launch_config){ .size = sizeof(struct rig_launch_config),
					   .grid = { 1, 1, 1 },
					   .block = { WORDS, 1, 1 },
					   .args = args,
					   .arg_count = arg_count };
}

static inline int launch_named(struct bench *bench, struct rig_queue *queue, const char *name,
			       struct rig_launch_config launch, struct rig_point *done)
{
	struct rig_kernel *kernel;

	return rig_program_kernel(bench->program, name, &kernel) ?:
		       rig_launch(queue, kernel, &launch, done);
}

static inline int add_to(struct bench *bench, struct rig_queue *queue, struct rig_buffer *words,
			 uint32_t addend, struct rig_point *done)
{
	struct rig_arg args[] = { rig_arg_buffer(words, 0),
				  rig_arg_value(&addend, sizeof(addend)) };

	return launch_named(bench, queue, "add", one_block(args, 2), done);
}

/* Holds the bench's queue until *bench->gate is set, and then adds 1 to @words. */
static inline int add_after_gate(struct bench *bench, struct rig_buffer *words,
				 struct rig_point *done)
{
	struct rig_arg args[] = { rig_arg_buffer(words, 0), rig_arg_buffer(bench->gate_buffer, 0) };

	return launch_named(bench, bench->queue, "add_after", one_block(args, 2), done);
}

/* The last word of a buffer, or a negative errno. */
static inline int64_t last_word(struct bench *bench, struct rig_buffer *words)
{
	uint32_t word;
	int err = rig_read(bench->queue, words, BYTES - sizeof(word), &word, sizeof(word));

	return err ? (int64_t)err : (int64_t)word;
}

/* The device still runs a kernel, on words that nothing has changed. */
#define EXPECT_OK_AFTERWARDS(bench)                                                \
	do {                                                                       \
		ASSERT_OK(add_to(bench, (bench)->queue, (bench)->words, 7, NULL)); \
		EXPECT_EQ(7, last_word(bench, (bench)->words));                    \
	} while (0)

/* Declares the fixture `bench`, on that GPU. */
#define BENCH_FIXTURE()                                          \
	FIXTURE(bench)                                           \
	{                                                        \
		struct bench b;                                  \
	};                                                       \
	FIXTURE_SETUP(bench)                                     \
	{                                                        \
		ASSERT_OK(bench_open(&self->b, NULL, DEFAULTS)); \
	}                                                        \
	FIXTURE_TEARDOWN(bench)                                  \
	{                                                        \
		*self->b.gate = 1;                               \
		rig_close(self->b.device);                       \
		memset(self, 0, sizeof(*self));                  \
		EXPECT_NO_LEAK();                                \
	}

#endif
