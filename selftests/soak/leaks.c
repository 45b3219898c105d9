// SPDX-License-Identifier: MIT
/* A device's whole life, many times over and with each call failing, leaves nothing behind. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "soak/soak.h"

static const char *const call_names[CALL_KINDS] = { "allocation", "ioctl", "mmap" };

/* Of a life in which nothing fails. */
struct reference {
	unsigned long calls[CALL_KINDS];
	struct holdings kept;
};

/* Returns whether the failure reached the caller. */
typedef bool trial_fn(struct reference *reference, enum call kind, unsigned long nth);

void soak_cycles(unsigned long count)
{
	struct holdings kept;

	/* The first may leave what lasts as long as the process. */
	MUST(live_once());
	kept = holdings_now();
	for (unsigned long i = 0; i < count; i++)
		MUST(live_once());
	expect_holdings(kept, "after the last cycle");
}

static void measure(struct reference *reference)
{
	calls_restart(CALL_ALLOCATION, 0);
	MUST(live_once());
	for (enum call kind = 0; kind < CALL_KINDS; kind++)
		reference->calls[kind] = calls_made(kind);
	reference->kept = holdings_now();
}

static bool is_refused(enum call kind, unsigned long nth)
{
	int err;

	calls_restart(kind, nth);
	err = live_once();
	calls_restart(kind, 0);
	if (err > 0)
		fail("%s %lu gave %d, which is no negative errno", call_names[kind], nth, err);
	return err;
}

static void expect_nothing_left(struct reference *reference, enum call kind, unsigned long nth,
				bool was_refused)
{
	struct holdings now = holdings_now(), *kept = &reference->kept;
	char when[64];

	/* The driver keeps what it has refused to free, and the library keeps off its addresses. */
	if (kind == CALL_IOCTL && !was_refused && now.driver_objects > kept->driver_objects) {
		kept->driver_objects = now.driver_objects;
		kept->mapped_bytes = now.mapped_bytes;
	}
	snprintf(when, sizeof(when), "after %s %lu failed", call_names[kind], nth);
	expect_holdings(*kept, when);
}

/* Tries at most @count calls of each kind, evenly spread. */
static void sweep(struct reference *reference, trial_fn *trial, unsigned long count)
{
	unsigned long all_refused = 0;

	for (enum call kind = 0; kind < CALL_KINDS; kind++) {
		unsigned long calls = reference->calls[kind], tried = 0, refused = 0;
		unsigned long stride = (calls + count - 1) / count;

		if (!calls)
			continue;
		for (unsigned long nth = 1 + first_seed % stride; nth <= calls; nth += stride) {
			refused += trial(reference, kind, nth);
			tried++;
		}
		note("%s: failed %lu of %lu, of which %lu reached the caller", call_names[kind],
		     tried, calls, refused);
		all_refused += refused;
	}
	if (!all_refused)
		fail("no failure reached the caller");
}

static bool try_here(struct reference *reference, enum call kind, unsigned long nth)
{
	bool was_refused = is_refused(kind, nth);

	expect_nothing_left(reference, kind, nth, was_refused);
	return was_refused;
}

void soak_failures(unsigned long count)
{
	struct reference reference;

	MUST(live_once());
	measure(&reference);
	sweep(&reference, try_here, count);
	MUST(live_once());
}

/* What the children of soak_first_failures() tell it. */
static struct {
	struct reference reference;
	bool was_refused;
} *shared;

static bool try_in_child(struct reference *reference, enum call kind, unsigned long nth)
{
	pid_t child = fork();

	if (!child) {
		struct reference own = *reference;

		shared->was_refused = is_refused(kind, nth);
		MUST(live_once());
		expect_nothing_left(&own, kind, nth, shared->was_refused);
		_exit(0);
	}
	if (!child_succeeds(child))
		fail("with %s %lu failing", call_names[kind], nth);
	return shared->was_refused;
}

/* A process's first open also sets up what later ones share. */
void soak_first_failures(unsigned long count)
{
	pid_t child;

	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	if (shared == MAP_FAILED)
		fail("cannot share memory: %s", strerror(errno));
	child = fork();
	if (!child) {
		measure(&shared->reference);
		_exit(0);
	}
	if (!child_succeeds(child))
		fail("with nothing failing");
	sweep(&shared->reference, try_in_child, count);
}
