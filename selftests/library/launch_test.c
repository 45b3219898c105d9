// SPDX-License-Identifier: MIT
/* Finding kernels, launching them, and replaying launches. */
#include "library/bench.h"

BENCH_FIXTURE()

TEST_F(bench, unknown_names_list_the_known_ones)
{
	struct rig_kernel *kernel;
	struct rig_buffer *global;

	EXPECT_STREQ("add", rig_program_kernel_name(self->b.program, 0));
	EXPECT_STREQ("trap", rig_program_kernel_name(self->b.program, 6));
	EXPECT_EQ(NULL, rig_program_kernel_name(self->b.program, 7));
	EXPECT_REFUSED(rig_program_kernel(self->b.program, "ad", &kernel), -ENOENT,
		       "add, add_after, bounded, count_managed, echo, pick_word, trap");
	EXPECT_REFUSED(rig_program_global(self->b.program, "add", &global), -ENOENT,
		       "managed_count");
}

TEST_F(bench, a_large_argument_is_copied_at_the_launch)
{
	uint32_t words[1000] = { [0] = 40, [999] = 2 };
	struct rig_arg args[] = { rig_arg_value(words, sizeof(words)),
				  rig_arg_buffer(self->b.words, BYTES - sizeof(uint32_t)) };

	ASSERT_OK(launch_named(&self->b, self->b.queue, "pick_word", one_block(args, 2), NULL));
	memset(words, 0, sizeof(words));
	EXPECT_EQ(42, last_word(&self->b, self->b.words));
}

TEST_F(bench, bad_arguments_are_refused_by_position)
{
	uint32_t addend = 1;
	const struct rig_arg words = rig_arg_buffer(self->b.words, 0);
	const struct {
		struct rig_arg args[2];
		int err;
		const char *cause;
	} cases[] = {
		{ { words, rig_arg_value(&addend, 2) },
		  -EINVAL,
		  "argument 2 of add: the kernel takes 4" },
		{ { words, rig_arg_value(NULL, 4) }, -EINVAL, "argument 2 of add: it is NULL" },
		{ { words, { 0, &addend, 4 } }, -EINVAL, "kind" },
		{ { rig_arg_buffer(self->b.words, BYTES + 1), words },
		  -ERANGE,
		  "argument 1 of add" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_REFUSED(launch_named(&self->b, self->b.queue, "add",
					    one_block(cases[i].args, 2), NULL),
			       cases[i].err, cases[i].cause);
	EXPECT_REFUSED(launch_named(&self->b, self->b.queue, "add", one_block(NULL, 2), NULL),
		       -EINVAL, "args is NULL");
	EXPECT_OK_AFTERWARDS(&self->b);
}

TEST_F(bench, a_launch_is_checked_and_can_grow)
{
	struct {
		struct rig_launch_config known;
		uint64_t newer;
	} launch = { .known = one_block(NULL, 0) };
	struct rig_kernel *kernel;

	ASSERT_OK(rig_program_kernel(self->b.program, "count_managed", &kernel));
	launch.known.size = sizeof(launch);
	ASSERT_OK(rig_launch(self->b.queue, kernel, &launch.known, NULL));
	launch.known.flags = 1;
	EXPECT_REFUSED(rig_launch(self->b.queue, kernel, &launch.known, NULL), -EINVAL, "flags");
	launch.newer = 1;
	EXPECT_REFUSED(rig_launch(self->b.queue, kernel, &launch.known, NULL), -E2BIG,
		       "rig_launch_config");
	EXPECT_REFUSED(rig_launch(self->b.queue, NULL, &launch.known, NULL), -EINVAL,
		       "kernel is NULL");
}

TEST_F(bench, unloading_waits_for_the_programs_work)
{
	for (int i = 0; i < 100; i++)
		ASSERT_OK(add_to(&self->b, self->b.queue, self->b.words, 1, NULL));
	rig_program_free(self->b.program);
	EXPECT_EQ(100, last_word(&self->b, self->b.words));
}

static int add_node(struct bench *bench, struct rig_graph *graph, const char *name,
		    const struct rig_arg args[2])
{
	struct rig_launch_config launch = one_block(args, 2);
	struct rig_kernel *kernel;

	return rig_program_kernel(bench->program, name, &kernel) ?:
		       rig_graph_add_launch(graph, kernel, &launch);
}

TEST_F(bench, replays_that_wait_behind_a_kernel_each_keep_their_own_values)
{
	uint32_t addend = 0, sum = 1;
	struct rig_arg args[] = { rig_arg_buffer(self->b.words, 0), rig_arg_value(&addend, 4) };
	struct rig_graph_change change = { .node = 1, .arg = 1, .value = args[1] };
	struct rig_buffer *copy;
	struct rig_graph *graph;

	ASSERT_OK(rig_buffer_alloc(self->b.device, RIG_MEMORY_DEVICE, BYTES, &copy));
	ASSERT_OK(rig_graph_create(self->b.queue, &graph));
	ASSERT_OK(rig_graph_add_copy(graph, self->b.words, 0, copy, 0, BYTES));
	ASSERT_OK(add_node(&self->b, graph, "add", args));
	ASSERT_OK(rig_graph_add_copy(graph, copy, 0, self->b.words, 0, 0));
	ASSERT_OK(rig_graph_add_copy(graph, copy, 0, self->b.words, 0, BYTES));
	ASSERT_OK(rig_copy(self->b.queue, copy, 0, self->b.words, 0, BYTES, NULL));
	ASSERT_OK(add_after_gate(&self->b, copy, NULL));
	/* More than any ring holds, so the gate opens on the way. */
	for (addend = 1; addend <= 2000; addend++) {
		ASSERT_OK(rig_graph_replay(graph, &change, 1, NULL));
		sum += addend;
		*self->b.gate = addend >= 20;
	}
	EXPECT_EQ(sum, last_word(&self->b, copy));
}

#define LARGE_NODES 20

TEST_F(bench, every_large_argument_of_a_graph_changes_at_once)
{
	static uint32_t words[LARGE_NODES][1000];
	struct rig_graph_change changes[LARGE_NODES];
	uint32_t sums[LARGE_NODES];
	struct rig_graph *graph;

	ASSERT_OK(rig_graph_create(self->b.queue, &graph));
	for (size_t i = 0; i < LARGE_NODES; i++) {
		struct rig_arg args[] = { rig_arg_value(words[i], sizeof(words[i])),
					  rig_arg_buffer(self->b.words, i * sizeof(uint32_t)) };

		ASSERT_OK(add_node(&self->b, graph, "pick_word", args));
		changes[i] = (struct rig_graph_change){ .node = i, .value = args[0] };
	}
	for (uint32_t round = 0; round < 3; round++) {
		for (uint32_t i = 0; i < LARGE_NODES; i++) {
			words[i][0] = 100 * round;
			words[i][999] = i;
		}
		ASSERT_OK(rig_graph_replay(graph, changes, LARGE_NODES, NULL));
	}
	ASSERT_OK(rig_read(self->b.queue, self->b.words, 0, sums, sizeof(sums)));
	for (uint32_t i = 0; i < LARGE_NODES; i++)
		EXPECT_EQ(200 + i, sums[i]);
}

TEST_HARNESS_MAIN
