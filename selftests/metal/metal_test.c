// SPDX-License-Identifier: MIT
/* The METAL path on two stand-in GPUs. Every test must give back each reference that it took. */
#include <sys/wait.h>

#include "metal/fixture.h"

FIXTURE(metal)
{
	struct bench bench;
};

FIXTURE_SETUP(metal)
{
	ASSERT_OK(bench_open(&self->bench, "METAL", 0));
}

/* A lost device's command buffers end in their own time. */
static long settled_references(void)
{
	for (int tries = 0; tries < 2000 && REFERENCES(); tries++)
		usleep(5000);
	return REFERENCES();
}

FIXTURE_TEARDOWN(metal)
{
	rig_close(self->bench.device);
	EXPECT_EQ(0, settled_references());
}

#define BENCH (&self->bench)

TEST(cards_have_no_bus_and_come_in_registry_id_order)
{
	int64_t ids[2] = { 0 };
	struct rig_list *list;

	ASSERT_OK(rig_list_path(RIG_PATH_METAL, &list));
	for (size_t i = 0; i < 2; i++) {
		const struct rig_card_info *card = rig_list_get_card(list, i);
		struct rig_device *device;

		EXPECT_STREQ("", card->bus);
		EXPECT_STREQ("Apple", card->vendor);
		EXPECT_STREQ(i ? "METAL:1" : "METAL", card->gpus[0]->name);
		ASSERT_OK(rig_open(card->gpus[0]->name, NULL, &device));
		ASSERT_OK(rig_device_property(device, "registry_id", &ids[i]));
		rig_close(device);
	}
	EXPECT_GT(ids[0], (int64_t)UINT32_MAX);
	EXPECT_LT(ids[0], ids[1]);
	rig_list_free(list);
	EXPECT_EQ(0, REFERENCES());
}

TEST_F(metal, limits_come_from_the_device)
{
	const struct rig_device_info *info = rig_device_get_info(BENCH->device);

	EXPECT_EQ(1024, info->max_block[2]);
	EXPECT_EQ(32, info->warp_threads);
	EXPECT_EQ(32768, info->max_shared_bytes);
	EXPECT_EQ(NULL, rig_buffer_host(BENCH->words));
}

TEST_F(metal, only_kernels_are_listed_and_in_order)
{
	struct rig_kernel *kernel;

	EXPECT_STREQ("add", rig_program_kernel_name(BENCH->program, 0));
	EXPECT_STREQ("has_all", rig_program_kernel_name(BENCH->program, 1));
	EXPECT_REFUSED(rig_program_kernel(BENCH->program, "not_a_kernel", &kernel), -ENOENT,
		       "hold");
}

#define LOAD(text) rig_program_load(BENCH->device, text, sizeof(text), &program)

TEST_F(metal, bad_programs_are_refused_with_the_cause)
{
	struct rig_program *program;

	EXPECT_REFUSED(LOAD("kernel void k()\n{\n\tundeclared = 1;\n}\n"), -ENOEXEC,
		       "program_source:");
	EXPECT_NE(NULL, strstr(rig_error_message(), "undeclared"));
	EXPECT_REFUSED(LOAD("// \xff"), -ENOEXEC, "UTF-8");
	EXPECT_REFUSED(LOAD("\177ELF\2\1"), -ENOEXEC, "ELF file");
	EXPECT_REFUSED(LOAD("MTLBroken"), -ENOEXEC, "Invalid library file");
	EXPECT_REFUSED(LOAD("some\0bytes"), -ENOEXEC, "Invalid library file");
}

TEST_F(metal, a_metallib_loads)
{
	struct rig_program *program;
	struct rig_kernel *kernel;

	ASSERT_OK(LOAD("MTLB\0kernel void built()\n{\n}\n"));
	ASSERT_OK(rig_program_kernel(program, "built", &kernel));
	ASSERT_OK(launch(BENCH->queue, kernel, one_block(NULL, 0), NULL));
}

TEST_F(metal, kernels_that_rig_cannot_launch_are_refused_each_time)
{
	struct rig_program *program = BENCH->program;
	struct rig_kernel *kernel;

	for (int i = 0; i < 2; i++) {
		EXPECT_REFUSED(rig_program_kernel(program, "takes_texture", &kernel), -EOPNOTSUPP,
			       "argument 'image'");
		EXPECT_REFUSED(rig_program_kernel(program, "takes_two_blocks", &kernel),
			       -EOPNOTSUPP, "argument 'two'");
		EXPECT_REFUSED(rig_program_kernel(program, "has_too_much", &kernel), -ENOEXEC,
			       "exceeds the maximum");
		EXPECT_REFUSED(rig_program_kernel(program, "has_no_dynamic_room", &kernel),
			       -ENOEXEC, "32768 bytes");
	}
	ASSERT_OK(LOAD("constant uint n [[function_constant(0)]] = 0;\nkernel void k()\n{\n}\n"));
	EXPECT_REFUSED(rig_program_kernel(program, "k", &kernel), -EOPNOTSUPP,
		       "function constants");
}

TEST_F(metal, arguments_are_checked_against_the_reflection)
{
	const struct rig_kernel_info *info = rig_kernel_get_info(BENCH->add);
	const struct rig_arg words = rig_arg_buffer(BENCH->words, 0);
	static const uint32_t large[1025] = { 5 };
	const struct rig_arg five = rig_arg_value(large, 2);
	struct rig_kernel *kernel;

	ASSERT_EQ(2, info->arg_count);
	EXPECT_EQ(8, info->arg_sizes[0]);
	EXPECT_EQ(2, info->arg_sizes[1]);
	EXPECT_REFUSED(add_with(BENCH, words, rig_arg_value(large, 4)), -EINVAL, "takes 2 bytes");
	EXPECT_REFUSED(add_with(BENCH, rig_arg_value(large, 8), five), -EINVAL, "may write");
	EXPECT_REFUSED(add_with(BENCH, rig_arg_buffer(BENCH->words, 2), five), -EINVAL,
		       "alignment, 4");
	EXPECT_REFUSED(add_with(BENCH, rig_arg_buffer(BENCH->words, BYTES), five), -ERANGE,
		       "first element");
	ASSERT_OK(rig_program_kernel(BENCH->program, "takes_large", &kernel));
	EXPECT_REFUSED(
		launch(BENCH->queue, kernel,
		       one_block((struct rig_arg[]){ rig_arg_value(large, sizeof(large)) }, 1),
		       NULL),
		-EINVAL, "4096");
	ASSERT_OK(add_with(BENCH, words, five));
	ASSERT_OK(rig_write(BENCH->queue, BENCH->gate, 2, large, 2));
	ASSERT_OK(add_with(BENCH, words, rig_arg_buffer(BENCH->gate, 2)));
	EXPECT_EQ(10, last_word(BENCH));
}

TEST_F(metal, dynamic_shared_memory_is_always_bound_and_ends_with_its_launch)
{
	struct rig_launch_config how = one_block(NULL, 0);
	struct rig_kernel *dynamic, *all;

	ASSERT_OK(rig_program_kernel(BENCH->program, "has_dynamic", &dynamic));
	ASSERT_OK(rig_program_kernel(BENCH->program, "has_all", &all));
	ASSERT_OK(launch(BENCH->queue, dynamic, how, NULL));
	ASSERT_OK(launch(BENCH->queue, all, how, NULL));
	how.shared_bytes = 17;
	ASSERT_OK(launch(BENCH->queue, dynamic, how, NULL));
	EXPECT_REFUSED(launch(BENCH->queue, all, how, NULL), -EINVAL, "0 bytes of dynamic");
}

TEST_F(metal, a_graphs_replay_is_one_command_buffer)
{
	const uint16_t one = 1, more = 101;
	const struct rig_arg args[] = { rig_arg_buffer(BENCH->words, 0), rig_arg_value(&one, 2) };
	const struct rig_graph_change change = { 0, 1, rig_arg_value(&more, 2) };
	const struct rig_launch_config how = one_block(args, 2);
	long before = COMMITS();
	struct rig_graph *graph;
	struct rig_point done;

	ASSERT_OK(rig_graph_create(BENCH->queue, &graph));
	for (int i = 0; i < 200; i++) {
		ASSERT_OK(rig_graph_add_launch(graph, BENCH->add, &how));
		ASSERT_OK(rig_graph_add_copy(graph, BENCH->gate, 0, BENCH->words, 0, BYTES));
	}
	ASSERT_OK(rig_graph_replay(graph, NULL, 0, &done));
	EXPECT_EQ(before + 1, COMMITS());
	ASSERT_OK(rig_graph_replay(graph, &change, 1, &done));
	EXPECT_EQ(before + 2, COMMITS());
	ASSERT_OK(rig_point_wait(done));
	EXPECT_EQ(500, *(uint32_t *)rig_buffer_host(BENCH->gate));
}

TEST_F(metal, queues_run_alongside_and_wait_for_each_other)
{
	struct rig_point held, done;
	struct rig_queue *other;

	ASSERT_OK(rig_queue_create(BENCH->device, NULL, &other));
	ASSERT_OK(close_gate(BENCH, other, &held));
	ASSERT_OK(add(BENCH, 1));
	EXPECT_EQ(1, last_word(BENCH));
	ASSERT_OK(add(BENCH, 1) ?: rig_queue_wait(BENCH->queue, held) ?: add(BENCH, 1));
	ASSERT_OK(rig_queue_mark(BENCH->queue, &done));
	EXPECT_EQ(-ETIMEDOUT, rig_point_wait_for(done, 20 * NS_PER_MS));
	open_gate(BENCH);
	EXPECT_EQ(3, last_word(BENCH));
}

TEST_F(metal, a_queue_waits_for_another_gpus_point)
{
	struct bench second = { 0 };
	struct rig_point held, done;

	ASSERT_OK(bench_open(&second, "METAL:1", 0));
	ASSERT_OK(close_gate(&second, second.queue, &held));
	ASSERT_OK(rig_queue_wait(BENCH->queue, held) ?: rig_queue_mark(BENCH->queue, &done));
	EXPECT_EQ(-ETIMEDOUT, rig_point_wait_for(done, 20 * NS_PER_MS));
	open_gate(&second);
	ASSERT_OK(rig_point_wait(done));
	rig_close(second.device);
}

TEST_F(metal, timestamps_rise_as_the_slots_are_reused)
{
	uint64_t last = 0, ns;
	struct rig_point points[900];

	for (int round = 0; round < 3; round++) {
		for (size_t i = 0; i < ARRAY_SIZE(points); i++)
			ASSERT_OK(rig_queue_mark(BENCH->queue, &points[i]));
		for (size_t i = 0; i < ARRAY_SIZE(points); i++, last = ns) {
			ASSERT_OK(rig_point_timestamp(points[i], &ns));
			ASSERT_GT(ns, last);
		}
	}
}

TEST(a_command_buffers_error_loses_its_device_alone)
{
	static const struct {
		int64_t code;
		const char *cause;
	} failures[] = {
		{ 1, "its work failed (command buffer error 1: the stand-in was told" },
		{ 2, "longer than macOS allows" },
		{ 3, "outside its buffers" },
		{ 4, "barred" },
		{ 8, "more memory" },
		{ 11, "unplugged" },
		{ 12, "stack" },
	};
	struct bench other = { 0 };

	ASSERT_OK(bench_open(&other, "METAL:1", 0));
	for (size_t i = 0; i < ARRAY_SIZE(failures); i++) {
		struct bench bench = { 0 };
		struct rig_point failed;

		ASSERT_OK(bench_open(&bench, "METAL", 0));
		FAIL_COMMANDS(failures[i].code);
		ASSERT_OK(add(&bench, 1) ?: rig_queue_mark(bench.queue, &failed));
		/* This leaves an encoder open. */
		ASSERT_OK(add(&bench, 1));
		EXPECT_REFUSED(rig_point_wait(failed), -ENODEV, failures[i].cause);
		EXPECT_REFUSED(add(&bench, 1), -ENODEV, failures[i].cause);
		rig_close(bench.device);
	}
	ASSERT_OK(add(&other, 7));
	EXPECT_EQ(7, last_word(&other));
	rig_close(other.device);
	EXPECT_EQ(0, settled_references());
	EXPECT_NO_LEAK();
}

TEST(a_hung_device_closes_while_its_kernel_runs)
{
	struct bench bench = { 0 };
	volatile uint32_t *gate;

	ASSERT_OK(bench_open(&bench, "METAL", 1500 * NS_PER_MS));
	gate = rig_buffer_host(bench.gate);
	ASSERT_OK(close_gate(&bench, bench.queue, NULL));
	EXPECT_REFUSED(rig_queue_finish(bench.queue), -ENODEV, "hung");
	rig_close(bench.device);
	*gate = 1;
	EXPECT_EQ(0, settled_references());
}

TEST(whichever_object_is_nil_nothing_is_leaked)
{
	for (long made = 0;; made++) {
		struct bench bench = { 0 };
		bool has_failed;
		int64_t result;

		FAIL_CREATION(made);
		result = bench_open(&bench, "METAL", 0) ?: add(&bench, 3) ?: last_word(&bench);
		has_failed = FAIL_CREATION(-1) < 0;
		rig_close(bench.device);
		ASSERT_EQ(0, settled_references());
		if (!has_failed) {
			EXPECT_EQ(3, result);
			EXPECT_GT(made, 15);
			break;
		}
		ASSERT_LT(result, 0);
		ASSERT_NE(-ENODEV, result);
	}
	EXPECT_NO_LEAK();
}

TEST_F(metal, a_forked_child_leaves_metal_alone)
{
	struct rig_device *device;
	int status = -1;
	pid_t child;

	ASSERT_OK(add(BENCH, 2));
	child = fork();
	if (!child) {
		bool is_refused =
			add(BENCH, 1) == -ENODEV && rig_open("METAL", NULL, &device) == -EOPNOTSUPP;

		rig_close(BENCH->device);
		_exit(!is_refused);
	}
	waitpid(child, &status, 0);
	EXPECT_EQ(0, status);
	EXPECT_EQ(2, last_word(BENCH));
}

TEST_HARNESS_MAIN
