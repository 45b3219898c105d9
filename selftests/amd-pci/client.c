// SPDX-License-Identifier: MIT
/*
 * client SCENARIO SELECTOR [SELECTOR]: a user's program, with the kernels of `rig check`. It exits
 * with 0 if the scenario went as it should, and otherwise says what did not.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <rig/rig.h>

#include "cli/check/kernels.h"

#define WORDS	      256
#define ADDEND	      41
#define MIB	      ((size_t)1 << 20)
#define QUEUES_MAX    64
#define WILD_ADDRESS  UINT64_C(0x7000dead0000)
#define HANG_AFTER_NS UINT64_C(1500000000)

#define MUST(condition) ((condition) ? (void)0 : fail(__LINE__, #condition))
#define DO(call)	MUST(!(call))

struct gpu {
	struct rig_device *device;
	struct rig_queue *queue;
	struct rig_program *program;
};

static _Noreturn void fail(int line, const char *condition)
{
	printf("client.c:%d: %s: %s\n", line, condition, rig_error_message());
	exit(1);
}

static struct gpu open_gpu(const char *selector, uint64_t hang_timeout_ns)
{
	struct rig_open_options options = { sizeof(options), .hang_timeout_ns = hang_timeout_ns };
	struct gpu gpu;

	DO(rig_open(selector, &options, &gpu.device));
	gpu.queue = rig_device_queue(gpu.device);
	DO(rig_program_load_file(gpu.device, "lib/cli/check/kernels.bundle", &gpu.program));
	return gpu;
}

static struct rig_buffer *allocate(struct gpu gpu, enum rig_memory memory, size_t bytes)
{
	struct rig_buffer *buffer;

	DO(rig_buffer_alloc(gpu.device, memory, bytes, &buffer));
	return buffer;
}

static void launch(struct gpu gpu, const char *name, uint32_t threads, const struct rig_arg *args,
		   size_t count)
{
	struct rig_launch_config call = {
		sizeof(call), { 1, 1, 1 }, { threads, 1, 1 }, .args = args, .arg_count = count
	};
	struct rig_kernel *kernel;

	DO(rig_program_kernel(gpu.program, name, &kernel));
	DO(rig_launch(gpu.queue, kernel, &call, NULL));
}

static void launch_step(struct gpu gpu, struct rig_arg words)
{
	uint32_t addend = ADDEND;
	struct rig_arg args[] = { words, words, rig_arg_value(&addend, sizeof(addend)) };

	launch(gpu, "step", WORDS, args, 3);
}

/* Runs a kernel on part of a buffer, and checks every word. */
static void compute_in(struct gpu gpu, struct rig_buffer *buffer, size_t offset)
{
	uint32_t words[WORDS];

	for (uint32_t i = 0; i < WORDS; i++)
		words[i] = i * i;
	DO(rig_write(gpu.queue, buffer, offset, words, sizeof(words)));
	launch_step(gpu, rig_arg_buffer(buffer, offset));
	DO(rig_read(gpu.queue, buffer, offset, words, sizeof(words)));
	for (uint32_t i = 0; i < WORDS; i++)
		MUST(words[i] == i * i * STEP_FACTOR + ADDEND + i);
}

static void compute(struct gpu gpu)
{
	struct rig_buffer *buffer = allocate(gpu, RIG_MEMORY_DEVICE, sizeof(uint32_t[WORDS]));

	compute_in(gpu, buffer, 0);
	rig_buffer_free(buffer);
}

static void start_endless_kernel(struct gpu gpu)
{
	struct rig_buffer *buffer = allocate(gpu, RIG_MEMORY_PINNED, sizeof(struct gate));
	volatile struct gate *gate = rig_buffer_host(buffer);
	struct rig_arg arg = rig_arg_buffer(buffer, 0);

	gate->entered = 0;
	gate->open = 0;
	launch(gpu, "wait_for_host", 1, &arg, 1);
	while (!gate->entered) {
		DO(rig_device_status(gpu.device));
		usleep(1000);
	}
}

/* The loss is printed, and the other card, if there is one, goes on working. */
static void expect_loss(struct gpu gpu, const struct gpu *other)
{
	MUST(rig_queue_finish(gpu.queue) == -ENODEV);
	printf("%s\n", rig_error_message());
	MUST(rig_device_status(gpu.device) == -ENODEV);
	if (other)
		compute(*other);
}

static void computes(struct gpu gpu, const struct gpu *other)
{
	(void)other;
	compute(gpu);
}

static void faults(struct gpu gpu, const struct gpu *other)
{
	uint64_t wild = WILD_ADDRESS;

	launch_step(gpu, rig_arg_value(&wild, sizeof(wild)));
	expect_loss(gpu, other);
}

/* A large buffer has a mapping to itself, which the TLBs must forget. */
static void uses_freed_memory(struct gpu gpu, const struct gpu *other)
{
	struct rig_buffer *buffer = allocate(gpu, RIG_MEMORY_DEVICE, 64 * MIB);
	uint64_t address = rig_buffer_address(buffer);

	compute_in(gpu, buffer, 0);
	rig_buffer_free(buffer);
	launch_step(gpu, rig_arg_value(&address, sizeof(address)));
	expect_loss(gpu, other);
}

static void hangs(struct gpu gpu, const struct gpu *other)
{
	start_endless_kernel(gpu);
	expect_loss(gpu, other);
}

static void awaits_its_end(struct gpu gpu, const struct gpu *other)
{
	start_endless_kernel(gpu);
	printf("running\n");
	fflush(stdout);
	expect_loss(gpu, other);
}

static void fills_its_queues(struct gpu gpu, const struct gpu *other)
{
	struct rig_queue *queues[QUEUES_MAX];
	size_t count = 0;

	(void)other;
	while (count < QUEUES_MAX && !rig_queue_create(gpu.device, NULL, &queues[count]))
		count++;
	printf("%zu more queues, then: %s\n", count, rig_error_message());
	MUST(count && count < QUEUES_MAX);
	rig_queue_free(queues[0]);
	DO(rig_queue_create(gpu.device, NULL, &queues[0]));
	compute((struct gpu){ gpu.device, queues[0], gpu.program });
	compute((struct gpu){ gpu.device, queues[count - 1], gpu.program });
}

static void masks_a_queue(struct gpu gpu, const struct gpu *other)
{
	const uint32_t units[] = { 0xffff };
	struct rig_queue_options options = { sizeof(options), RIG_PRIORITY_HIGH,
					     .units = { units, 1 } };

	(void)other;
	DO(rig_queue_create(gpu.device, &options, &gpu.queue));
	compute(gpu);
}

/* Frees every other eighth of the VRAM, so that no free stretch holds the last buffer. */
static void gathers_scattered_vram(struct gpu gpu, const struct gpu *other)
{
	size_t eighth =
		rig_device_get_info(gpu.device)->gpu->memory_bytes / 8 / (2 * MIB) * (2 * MIB);
	struct rig_buffer *parts[7], *whole;

	(void)other;
	for (size_t i = 0; i < 7; i++)
		parts[i] = allocate(gpu, RIG_MEMORY_DEVICE, eighth);
	MUST(rig_buffer_alloc(gpu.device, RIG_MEMORY_DEVICE, eighth, &whole) == -ENOMEM);
	MUST(strstr(rig_error_message(), "out of memory"));
	for (size_t i = 1; i < 7; i += 2)
		rig_buffer_free(parts[i]);
	whole = allocate(gpu, RIG_MEMORY_DEVICE, 3 * eighth);
	for (size_t i = 0; i < 3; i++)
		compute_in(gpu, whole, (i + 1) * eighth - MIB);
}

static void uses_a_peers_memory(struct gpu gpu, const struct gpu *other)
{
	MUST(other);
	DO(rig_device_enable_peer(gpu.device, other->device));
	compute_in(gpu, allocate(*other, RIG_MEMORY_PINNED, 4 * MIB), 3 * MIB);
	compute_in(gpu, allocate(*other, RIG_MEMORY_DEVICE, 4 * MIB), 3 * MIB);
}

/* Whether or not the cards reach each other. */
static void copies_between_cards(struct gpu gpu, const struct gpu *other)
{
	struct rig_buffer *here = allocate(gpu, RIG_MEMORY_DEVICE, 4 * MIB), *there;
	uint32_t sent[WORDS], received[WORDS];

	MUST(other);
	there = allocate(*other, RIG_MEMORY_DEVICE, 4 * MIB);
	compute_in(*other, there, MIB);
	DO(rig_read(other->queue, there, MIB, sent, sizeof(sent)));
	DO(rig_copy(gpu.queue, here, 0, there, MIB, sizeof(sent), NULL));
	DO(rig_read(gpu.queue, here, 0, received, sizeof(received)));
	DO(memcmp(sent, received, sizeof(sent)));
}

static void forks(struct gpu gpu, const struct gpu *other)
{
	pid_t child = fork();
	int status;

	(void)other;
	if (!child) {
		MUST(rig_device_status(gpu.device) == -ENODEV);
		rig_close(gpu.device);
		_exit(0);
	}
	MUST(child > 0 && waitpid(child, &status, 0) == child && !status);
	compute(gpu);
}

static const struct {
	const char *name;
	void (*run)(struct gpu gpu, const struct gpu *other);
	uint64_t hang_timeout_ns;
} scenarios[] = {
	{ "compute", computes, 0 },
	{ "fault", faults, 0 },
	{ "use-after-free", uses_freed_memory, 0 },
	{ "hang", hangs, HANG_AFTER_NS },
	{ "run-forever", awaits_its_end, 0 },
	{ "queues", fills_its_queues, 0 },
	{ "mask", masks_a_queue, 0 },
	{ "scattered", gathers_scattered_vram, 0 },
	{ "fork", forks, 0 },
	{ "peer", uses_a_peers_memory, 0 },
	{ "copy", copies_between_cards, 0 },
};

int main(int argc, char **argv)
{
	if (argc == 3 && !strcmp(argv[1], "open")) {
		struct rig_device *device;

		DO(rig_open(argv[2], NULL, &device));
		rig_close(device);
		return 0;
	}
	for (size_t i = 0; argc > 2 && i < sizeof(scenarios) / sizeof(scenarios[0]); i++) {
		struct gpu gpu, other = { 0 };

		if (strcmp(argv[1], scenarios[i].name))
			continue;
		gpu = open_gpu(argv[2], scenarios[i].hang_timeout_ns);
		if (argc > 3)
			other = open_gpu(argv[3], 0);
		scenarios[i].run(gpu, argc > 3 ? &other : NULL);
		rig_close(other.device);
		rig_close(gpu.device);
		return 0;
	}
	printf("usage: client SCENARIO SELECTOR [SELECTOR]\n");
	return 2;
}
