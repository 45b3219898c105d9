// SPDX-License-Identifier: MIT
/* What the benchmarks' launch costs on $RIG_DEVICE, in things that can be counted. */
#include <signal.h>
#include <sys/prctl.h>
#include <ucontext.h>

#include "amd/engine/launch.h"
#include "nv/engine/submit.h"

#undef ARRAY_SIZE
#define COMMANDS(X)
#include "cli/bench/floor.h"
#include "library/claims.h"

/* Enough for every ring and arena to wrap. */
#define BURSTS		  10
#define SYSTEM_CALL_BYTES 2

static __thread struct counts {
	unsigned int system_calls, allocations, locks;
} counts;

static volatile char dispatch;

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the linker's names */
#define COUNT(counter, type, name, parameters, arguments) \
	type __real_##name parameters;                    \
	type __wrap_##name parameters                     \
	{                                                 \
		counts.counter++;                         \
		return __real_##name arguments;           \
	}

COUNT(allocations, void *, malloc, (size_t bytes), (bytes))
COUNT(allocations, void *, calloc, (size_t count, size_t bytes), (count, bytes))
COUNT(allocations, void *, realloc, (void *old, size_t bytes), (old, bytes))
COUNT(locks, int, pthread_mutex_lock, (pthread_mutex_t * lock), (lock))
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses) */

/* Notes the thread's first system call, and has it made again with the trap off. */
static void note_system_call(int signal, siginfo_t *info, void *context)
{
	(void)signal;
	(void)info;
	counts.system_calls++;
	dispatch = SYSCALL_DISPATCH_FILTER_ALLOW;
	((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP] -= SYSTEM_CALL_BYTES;
}

static struct counts count(int (*run)(void *), void *context, int *status)
{
	counts = (struct counts){ 0 };
	dispatch = SYSCALL_DISPATCH_FILTER_BLOCK;
	*status = run(context);
	dispatch = SYSCALL_DISPATCH_FILTER_ALLOW;
	return counts;
}

FIXTURE(gpu)
{
	struct bench_gpu gpu;
	struct rig_graph *graph;
};

FIXTURE_SETUP(gpu)
{
	struct sigaction noting = { .sa_sigaction = note_system_call, .sa_flags = SA_SIGINFO };
	struct rig_device *device;

	ASSERT_OK(rig_open(NULL, NULL, &device));
	ASSERT_EQ(0, bench_gpu_prepare(&self->gpu, device));
	ASSERT_EQ(0, bench_gpu_burst(&self->gpu) ?: bench_gpu_finish(&self->gpu));
	ASSERT_EQ(0, sigaction(SIGSYS, &noting, NULL));
	if (prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, 0, 0, &dispatch))
		SKIP(return, "this kernel cannot trap a thread's system calls");
}

FIXTURE_TEARDOWN(gpu)
{
	rig_close(self->gpu.device);
}

static int allocate_much(void *device)
{
	struct rig_buffer *buffer;

	return rig_buffer_alloc(device, RIG_MEMORY_PINNED, MIB(16), &buffer);
}

TEST_F(gpu, the_counts_see_a_large_allocation)
{
	int status;
	struct counts seen = count(allocate_much, self->gpu.device, &status);

	ASSERT_OK(status);
	EXPECT_EQ(1, seen.system_calls);
	EXPECT_LT(0, seen.allocations);
	EXPECT_LT(0, seen.locks);
}

TEST_F(gpu, a_launch_makes_no_system_call_or_allocation_and_takes_one_lock)
{
	for (int i = 0; i < BURSTS; i++) {
		int status;
		struct counts seen = count(bench_gpu_burst, &self->gpu, &status);

		ASSERT_EQ(0, status ?: bench_gpu_finish(&self->gpu));
		EXPECT_EQ(0, seen.system_calls);
		EXPECT_EQ(0, seen.allocations);
		EXPECT_EQ(BENCH_BURST, seen.locks);
	}
}

static int replay(void *graph)
{
	const uint32_t value = 1;
	const struct rig_graph_change change = { 50, 3, rig_arg_value(&value, sizeof(value)) };

	return rig_graph_replay(graph, &change, 1, NULL);
}

TEST_F(gpu, a_replay_makes_no_system_call_or_allocation_and_takes_one_lock)
{
	struct counts seen;
	int status;

	ASSERT_OK(rig_graph_create(self->gpu.queue, &self->graph));
	for (int i = 0; i < 100; i++)
		ASSERT_OK(rig_graph_add_launch(self->graph, self->gpu.kernel, &self->gpu.launch));
	ASSERT_OK(replay(self->graph));
	seen = count(replay, self->graph, &status);
	ASSERT_OK(status);
	EXPECT_EQ(0, seen.system_calls);
	EXPECT_EQ(0, seen.allocations);
	EXPECT_EQ(1, seen.locks);
}

/* Every other one finds no spare of its size, and comes from the heap. */
static int allocate_little(void *device)
{
	int err = 0;

	for (size_t i = 0; i < 100 && !err; i++) {
		struct rig_buffer *buffer = NULL;

		err = rig_buffer_alloc(device, RIG_MEMORY_DEVICE, KIB(4) + i / 2 % 2, &buffer);
		rig_buffer_free(buffer);
	}
	return err;
}

TEST_F(gpu, a_warm_allocation_makes_no_system_call)
{
	int status;

	ASSERT_OK(allocate_little(self->gpu.device));
	EXPECT_EQ(0, count(allocate_little, self->gpu.device, &status).system_calls);
	ASSERT_OK(status);
}

TEST_F(gpu, a_spare_buffer_is_reused_only_at_its_size_and_is_gone_for_graphs)
{
	struct rig_device *device = self->gpu.device;
	struct rig_buffer *first, *second, *third;
	uint64_t address;

	ASSERT_OK(rig_buffer_alloc(device, RIG_MEMORY_DEVICE, KIB(4), &first));
	ASSERT_OK(rig_graph_create(self->gpu.queue, &self->graph));
	ASSERT_OK(rig_graph_add_copy(self->graph, first, 0, self->gpu.terms, 0, 4));
	address = rig_buffer_address(first);
	rig_buffer_free(first);
	ASSERT_OK(rig_buffer_alloc(device, RIG_MEMORY_DEVICE, KIB(4), &second));
	ASSERT_OK(rig_buffer_alloc(device, RIG_MEMORY_DEVICE, KIB(4), &third));
	EXPECT_EQ(address, rig_buffer_address(second));
	EXPECT_NE(address, rig_buffer_address(third));
	EXPECT_REFUSED(rig_graph_replay(self->graph, NULL, 0, NULL), -ESTALE, "has been freed");
	rig_buffer_free(third);
	ASSERT_OK(rig_buffer_alloc(device, RIG_MEMORY_DEVICE, KIB(5), &third));
	EXPECT_EQ(KIB(5), rig_buffer_size(third));
}

static int launch_on_nv(struct bench_gpu *gpu, struct bench_floor_shape *seen)
{
	const struct nv_kernel *loaded = gpu->kernel->priv;
	const struct nv_queue *queue = gpu->queue->priv;
	const struct nv_lane *lane = &queue->lanes[NV_LANE_COMPUTE];
	uint64_t head = queue->head;
	uint32_t put = lane->put;
	int err = rig_launch(gpu->queue, gpu->kernel, &gpu->launch, NULL);
	uint32_t command_bytes = lane->ring[put] / nv_ring_entry(0, 1) * sizeof(uint32_t);

	*seen = (struct bench_floor_shape){
		.data_bytes = queue->engine->chip->qmd->bytes + command_bytes + loaded->bank_bytes,
		.data_stride = queue->head - head,
		.data_ring_bytes = sizeof(queue->memory->space),
		.ring_bytes = (lane->put - put) * sizeof(*lane->ring),
		.whole_ring_bytes = sizeof(queue->memory->rings[0]),
	};
	return err;
}

static int launch_on_amd(struct bench_gpu *gpu, struct bench_floor_shape *seen)
{
	const struct amd_compute *compute = &((struct amd_queue *)gpu->queue->priv)->compute;
	const struct amd_entry *entry = gpu->kernel->priv;
	uint64_t written = compute->channel.written;
	uint32_t used = compute->part_used;
	int err = rig_launch(gpu->queue, gpu->kernel, &gpu->launch, NULL);

	*seen = (struct bench_floor_shape){
		.data_bytes = !!entry->pm4.packet_at * sizeof(struct aql_dispatch) +
			      entry->has_grid_args * sizeof(struct amd_grid_args),
		.data_stride = compute->part_used - used,
		.data_ring_bytes = AMD_ARENA_PARTS * AMD_ARENA_PART_BYTES,
		.ring_bytes = (compute->channel.written - written) * sizeof(uint32_t),
		.whole_ring_bytes = compute->channel.size * sizeof(uint32_t),
		.has_late_header = compute->channel.ring.kind == AMD_RING_AQL,
	};
	for (size_t i = 0; i < BENCH_ARGS; i++)
		seen->data_bytes += gpu->kernel->arg_sizes[i];
	for (size_t i = 0; i < entry->hidden_count; i++)
		seen->data_bytes += entry->hidden[i].bytes;
	return err;
}

TEST_F(gpu, the_floor_stores_what_a_launch_stores)
{
	const struct bench_floor_shape *floor = bench_floor_shape(self->gpu.device);
	struct bench_floor_shape seen;

	ASSERT_NE(NULL, floor);
	ASSERT_OK((self->gpu.info->path == RIG_PATH_NV ? launch_on_nv : launch_on_amd)(&self->gpu,
										       &seen));
	EXPECT_EQ(floor->data_bytes, seen.data_bytes);
	EXPECT_EQ(floor->data_stride, seen.data_stride);
	EXPECT_EQ(floor->data_ring_bytes, seen.data_ring_bytes);
	EXPECT_EQ(floor->ring_bytes, seen.ring_bytes);
	EXPECT_EQ(floor->whole_ring_bytes, seen.whole_ring_bytes);
	EXPECT_EQ(floor->has_late_header, seen.has_late_header);
}

TEST_HARNESS_MAIN
