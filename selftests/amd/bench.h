/* SPDX-License-Identifier: MIT */
/*
 * An open AMD device with the suite's kernels and a vector of zeros. The tests run from the
 * checkout, on two simulated cards of one model.
 */
#ifndef SELFTESTS_AMD_BENCH_H
#define SELFTESTS_AMD_BENCH_H

#include <rig/amd_abi.h>

#include "library/claims.h"

#define KERNELS "build/selftests/amd/kernels/"
#define WORDS	32
#define BYTES	(WORDS * sizeof(uint32_t))
#define MS	UINT64_C(1000000)

#define ARGS(...)                                \
	(const struct rig_arg[]){ __VA_ARGS__ }, \
		sizeof((const struct rig_arg[]){ __VA_ARGS__ }) / sizeof(struct rig_arg)
#define BUFFER(buffer)	rig_arg_buffer(buffer, 0)
#define VALUE(variable) rig_arg_value(&(variable), sizeof(variable))

/* A function of the simulator's. */
#define SIM(name, type)	 ((__typeof__(type))dlsym(RTLD_DEFAULT, name))
#define sim_count_calls	 SIM("sim_count_calls", uint64_t (*)(const char *))
#define sim_fail_call	 SIM("sim_fail_call", void (*)(const char *, uint64_t, int))
#define sim_live_objects SIM("sim_live_objects", size_t (*)(void))
#define sim_kfd_reset	 SIM("sim_kfd_reset", void (*)(void))

struct bench {
	struct rig_device *device;
	const struct rig_amd_capability *capability;
	struct rig_queue *queue;
	struct rig_program *program;
	struct rig_buffer *words, *gate_buffer;
	volatile uint32_t *gate;
};

static inline int bench_open(struct bench *bench, const char *selector, uint64_t hang_timeout_ns)
{
	struct rig_open_options options = { .size = sizeof(options),
					    .hang_timeout_ns = hang_timeout_ns };
	const uint32_t zero = 0;
	const void *record;
	int err;

	*bench = (struct bench){ 0 };
	err = rig_open(selector, &options, &bench->device) ?:
		      rig_device_capability(bench->device, RIG_AMD_CAPABILITY, &record);
	if (err)
		return err;
	bench->capability = record;
	bench->queue = rig_device_queue(bench->device);
	err = rig_program_load_file(bench->device, KERNELS "hip.bundle", &bench->program);
	if (!err)
		err = rig_buffer_alloc(bench->device, RIG_MEMORY_DEVICE, BYTES, &bench->words);
	if (!err)
		err = rig_buffer_alloc(bench->device, RIG_MEMORY_PINNED, 4, &bench->gate_buffer);
	if (err)
		return err;
	bench->gate = rig_buffer_host(bench->gate_buffer);
	*bench->gate = 0;
	return rig_fill(bench->queue, bench->words, 0, BYTES, &zero, sizeof(zero), NULL) ?:
		       rig_queue_finish(bench->queue);
}

static inline void bench_close(struct bench *bench)
{
	if (bench->gate)
		*bench->gate = 1;
	rig_close(bench->device);
	*bench = (struct bench){ 0 };
}

static inline int launch_as(struct rig_program *program, struct rig_queue *queue, const char *name,
			    struct rig_launch_config launch, const struct rig_arg *args,
			    size_t arg_count)
{
	struct rig_kernel *kernel;

	launch.size = sizeof(launch);
	launch.args = args;
	launch.arg_count = arg_count;
	return rig_program_kernel(program, name, &kernel) ?:
							    rig_launch(queue, kernel, &launch, NULL);
}

#define SHAPE(blocks, threads) \
	((struct rig_launch_config){ .grid = { blocks, 1, 1 }, .block = { threads, 1, 1 } })

/* Launches a thread for each of the bench's words, on its own queue. */
#define LAUNCH(bench, name, ...) \
	launch_as((bench)->program, (bench)->queue, name, SHAPE(1, WORDS), ARGS(__VA_ARGS__))

static inline int add_on(struct bench *bench, struct rig_queue *queue, uint32_t addend)
{
	return launch_as(bench->program, queue, "add", SHAPE(1, WORDS),
			 ARGS(BUFFER(bench->words), VALUE(addend)));
}

/* Holds the bench's queue until *bench->gate is set. */
static inline int close_gate(struct bench *bench)
{
	return LAUNCH(bench, "wait_for_gate", BUFFER(bench->gate_buffer));
}

/* The last word of a buffer, or a negative errno. */
static inline int64_t last_of(struct rig_queue *queue, const struct rig_buffer *buffer)
{
	uint32_t word;
	int err = rig_read(queue, buffer, rig_buffer_size(buffer) - sizeof(word), &word,
			   sizeof(word));

	return err ? (int64_t)err : (int64_t)word;
}

static inline int64_t last_word(struct bench *bench)
{
	return last_of(bench->queue, bench->words);
}

static inline int64_t add_and_read(struct bench *bench, uint32_t addend)
{
	return add_on(bench, bench->queue, addend) ?: last_word(bench);
}

#define BENCH_FIXTURE()                                    \
	FIXTURE(bench)                                     \
	{                                                  \
		struct bench b;                            \
	};                                                 \
	FIXTURE_SETUP(bench)                               \
	{                                                  \
		ASSERT_OK(bench_open(&self->b, "AMD", 0)); \
	}                                                  \
	FIXTURE_TEARDOWN(bench)                            \
	{                                                  \
		bench_close(&self->b);                     \
		EXPECT_NO_LEAK();                          \
	}

#endif
