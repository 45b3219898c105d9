// SPDX-License-Identifier: MIT
/* What the checks are built from. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "check.h"

#define RANDOM_SEED 0x9e3779b9u

void run_begin(struct run *run)
{
	run->random_state = RANDOM_SEED;
	run->queue = rig_device_queue(run->device);
	run->gate = NULL;
	run->skip = NULL;
	run->why[0] = '\0';
	if (run->peer)
		run_begin(run->peer);
}

void run_end(struct run *run)
{
	if (run->gate)
		run->gate->open = 1;
	if (run->peer)
		run_end(run->peer);
	while (run->queue_count)
		rig_queue_free(run->queues[--run->queue_count]);
	while (run->buffer_count)
		rig_buffer_free(run->buffers[--run->buffer_count]);
	while (run->host_count)
		free(run->host_memory[--run->host_count]);
}

/* A later explanation gives the setting of the earlier one. */
void run_explain(struct run *run, const char *format, ...)
{
	size_t used = strlen(run->why);
	va_list args;

	if (used && used + 2 < sizeof(run->why))
		used = stpcpy(run->why + used, "; ") - run->why;
	va_start(args, format);
	vsnprintf(run->why + used, sizeof(run->why) - used, format, args);
	va_end(args);
}

bool run_buffer(struct run *run, enum rig_memory memory, size_t bytes, struct rig_buffer **buffer)
{
	EXPECT(run->buffer_count < CHECK_BUFFERS_MAX, "the check has too many buffers");
	SUCCEEDS(rig_buffer_alloc(run->device, memory, bytes, buffer));
	run->buffers[run->buffer_count++] = *buffer;
	return true;
}

bool run_queue_with(struct run *run, struct rig_queue_options options, struct rig_queue **queue)
{
	options.size = sizeof(options);
	EXPECT(run->queue_count < CHECK_QUEUES_MAX, "the check has too many queues");
	SUCCEEDS(rig_queue_create(run->device, &options, queue));
	run->queues[run->queue_count++] = *queue;
	return true;
}

bool run_queue(struct run *run, struct rig_queue **queue)
{
	return run_queue_with(run, (struct rig_queue_options){ 0 }, queue);
}

bool run_random(struct run *run, size_t bytes, void *pointer)
{
	size_t count = bytes / sizeof(uint32_t) + 1;
	uint32_t state = run->random_state;
	uint32_t *words;

	EXPECT(run->host_count < CHECK_BUFFERS_MAX, "the check has too much host memory");
	EXPECT(!posix_memalign((void **)&words, sysconf(_SC_PAGESIZE), count * sizeof(*words)),
	       "out of host memory");
	run->host_memory[run->host_count++] = words;
	for (size_t i = 0; i < count; i++) {
		state ^= state << 13;
		state ^= state >> 17;
		state ^= state << 5;
		words[i] = state;
	}
	run->random_state = state;
	memcpy(pointer, &words, sizeof(words));
	return true;
}

bool run_random_input(struct run *run, size_t bytes, void *pointer, struct rig_buffer **buffer)
{
	HOLDS(run_random(run, bytes, pointer) && run_buffer(run, RIG_MEMORY_DEVICE, bytes, buffer));
	SUCCEEDS(rig_write(run->queue, *buffer, 0, run->host_memory[run->host_count - 1], bytes));
	return true;
}

bool run_launch(struct run *run, struct call call, const struct rig_arg *args, size_t arg_count)
{
	struct rig_launch_config launch = {
		.size = sizeof(launch),
		.grid = { call.blocks, 1, 1 },
		.block = { call.threads, 1, 1 },
		.shared_bytes = call.shared_bytes,
		.args = args,
		.arg_count = arg_count,
	};
	struct rig_kernel *kernel;

	SUCCEEDS(rig_program_kernel(run->program, call.kernel, &kernel));
	SUCCEEDS(rig_launch(call.queue ?: run->queue, kernel, &launch, call.done));
	return true;
}

static bool same_bytes(struct run *run, const uint8_t *found, const uint8_t *expected, size_t bytes)
{
	if (!memcmp(found, expected, bytes))
		return true;
	for (size_t i = 0; i < bytes; i++)
		EXPECT(found[i] == expected[i], "byte %zu of %zu is %#04x, not %#04x", i, bytes,
		       found[i], expected[i]);
	return true;
}

bool run_compare(struct run *run, const struct rig_buffer *buffer, const void *expected,
		 size_t bytes)
{
	uint8_t *found = malloc(bytes);
	bool same = false;

	EXPECT(found, "out of host memory");
	if (rig_read(run->queue, buffer, 0, found, bytes))
		run_explain(run, "%s", rig_error_message());
	else
		same = same_bytes(run, found, expected, bytes);
	free(found);
	return same;
}

void step_on_host(uint32_t *words, size_t count, uint32_t addend)
{
	for (size_t i = 0; i < count; i++)
		words[i] = words[i] * STEP_FACTOR + addend + i;
}

bool run_step(struct run *run, struct rig_buffer *buffer, uint32_t *words, size_t count)
{
	struct call call = { .kernel = "step",
			     .blocks = count / BLOCK_THREADS,
			     .threads = BLOCK_THREADS };
	uint32_t addend = 41;

	HOLDS(run_launch(run, call, ARGS(BUFFER(buffer), BUFFER(buffer), VALUE(addend))));
	step_on_host(words, count, addend);
	return run_compare(run, buffer, words, count * sizeof(*words));
}
