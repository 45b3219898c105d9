// SPDX-License-Identifier: MIT
/* The host's cost for launches: one at a time, in a graph, and there and back. */
#include "floor.h"
#include "peer.h"

#define GRAPH_NODES 100
#define REPLAYS	    10
#define NS_PER_US   1e3

static int launch_once(void *context)
{
	struct bench_gpu *gpu = context;

	return bench_check(rig_launch(gpu->queue, gpu->kernel, &gpu->launch, NULL));
}

static int count_instructions(struct bench *bench, const char *baseline, struct bench_job theirs)
{
	const struct bench_job ours = { .run = launch_once, .context = bench->gpu };
	struct bench_result result = { .name = "launch_instructions",
				       .unit = "instructions",
				       .baseline = baseline };

	if (bench_gpu_finish(bench->gpu))
		return EXIT_FAILED;
	if (!bench_count_instructions(&ours, &result.figure) ||
	    !bench_count_instructions(&theirs, &result.baseline_figure))
		return bench_skip(bench, result.name,
				  "instructions cannot be stepped through here");
	return bench_report(bench, &result);
}

struct direct {
	struct bench_gpu *gpu;
	struct bench_peer cuda;
};

static int direct_burst(void *context)
{
	const struct direct *direct = context;
	int status = EXIT_DONE;

	for (int i = 0; !status && i < BENCH_BURST; i++)
		status = direct->cuda.launch(NULL);
	return status;
}

static int direct_finish(void *direct)
{
	return bench_gpu_finish(((struct direct *)direct)->gpu);
}

/* On a queue of its own: one whose stream has been handed out costs more to wait for. */
static int launch_on_cuda(struct bench *bench)
{
	struct bench_gpu own = *bench->gpu;
	struct direct direct = { .gpu = &own };
	const struct bench_job jobs[] = {
		{ bench_gpu_burst, &own, BENCH_BURST, bench_gpu_finish },
		{ direct_burst, &direct, BENCH_BURST, direct_finish },
	};
	struct bench_result result = { .name = "launch",
				       .unit = "ns",
				       .baseline = "cuLaunchKernel" };
	int status;

	if (rig_queue_create(own.device, NULL, &own.queue))
		return cli_fail_library();
	status = bench_cuda_open(&own, false, &direct.cuda);
	if (!status) {
		status = bench_compare(bench, result, jobs) ?: bench_gpu_finish(&own);
		if (!status)
			status =
				count_instructions(bench, result.baseline,
						   (struct bench_job){ .run = direct.cuda.launch });
		bench_cuda_close();
	}
	rig_queue_free(own.queue);
	return status;
}

/* The floor waits for the launches before it, so that no GPU is at work beside it. */
struct waited_floor {
	struct bench_floor floor; /* first, for its jobs */
	struct bench_gpu *gpu;
};

static int wait_for_floor(void *context)
{
	struct bench_gpu *gpu = ((struct waited_floor *)context)->gpu;

	return bench_gpu_finish(gpu);
}

static int launch_on_rings(struct bench *bench)
{
	struct waited_floor waited = { .gpu = bench->gpu };
	const struct bench_job jobs[] = {
		{ bench_gpu_burst, bench->gpu, BENCH_BURST, bench_gpu_finish },
		{ bench_floor_burst, &waited, BENCH_BURST, wait_for_floor },
	};
	const struct bench_job floor_once = { .run = bench_floor_once, .context = &waited };
	struct bench_result result = { .name = "launch", .unit = "ns", .baseline = "floor" };
	struct bench_figure figures[2];
	int status = bench_floor_open(&waited.floor, bench->gpu->device);

	if (!status)
		status = bench_times(jobs, 2, figures);
	if (!status) {
		result.figure = figures[0];
		result.baseline_figure = figures[1];
		status = bench_report(bench, &result) ?:
				 count_instructions(bench, result.baseline, floor_once);
	}
	rig_buffer_free(waited.floor.memory);
	if (status || !bench_peer_name(bench->gpu))
		return status;

	result.name = "launch_peer";
	result.baseline =
		bench->gpu->info->path == RIG_PATH_AMD ? "hipLaunchKernel" : "cuLaunchKernel";
	status = bench_ask_peer(bench, result.name, "launch", &result.baseline_figure);
	return status || !result.baseline_figure.value ? status : bench_report(bench, &result);
}

int bench_launch(struct bench *bench)
{
	if (bench->gpu->info->path == RIG_PATH_CUDA)
		return launch_on_cuda(bench);
	if (bench_floor_shape(bench->gpu->device))
		return launch_on_rings(bench);
	return bench_skip(bench, "launch", "no floor is known for this GPU");
}

struct replay {
	struct bench_gpu *gpu;
	struct rig_graph *graph;
};

static int replay_burst(void *context)
{
	const struct replay *replay = context;

	for (uint32_t count = 0; count < REPLAYS; count++) {
		const struct rig_graph_change change = { GRAPH_NODES / 2, BENCH_ARGS - 1,
							 rig_arg_value(&count, sizeof(count)) };

		if (rig_graph_replay(replay->graph, &change, 1, NULL))
			return cli_fail_library();
	}
	return EXIT_DONE;
}

static int replay_finish(void *replay)
{
	return bench_gpu_finish(((struct replay *)replay)->gpu);
}

int bench_graph_replay(struct bench *bench)
{
	struct bench_gpu *gpu = bench->gpu;
	struct replay replay = { .gpu = gpu };
	const struct bench_job jobs[] = {
		{ replay_burst, &replay, REPLAYS, replay_finish },
		{ bench_gpu_burst, gpu, (double)BENCH_BURST / GRAPH_NODES, bench_gpu_finish },
	};
	struct bench_result result = { .name = "graph_replay",
				       .unit = "ns",
				       .baseline = "100 launches" };
	int status, err = rig_graph_create(gpu->queue, &replay.graph);

	for (int i = 0; !err && i < GRAPH_NODES; i++)
		err = rig_graph_add_launch(replay.graph, gpu->kernel, &gpu->launch);
	status = bench_check(err) ?: bench_compare(bench, result, jobs);
	rig_graph_free(replay.graph);
	return status;
}

static int round_trip(void *gpu)
{
	return launch_once(gpu) ?: bench_gpu_finish(gpu);
}

static int empty_round_trip(void *gpu)
{
	struct rig_point point;

	return bench_check(rig_queue_mark(((struct bench_gpu *)gpu)->queue, &point) ?:
				   rig_point_wait(point));
}

int bench_latency(struct bench *bench)
{
	const struct bench_job jobs[] = { { round_trip, bench->gpu, NS_PER_US, NULL },
					  { empty_round_trip, bench->gpu, NS_PER_US, NULL } };
	struct bench_result result = { .name = "latency", .unit = "us" };
	struct bench_figure figures[2], peer;
	int status = bench_times(jobs, 2, figures) ?:
			     bench_ask_peer(bench, "latency_peer", "latency", &peer);

	if (status)
		return status;
	result.figure = figures[0];
	result.baseline = peer.value ? bench_peer_name(bench->gpu) : "a point with no work";
	result.baseline_figure = peer.value ? bench_scale(peer, 1 / NS_PER_US) : figures[1];
	return bench_report(bench, &result);
}
