// SPDX-License-Identifier: MIT
#include <malloc.h>
#include <stdlib.h>
#include <time.h>

#include "bench.h"

#define SAMPLES	       21
#define SAMPLE_SECONDS 0.005

/* Timed runs go on until the first limit, and then until either of the others. */
#define ROUNDS_MIN 7
#define ROUNDS_MAX 201
#define BUDGET_NS  1e9
/* Enough bursts to touch every page of a ring. */
#define WARM_ROUNDS    8
#define WARM_BUDGET_NS 2e8
#define REST_NS	       1e6

struct series {
	unsigned long runs; /* in each sample */
	double rates[SAMPLES];
};

static double cpu_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec + now.tv_nsec * 1e-9;
}

static int time_runs(const struct bench_job *job, unsigned long runs, double *seconds)
{
	double start = cpu_seconds();
	int status = EXIT_DONE;

	while (runs-- && !status)
		status = job->run(job->context);
	*seconds = cpu_seconds() - start;
	return status;
}

/* This also warms the caches. */
static int calibrate(const struct bench_job *job, struct series *series)
{
	for (series->runs = 1;; series->runs *= 2) {
		double seconds;
		int status = time_runs(job, series->runs, &seconds);

		if (status || seconds >= SAMPLE_SECONDS)
			return status;
	}
}

static int compare_samples(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

struct bench_figure bench_summarize(double *samples, size_t count)
{
	qsort(samples, count, sizeof(*samples), compare_samples);
	return (struct bench_figure){ samples[count / 2], samples[count / 4],
				      samples[count * 3 / 4] };
}

struct bench_figure bench_invert(struct bench_figure figure, double scale)
{
	return (struct bench_figure){ scale / figure.value, scale / figure.high,
				      scale / figure.low };
}

struct bench_figure bench_scale(struct bench_figure figure, double scale)
{
	return (struct bench_figure){ figure.value * scale, figure.low * scale,
				      figure.high * scale };
}

int bench_rates(const struct bench_job *jobs, size_t count, struct bench_figure *figures)
{
	struct series *series = calloc(count, sizeof(*series));
	int status = EXIT_DONE;

	if (!series)
		return cli_fail("out of memory");
	for (size_t i = 0; !status && i < count; i++)
		status = calibrate(&jobs[i], &series[i]);
	for (size_t turn = 0; !status && turn < SAMPLES * count; turn++) {
		size_t i = turn % count;
		double seconds;

		status = time_runs(&jobs[i], series[i].runs, &seconds);
		series[i].rates[turn / count] = jobs[i].amount * series[i].runs / seconds;
	}
	for (size_t i = 0; !status && i < count; i++)
		figures[i] = bench_summarize(series[i].rates, SAMPLES);
	free(series);
	return status;
}

double bench_now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1e9 + now.tv_nsec;
}

size_t bench_heap_bytes(void)
{
	struct mallinfo2 info = mallinfo2();

	return info.uordblks + info.hblkhd;
}

/* Lets the GPU fall idle. A sleep would also let this core's clock and caches go. */
static void rest(void)
{
	for (double end = bench_now_ns() + REST_NS; bench_now_ns() < end;)
		;
}

static int time_round(const struct bench_job *jobs, size_t count, double *samples)
{
	int status = EXIT_DONE;

	for (size_t i = 0; !status && i < count; i++) {
		const struct bench_job *job = &jobs[i];
		double start;

		if (job->prepare) {
			status = job->prepare(job->context);
			rest();
		}
		start = bench_now_ns();
		status = status ?: job->run(job->context);
		samples[i * ROUNDS_MAX] = (bench_now_ns() - start) / job->amount;
	}
	return status;
}

int bench_times(const struct bench_job *jobs, size_t count, struct bench_figure *figures)
{
	double *samples = calloc(count * ROUNDS_MAX, sizeof(*samples));
	double end = bench_now_ns() + WARM_BUDGET_NS;
	int status = EXIT_DONE;
	size_t rounds = 0;

	if (!samples)
		return cli_fail("out of memory");
	for (int i = 0; !status && i < WARM_ROUNDS && (!i || bench_now_ns() < end); i++)
		status = time_round(jobs, count, samples);
	end = bench_now_ns() + BUDGET_NS;
	while (!status && rounds < ROUNDS_MAX && (rounds < ROUNDS_MIN || bench_now_ns() < end))
		status = time_round(jobs, count, &samples[rounds++]);
	for (size_t i = 0; !status && i < count; i++)
		figures[i] = bench_summarize(&samples[i * ROUNDS_MAX], rounds);
	free(samples);
	return status;
}

static const char *path_of(const struct bench *bench)
{
	return bench->gpu ? rig_path_name(bench->gpu->info->path) : "host";
}

int bench_report(struct bench *bench, const struct bench_result *result)
{
	const struct bench_figure *figure = &result->figure, *baseline = &result->baseline_figure;
	json_t *entry = json_pack(
		"{ss ss? ss ss sf sf sf ss sf sf sf sb ss}", "path", path_of(bench), "gpu",
		bench->gpu ? bench->gpu->info->name : NULL, "name", result->name, "unit",
		result->unit, "value", figure->value, "low", figure->low, "high", figure->high,
		"baseline", result->baseline, "baseline_value", baseline->value, "baseline_low",
		baseline->low, "baseline_high", baseline->high, "simulated", bench->simulated,
		"input", result->input ?: bench->gpu->info->architecture);

	if (json_array_append_new(bench->results, entry))
		return cli_fail("cannot record the result of %s", result->name);
	return EXIT_DONE;
}

int bench_compare(struct bench *bench, struct bench_result result, const struct bench_job jobs[2])
{
	struct bench_figure figures[2];
	int status = bench_times(jobs, 2, figures);

	if (status)
		return status;
	result.figure = figures[0];
	result.baseline_figure = figures[1];
	return bench_report(bench, &result);
}

static int skip(struct bench *bench, const char *path, const char *name, const char *reason)
{
	/* Another program's words need not be UTF-8. */
	json_t *text = json_string(reason) ?: json_string("its message is not text");
	json_t *entry = json_pack("{ss ss so}", "path", path, "name", name, "reason", text);

	if (json_array_append_new(bench->skipped, entry))
		return cli_fail("cannot record that %s was skipped", name);
	return EXIT_DONE;
}

int bench_skip(struct bench *bench, const char *name, const char *reason)
{
	return skip(bench, path_of(bench), name, reason);
}

int bench_skip_path(struct bench *bench, enum rig_path path, const char *reason)
{
	return skip(bench, rig_path_name(path), "gpu", reason);
}
