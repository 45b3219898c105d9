// SPDX-License-Identifier: MIT
/*
 * A random program, which the model runs in the order of submission. The GPU gives the same results
 * only if it honours each wait between queues, since the program makes no more than it needs.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "soak/soak.h"

#define SLOTS	    8
#define NODES_MAX   5
#define BLOCKS_MAX  3
#define WORDS_MIN   ((size_t)BLOCKS_MAX * STEP_WORDS)
#define SMALL_WORDS 2000
/* Beyond what the library takes from a shared block, or copies at once. */
#define LARGE_WORDS 700000

struct slot {
	struct rig_buffer *buffer;
	uint32_t *model;
	size_t words;
	struct rig_queue *user; /* the last, or NULL if that has finished */
	struct rig_point used;	/* zeroed if that gave no point */
};

/* A launch of `step` or a copy. Offsets and lengths are in bytes. */
struct node {
	bool is_copy;
	struct slot *from, *to;
	size_t from_offset, to_offset, bytes;
	uint32_t addend;
};

struct lane {
	struct rig_queue *queue;
	struct rig_graph *graph;
	struct node nodes[NODES_MAX];
	size_t node_count;
	bool is_stale;
};

struct run {
	const struct bench *bench;
	uint64_t seed, state;
	unsigned long operation;
	struct slot slots[SLOTS];
	struct lane lanes[QUEUES_MAX];
	size_t lane_count;
};

/* The high half of Knuth's MMIX generator. */
static uint32_t draw(struct run *run)
{
	run->state = run->state * 6364136223846793005u + 1442695040888963407u;
	return run->state >> 32;
}

static size_t below(struct run *run, size_t limit)
{
	return (uint64_t)draw(run) * limit >> 32;
}

static struct slot *any_slot(struct run *run)
{
	return &run->slots[below(run, SLOTS)];
}

static struct slot *other_slot(struct run *run, const struct slot *slot)
{
	return &run->slots[(slot - run->slots + 1 + below(run, SLOTS - 1)) % SLOTS];
}

static size_t bytes_of(const struct slot *slot)
{
	return slot->words * WORD;
}

static size_t any_offset(struct run *run, const struct slot *slot, size_t bytes, size_t unit)
{
	return below(run, (bytes_of(slot) - bytes) / unit + 1) * unit;
}

static uint32_t *new_words(size_t count)
{
	uint32_t *words = malloc(count * WORD);

	if (!words)
		fail("out of memory");
	return words;
}

static struct rig_point last_use(struct slot *slot)
{
	if (slot->user && !slot->used.queue)
		MUST(rig_queue_mark(slot->user, &slot->used));
	return slot->used;
}

/* Orders @lane's next work after the slot's last. */
static void acquire(struct lane *lane, struct slot *slot)
{
	if (slot->user != lane->queue)
		MUST(rig_queue_wait(lane->queue, last_use(slot)));
	slot->user = lane->queue;
	slot->used = (struct rig_point){ 0 };
}

static struct rig_point *maybe_point(struct run *run, struct slot *slot)
{
	return below(run, 2) ? &slot->used : NULL;
}

static void compare(struct run *run, const struct slot *slot, const uint32_t *words)
{
	char what[80];

	snprintf(what, sizeof(what), "seed %" PRIu64 ", operation %lu, buffer %td", run->seed,
		 run->operation, slot - run->slots);
	expect_words(slot->model, words, slot->words, what);
}

static void read_back(struct run *run, struct lane *lane, struct slot *slot)
{
	uint32_t *words = new_words(slot->words);

	acquire(lane, slot);
	MUST(rig_read(lane->queue, slot->buffer, 0, words, bytes_of(slot)));
	compare(run, slot, words);
	free(words);
}

static void look_from_host(struct run *run, struct lane *lane, struct slot *slot)
{
	if (!rig_buffer_host(slot->buffer)) {
		read_back(run, lane, slot);
		return;
	}
	MUST(rig_point_wait(last_use(slot)));
	compare(run, slot, rig_buffer_host(slot->buffer));
}

static void write_range(struct run *run, struct lane *lane, struct slot *slot, size_t offset,
			size_t bytes)
{
	uint8_t *data = (uint8_t *)slot->model + offset;
	uint32_t noise = draw(run);

	for (size_t i = 0; i < bytes; i++)
		data[i] = (noise + i) * STEP_FACTOR >> 24;
	acquire(lane, slot);
	MUST(rig_write(lane->queue, slot->buffer, offset, data, bytes));
}

static void write_some(struct run *run, struct lane *lane, struct slot *slot)
{
	size_t bytes = 1 + below(run, bytes_of(slot));

	write_range(run, lane, slot, any_offset(run, slot, bytes, 1), bytes);
}

static void fill(struct run *run, struct lane *lane, struct slot *slot)
{
	size_t unit = (size_t)1 << below(run, 3);
	size_t bytes = (1 + below(run, bytes_of(slot) / unit)) * unit;
	size_t offset = any_offset(run, slot, bytes, unit);
	uint32_t pattern = draw(run);

	acquire(lane, slot);
	MUST(rig_fill(lane->queue, slot->buffer, offset, bytes, &pattern, unit,
		      maybe_point(run, slot)));
	for (size_t i = 0; i < bytes; i++)
		((uint8_t *)slot->model)[offset + i] = ((uint8_t *)&pattern)[i % unit];
}

static bool uses(const struct lane *lane, const struct slot *slot)
{
	for (size_t i = 0; i < lane->node_count; i++)
		if (lane->nodes[i].from == slot || lane->nodes[i].to == slot)
			return true;
	return false;
}

static void reallocate(struct run *run, struct lane *lane, struct slot *slot)
{
	static const enum rig_memory kinds[] = { RIG_MEMORY_DEVICE, RIG_MEMORY_DEVICE,
						 RIG_MEMORY_PINNED, RIG_MEMORY_MAPPED };
	enum rig_memory kind = kinds[below(run, COUNT_OF(kinds))];
	size_t limit = below(run, 60) ? SMALL_WORDS : LARGE_WORDS;

	if (kind == RIG_MEMORY_MAPPED && !bench_has(run->bench, RIG_FEATURE_MAPPED_MEMORY))
		kind = RIG_MEMORY_PINNED;
	for (size_t i = 0; i < run->lane_count; i++)
		run->lanes[i].is_stale |= uses(&run->lanes[i], slot);
	rig_buffer_free(slot->buffer);
	free(slot->model);
	*slot = (struct slot){ .words = WORDS_MIN + below(run, limit) };
	slot->model = new_words(slot->words);
	MUST(rig_buffer_alloc(run->bench->device, kind, bytes_of(slot), &slot->buffer));
	write_range(run, lane, slot, 0, bytes_of(slot));
}

static struct node draw_node(struct run *run, struct slot *to, bool is_copy)
{
	struct node node = { .is_copy = is_copy, .from = other_slot(run, to), .to = to };
	size_t unit = is_copy ? 1 : WORD;

	if (is_copy)
		node.bytes =
			1 + below(run, bytes_of(to->words < node.from->words ? to : node.from));
	else
		node.bytes = (1 + below(run, BLOCKS_MAX)) * STEP_BYTES;
	node.from_offset = any_offset(run, node.from, node.bytes, unit);
	node.to_offset = any_offset(run, to, node.bytes, unit);
	node.addend = draw(run);
	return node;
}

static struct rig_launch_config launch_of(const struct node *node, struct rig_arg args[3])
{
	args[0] = rig_arg_buffer(node->from->buffer, node->from_offset);
	args[1] = rig_arg_buffer(node->to->buffer, node->to_offset);
	args[2] = rig_arg_value(&node->addend, sizeof(node->addend));
	return step_launch(args, node->bytes / WORD);
}

/* Comes before the node's submission. */
static void model_node(struct lane *lane, const struct node *node)
{
	const void *from = (char *)node->from->model + node->from_offset;
	void *to = (char *)node->to->model + node->to_offset;

	acquire(lane, node->from);
	acquire(lane, node->to);
	if (node->is_copy)
		memcpy(to, from, node->bytes);
	else
		model_step(from, to, node->bytes / WORD, node->addend);
}

static void copy(struct run *run, struct lane *lane, struct slot *slot)
{
	struct node node = draw_node(run, slot, true);

	model_node(lane, &node);
	MUST(rig_copy(lane->queue, slot->buffer, node.to_offset, node.from->buffer,
		      node.from_offset, node.bytes, maybe_point(run, slot)));
}

static void launch(struct run *run, struct lane *lane, struct slot *slot)
{
	struct node node = draw_node(run, slot, false);
	struct rig_arg args[3];
	struct rig_launch_config step = launch_of(&node, args);

	model_node(lane, &node);
	MUST(rig_launch(lane->queue, run->bench->step, &step, maybe_point(run, slot)));
}

static void record(struct run *run, struct lane *lane)
{
	rig_graph_free(lane->graph);
	MUST(rig_graph_create(lane->queue, &lane->graph));
	lane->is_stale = false;
	lane->node_count = 1 + below(run, NODES_MAX);
	for (struct node *node = lane->nodes; node < lane->nodes + lane->node_count; node++) {
		struct slot *to = any_slot(run);
		struct rig_arg args[3];
		struct rig_launch_config step;

		*node = draw_node(run, to, !below(run, 3));
		step = launch_of(node, args);
		if (node->is_copy)
			MUST(rig_graph_add_copy(lane->graph, to->buffer, node->to_offset,
						node->from->buffer, node->from_offset,
						node->bytes));
		else
			MUST(rig_graph_add_launch(lane->graph, run->bench->step, &step));
	}
}

static struct rig_graph_change change_node(struct run *run, struct lane *lane, size_t index)
{
	struct node *node = &lane->nodes[index];
	size_t arg = below(run, 2) ? 0 : 2;
	struct rig_arg args[3];

	if (arg) {
		node->addend = draw(run);
	} else {
		node->from = other_slot(run, node->to);
		node->from_offset = any_offset(run, node->from, node->bytes, WORD);
	}
	launch_of(node, args);
	return (struct rig_graph_change){ .node = index, .arg = arg, .value = args[arg] };
}

static void replay(struct run *run, struct lane *lane, struct slot *slot)
{
	struct rig_graph_change changes[NODES_MAX];
	size_t count = 0;

	if (lane->is_stale)
		EXPECT(-ESTALE, rig_graph_replay(lane->graph, NULL, 0, NULL));
	if (lane->is_stale || !lane->graph)
		record(run, lane);
	for (size_t i = 0; i < lane->node_count; i++) {
		if (!lane->nodes[i].is_copy && below(run, 2))
			changes[count++] = change_node(run, lane, i);
		model_node(lane, &lane->nodes[i]);
	}
	MUST(rig_graph_replay(lane->graph, changes, count, uses(lane, slot) ? &slot->used : NULL));
}

/* The device's own queue stays, but is waited for all the same. */
static void free_lane(struct run *run, struct lane *lane)
{
	if (lane == run->lanes) {
		rig_graph_free(lane->graph);
		MUST(rig_queue_finish(lane->queue));
	}
	for (struct slot *slot = run->slots; slot < run->slots + SLOTS; slot++) {
		if (slot->user == lane->queue) {
			slot->user = NULL;
			slot->used = (struct rig_point){ 0 };
		}
	}
	rig_queue_free(lane->queue);
	*lane = (struct lane){ 0 };
}

static void make_lane(struct run *run, struct lane *lane)
{
	if (lane == run->lanes)
		lane->queue = run->bench->queue;
	else
		MUST(rig_queue_create(run->bench->device, NULL, &lane->queue));
}

static void replace_queue(struct run *run, struct lane *lane, struct slot *slot)
{
	(void)slot;
	free_lane(run, lane);
	make_lane(run, lane);
}

static const struct {
	void (*run)(struct run *run, struct lane *lane, struct slot *slot);
	size_t weight;
} operations[] = {
	{ launch, 60 },		{ copy, 40 },	    { replay, 40 },
	{ fill, 16 },		{ write_some, 16 }, { read_back, 10 },
	{ look_from_host, 10 }, { reallocate, 7 },  { replace_queue, 1 },
};

static void operate(struct run *run)
{
	struct lane *lane = &run->lanes[below(run, run->lane_count)];
	struct slot *slot = any_slot(run);
	size_t total = 0, choice, i;

	for (i = 0; i < COUNT_OF(operations); i++)
		total += operations[i].weight;
	choice = below(run, total);
	for (i = 0; choice >= operations[i].weight; i++)
		choice -= operations[i].weight;
	operations[i].run(run, lane, slot);
}

void run_random_program(const struct bench *bench, uint64_t seed, size_t queues,
			unsigned long count)
{
	struct run run = { .bench = bench, .seed = seed, .state = seed, .lane_count = queues };

	for (size_t i = 0; i < queues; i++)
		make_lane(&run, &run.lanes[i]);
	for (size_t i = 0; i < SLOTS; i++)
		reallocate(&run, &run.lanes[below(&run, queues)], &run.slots[i]);
	for (; run.operation < count; run.operation++)
		operate(&run);
	for (size_t i = 0; i < SLOTS; i++) {
		read_back(&run, &run.lanes[below(&run, queues)], &run.slots[i]);
		rig_buffer_free(run.slots[i].buffer);
		free(run.slots[i].model);
	}
	for (size_t i = 0; i < queues; i++)
		free_lane(&run, &run.lanes[i]);
}
