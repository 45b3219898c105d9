/* SPDX-License-Identifier: MIT */
/* An open Metal device with kernels.metal, some zeroed words, and a gate that holds a queue. */
#ifndef SELFTESTS_METAL_FIXTURE_H
#define SELFTESTS_METAL_FIXTURE_H

#include "library/claims.h"

#define KERNELS	  "selftests/metal/kernels.metal"
#define WORDS	  32
#define BYTES	  (WORDS * sizeof(uint32_t))
#define NS_PER_MS UINT64_C(1000000)

#define STAND_IN(name, result, parameter) ((result (*)(parameter))dlsym(RTLD_DEFAULT, #name))
#define REFERENCES()			  STAND_IN(sim_objc_references, long, void)()
#define COMMITS()			  STAND_IN(sim_metal_commits, long, void)()
#define FAIL_CREATION(n)		  STAND_IN(sim_metal_fail_creation, long, long)(n)
#define FAIL_COMMANDS(code) STAND_IN(sim_metal_fail_command_buffer, void, int64_t)(code)

struct bench {
	struct rig_device *device;
	struct rig_queue *queue;
	struct rig_program *program;
	struct rig_kernel *add, *hold;
	struct rig_buffer *words, *gate;
};

static inline int bench_open(struct bench *bench, const char *selector, uint64_t hang_timeout_ns)
{
	struct rig_open_options options = { .size = sizeof(options),
					    .hang_timeout_ns = hang_timeout_ns };
	const uint8_t zero = 0;
	int err = rig_open(selector, &options, &bench->device);

	bench->queue = rig_device_queue(bench->device);
	err = err ?: rig_program_load_file(bench->device, KERNELS, &bench->program);
	err = err ?: rig_program_kernel(bench->program, "add", &bench->add);
	err = err ?: rig_program_kernel(bench->program, "hold", &bench->hold);
	err = err ?: rig_buffer_alloc(bench->device, RIG_MEMORY_DEVICE, BYTES, &bench->words);
	err = err ?: rig_buffer_alloc(bench->device, RIG_MEMORY_PINNED, BYTES, &bench->gate);
	err = err ?: rig_fill(bench->queue, bench->words, 0, BYTES, &zero, 1, NULL);
	err = err ?: rig_fill(bench->queue, bench->gate, 0, BYTES, &zero, 1, NULL);
	return err ?: rig_queue_finish(bench->queue);
}

static inline struct rig_launch_config one_block(const struct rig_arg *args, size_t arg_count)
{
	return (struct rig_launch_config){ .size = sizeof(struct rig_launch_config),
					   .grid = { 1, 1, 1 },
					   .block = { WORDS, 1, 1 },
					   .args = args,
					   .arg_count = arg_count };
}

static inline int launch(struct rig_queue *queue, struct rig_kernel *kernel,
			 struct rig_launch_config how, struct rig_point *done)
{
	return rig_launch(queue, kernel, &how, done);
}

static inline int add_with(struct bench *bench, struct rig_arg words, struct rig_arg addend)
{
	return launch(bench->queue, bench->add, one_block((struct rig_arg[]){ words, addend }, 2),
		      NULL);
}

static inline int add(struct bench *bench, uint16_t addend)
{
	return add_with(bench, rig_arg_buffer(bench->words, 0),
			rig_arg_value(&addend, sizeof(addend)));
}

static inline int close_gate(struct bench *bench, struct rig_queue *queue, struct rig_point *done)
{
	return launch(queue, bench->hold,
		      one_block((struct rig_arg[]){ rig_arg_buffer(bench->gate, 0) }, 1), done);
}

static inline void open_gate(struct bench *bench)
{
	*(volatile uint32_t *)rig_buffer_host(bench->gate) = 1;
}

static inline int64_t last_word(struct bench *bench)
{
	uint32_t word;
	int err = rig_read(bench->queue, bench->words, BYTES - sizeof(word), &word, sizeof(word));

	return err ?: (int64_t)word;
}

#endif
