// SPDX-License-Identifier: MIT
/* Running other processes, and the benchmarks that time whole ones. */
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "peer.h"

#define SELF	     "/proc/self/exe"
#define OWN_PREFIX   "rig: "
#define FIRST_ROUNDS 11
#define MS_PER_NS    1e-6

void bench_plan_child(struct bench_process *process, const struct bench_gpu *gpu,
		      const char *runtime, const char *measure)
{
	*process = (struct bench_process){
		.argv = { SELF, "bench", "--internal-child", process->job, "--device",
			  strcmp(runtime, "rig") ? gpu->info->bus : gpu->info->name },
	};
	snprintf(process->job, sizeof(process->job), "%s,%s,%s", runtime, measure,
		 gpu->info->architecture);
}

static int start(const struct bench_process *process, int output, pid_t *child)
{
	posix_spawn_file_actions_t actions;
	int err = posix_spawn_file_actions_init(&actions);

	if (err)
		return err;
	err = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) ?:
		      posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
	if (!err)
		err = posix_spawnp(child, process->argv[0], &actions, NULL,
				   (char *const *)process->argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	return err;
}

/* Leaves room for how the process ended. */
static void keep_last_line(int input, char *line)
{
	char chunk[BENCH_OUTPUT_BYTES];
	size_t length = 0;
	ssize_t count;

	while ((count = TEMP_FAILURE_RETRY(read(input, chunk, sizeof(chunk)))) > 0) {
		for (ssize_t i = 0; i < count; i++) {
			if (chunk[i] == '\n') {
				length = 0;
			} else if (length < BENCH_OUTPUT_BYTES / 2) {
				line[length++] = chunk[i];
				line[length] = '\0';
			}
		}
	}
	if (!strncmp(line, OWN_PREFIX, strlen(OWN_PREFIX)))
		memmove(line, line + strlen(OWN_PREFIX), strlen(line) - strlen(OWN_PREFIX) + 1);
}

bool bench_run_process(struct bench_process *process)
{
	int ends[2], err = pipe2(ends, O_CLOEXEC) ? errno : 0, status = 0;
	char *output = process->output;
	pid_t child = 0;

	output[0] = '\0';
	if (!err) {
		err = start(process, ends[1], &child);
		close(ends[1]);
		keep_last_line(ends[0], output);
		close(ends[0]);
	}
	if (!err && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
		err = errno;
	if (err)
		snprintf(output, BENCH_OUTPUT_BYTES, "cannot run %s: %s", process->argv[0],
			 strerror(err));
	else if (WIFSIGNALED(status))
		snprintf(output + strlen(output), BENCH_OUTPUT_BYTES / 4, "%s(%s)",
			 output[0] ? " " : "", strsignal(WTERMSIG(status)));
	return !err && !status;
}

static int run_job(void *context)
{
	struct bench_process *process = context;

	return bench_run_process(process) ? EXIT_DONE : cli_fail("%s", process->output);
}

/* The child reads the same clock. */
static bool time_to_result(struct bench_process *child, double *ms)
{
	double started = bench_now_ns();

	if (!bench_run_process(child))
		return false;
	*ms = (strtod(child->output, NULL) - started) * MS_PER_NS;
	return *ms > 0;
}

int bench_first_result(struct bench *bench)
{
	struct bench_result result = { .name = "first_result", .unit = "ms", .baseline = "ROCr" };
	double ours[FIRST_ROUNDS], theirs[FIRST_ROUNDS];
	struct bench_process rig, rocr;
	bool adds;

	if (bench->gpu->info->path != RIG_PATH_AMD)
		return EXIT_DONE;
	if (bench_gpu_adds(bench->gpu, &adds))
		return EXIT_FAILED;
	if (!adds)
		return bench_skip(bench, result.name,
				  "this GPU retires kernels without running them");
	bench_plan_child(&rig, bench->gpu, "rig", "add");
	bench_plan_child(&rocr, bench->gpu, "ROCr", "add");
	for (size_t i = 0; i < FIRST_ROUNDS; i++) {
		if (!time_to_result(&rocr, &theirs[i]))
			return bench_skip(bench, result.name, rocr.output);
		if (!time_to_result(&rig, &ours[i]))
			return cli_fail("%s", rig.output);
	}
	result.figure = bench_summarize(ours, FIRST_ROUNDS);
	result.baseline_figure = bench_summarize(theirs, FIRST_ROUNDS);
	return bench_report(bench, &result);
}

int bench_list(struct bench *bench)
{
	struct bench_process rig = { .argv = { SELF, "list" } };
	struct bench_process lspci = { .argv = { "lspci", "-nn" } };
	const struct bench_job jobs[] = { { run_job, &rig, 1 / MS_PER_NS, NULL },
					  { run_job, &lspci, 1 / MS_PER_NS, NULL } };
	char input[32];
	struct bench_result result = {
		.name = "list", .unit = "ms", .baseline = "lspci -nn", .input = input
	};
	struct rig_list *list;
	size_t cards = 0;

	if (rig_list_cards(NULL, &list))
		return cli_fail_library();
	while (rig_list_get_card(list, cards))
		cards++;
	rig_list_free(list);
	snprintf(input, sizeof(input), "%zu card%s", cards, cards == 1 ? "" : "s");
	if (!bench_run_process(&lspci))
		return bench_skip(bench, result.name, lspci.output);
	return bench_compare(bench, result, jobs);
}
