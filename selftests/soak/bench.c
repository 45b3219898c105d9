// SPDX-License-Identifier: MIT
/* An open device with the kernels of `rig check`. */
#include <string.h>
#include <unistd.h>

#include "soak/soak.h"

#define KERNELS "lib/cli/check/kernels"
/* Long enough that neither a busy machine nor a removal passes for a hang. */
#define HANG_TIMEOUT_NS UINT64_C(600000000000)

int bench_load(struct bench *bench)
{
	bool is_amd = !strncmp(rig_device_get_info(bench->device)->gpu->architecture, "gfx", 3);
	int err = rig_program_load_file(
		bench->device, is_amd ? KERNELS ".bundle" : KERNELS ".fatbin", &bench->program);

	err = err ?: rig_program_kernel(bench->program, "step", &bench->step);
	return err ?: rig_program_kernel(bench->program, "wait_for_host", &bench->wait_for_host);
}

int bench_open(struct bench *bench)
{
	const struct rig_open_options options = { .size = sizeof(options),
						  .hang_timeout_ns = HANG_TIMEOUT_NS };
	int err;

	*bench = (struct bench){ 0 };
	err = rig_open(NULL, &options, &bench->device);
	if (err)
		return err;
	bench->queue = rig_device_queue(bench->device);
	return bench_load(bench);
}

bool bench_has(const struct bench *bench, uint64_t feature)
{
	return (rig_device_get_info(bench->device)->features & feature) == feature;
}

struct rig_launch_config step_launch(const struct rig_arg *args, size_t words)
{
	return (struct rig_launch_config){ .size = sizeof(struct rig_launch_config),
					   .grid = { (words + STEP_WORDS - 1) / STEP_WORDS, 1, 1 },
					   .block = { words < STEP_WORDS ? words : STEP_WORDS, 1,
						      1 },
					   .args = args,
					   .arg_count = 3 };
}

int launch_step(const struct bench *bench, struct rig_queue *queue, struct rig_buffer *in,
		struct rig_buffer *out, uint32_t addend, struct rig_point *done)
{
	const struct rig_arg args[] = { rig_arg_buffer(in, 0), rig_arg_buffer(out, 0),
					rig_arg_value(&addend, sizeof(addend)) };
	const struct rig_launch_config launch = step_launch(args, rig_buffer_size(in) / WORD);

	return rig_launch(queue, bench->step, &launch, done);
}

void model_step(const uint32_t *in, uint32_t *out, size_t words, uint32_t addend)
{
	for (uint32_t i = 0; i < words; i++)
		out[i] = in[i] * STEP_FACTOR + addend + i;
}

int launch_gate(const struct bench *bench, struct rig_buffer *gate)
{
	const struct rig_arg arg = rig_arg_buffer(gate, 0);
	const struct rig_launch_config launch = { .size = sizeof(launch),
						  .grid = { 1, 1, 1 },
						  .block = { 1, 1, 1 },
						  .args = &arg,
						  .arg_count = 1 };

	return rig_launch(bench->queue, bench->wait_for_host, &launch, NULL);
}

void await_entry(const volatile struct gate *gate)
{
	while (!gate->entered)
		usleep(1000);
}

static int replay_step(const struct bench *bench, struct rig_buffer *buffer, uint32_t addend)
{
	const struct rig_arg args[] = { rig_arg_buffer(buffer, 0), rig_arg_buffer(buffer, 0),
					rig_arg_value(&addend, sizeof(addend)) };
	const struct rig_launch_config launch = step_launch(args, STEP_WORDS);
	struct rig_graph *graph;
	int err = rig_graph_create(bench->queue, &graph);

	err = err ?: rig_graph_add_launch(graph, bench->step, &launch);
	return err ?: rig_graph_replay(graph, NULL, 0, NULL);
}

int live_once(void)
{
	uint32_t expected[STEP_WORDS] = { 1, 2, 3 }, words[STEP_WORDS];
	struct rig_buffer *buffer;
	struct bench bench;
	int err = bench_open(&bench);

	err = err ?: rig_buffer_alloc(bench.device, RIG_MEMORY_DEVICE, STEP_BYTES, &buffer);
	err = err ?: rig_write(bench.queue, buffer, 0, expected, STEP_BYTES);
	err = err ?: launch_step(&bench, bench.queue, buffer, buffer, 5, NULL);
	err = err ?: replay_step(&bench, buffer, 7);
	err = err ?: rig_read(bench.queue, buffer, 0, words, STEP_BYTES);
	if (err && !rig_error_message()[0])
		fail("error %d has no message", err);
	rig_close(bench.device);
	if (err)
		return err;
	model_step(expected, expected, STEP_WORDS, 5);
	model_step(expected, expected, STEP_WORDS, 7);
	expect_words(expected, words, STEP_WORDS, "a launch and a replay");
	return 0;
}
