/* SPDX-License-Identifier: MIT */
/*
 * Recorded launches and copies. A path builds its commands from the nodes once. At each replay it
 * brings the changed arguments up to date, in the queue's order, and runs the nodes one after
 * another, as that many submissions would.
 */
#ifndef RIG_CORE_GRAPH_H
#define RIG_CORE_GRAPH_H

#include "core/program.h"

#define GRAPH_NODES_MAX (1u << 20)

struct graph_node {
	struct rig_kernel *kernel; /* NULL for a copy */
	struct rig_launch_config
		launch;	 /* its arguments and mask are the node's own, and up to date */
	uint8_t *packed; /* the kernel's arg_bytes, as kernel_pack_args() writes them */
	/* The bytes of @packed that have changed since the last replay, or since the build. */
	uint32_t changed_from, changed_to;
	struct graph_node *next_changed;

	struct rig_buffer *to;
	const struct rig_buffer *from;
	size_t to_offset, from_offset;
	size_t bytes; /* may be 0 */

	uint64_t place; /* the path's own */

	/*
	 * The rest is the core's: a use for each argument and then the program's, or two of
	 * buffers.
	 */
	size_t use_count;
	struct use uses[];
};

struct rig_graph {
	struct roster_entry entry;
	struct rig_queue *queue;
	void *priv;
	size_t node_count;
	struct graph_node **nodes;
	struct graph_node *first_changed;

	bool is_built; /* all of these change under the queue's lock */
	size_t room;
	atomic_size_t dangling;
};

void graph_destroy(void *graph);

#endif
