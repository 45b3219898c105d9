// SPDX-License-Identifier: MIT
/* Checks that bad input is refused with its cause, and leaves the device usable. */
#include <errno.h>
#include <string.h>

#include "check.h"

#define BYTES (BLOCK_THREADS * sizeof(uint32_t))

static bool refused(struct run *run, int err, int expected, const char *cause)
{
	struct rig_buffer *buffer;
	uint32_t *model;

	EXPECT(err, "bad input was taken, where the refusal should name \"%s\"", cause);
	EXPECT(err == expected && strstr(rig_error_message(), cause),
	       "expected error %d naming \"%s\", but got %d: %s", expected, cause, err,
	       rig_error_message());
	HOLDS(run_random_input(run, BYTES, &model, &buffer));
	EXPECT(run_step(run, buffer, model, BLOCK_THREADS), "after the refusal \"%s\"", cause);
	return true;
}

static bool programs(struct run *run)
{
	struct rig_program *program;
	struct rig_kernel *kernel;

	HOLDS(refused(run, rig_program_load(run->device, run->code, 0, &program), -ENOEXEC,
		      "empty"));
	HOLDS(refused(run, rig_program_load(run->device, run->code, run->code_bytes / 2, &program),
		      -ENOEXEC, run_is_on_metal(run) ? "unterminated" : "truncated"));
	return refused(run, rig_program_kernel(run->program, "stop", &kernel), -ENOENT, "saxpy");
}

static bool launches(struct run *run)
{
	const uint64_t too_wide = 1;
	const uint32_t addend = 1;
	struct rig_arg args[3];
	const struct rig_launch_config valid = { .size = sizeof(valid),
						 .grid = { 1, 1, 1 },
						 .block = { 1, 1, 1 },
						 .args = args,
						 .arg_count = 3 };
	struct rig_launch_config spoilt[] = { valid, valid, valid, valid, valid, valid };
	const char *const causes[] = { "takes 3 arguments", "grid",	    "grid", "block",
				       "threads",	    "shared memory" };
	struct rig_buffer *buffer;
	struct rig_kernel *kernel;

	HOLDS(run_buffer(run, RIG_MEMORY_DEVICE, BYTES, &buffer));
	SUCCEEDS(rig_program_kernel(run->program, "step", &kernel));
	args[0] = args[1] = BUFFER(buffer);
	args[2] = VALUE(addend);
	spoilt[0].arg_count = 2;
	spoilt[1].grid[2] = 0;
	spoilt[2].grid[1] = run->info->max_grid[1] + 1;
	spoilt[3].block[0] = 0;
	spoilt[4].block[0] = run->info->max_block[0];
	spoilt[4].block[1] = 2;
	spoilt[5].shared_bytes = run->info->max_shared_bytes + 1;
	for (size_t i = 0; i < ARRAY_SIZE(spoilt); i++)
		HOLDS(refused(run, rig_launch(run->queue, kernel, &spoilt[i], NULL), -EINVAL,
			      causes[i]));
	/* On Metal, a value that is only read may come from a buffer. */
	args[2] = run_is_on_metal(run) ? VALUE(too_wide) : BUFFER(buffer);
	return refused(run, rig_launch(run->queue, kernel, &valid, NULL), -EINVAL, "takes 4 bytes");
}

static bool ranges(struct run *run)
{
	struct rig_buffer *small, *large;
	char bytes[2] = { 0 };

	HOLDS(run_buffer(run, RIG_MEMORY_DEVICE, 100, &small));
	HOLDS(run_buffer(run, RIG_MEMORY_DEVICE, 200, &large));
	HOLDS(refused(run, rig_copy(run->queue, small, 0, large, 0, 101, NULL), -ERANGE, "target"));
	HOLDS(refused(run, rig_copy(run->queue, large, 0, small, 1, 100, NULL), -ERANGE, "source"));
	HOLDS(refused(run, rig_write(run->queue, small, 99, bytes, 2), -ERANGE, "past"));
	HOLDS(refused(run, rig_read(run->queue, small, SIZE_MAX, bytes, 2), -ERANGE, "past"));
	return refused(run, rig_fill(run->queue, small, 100, 1, bytes, 1, NULL), -ERANGE, "past");
}

static bool exhaustion(struct run *run)
{
	struct rig_buffer *buffer;

	return refused(run,
		       rig_buffer_alloc(run->device, RIG_MEMORY_DEVICE, SIZE_MAX >> 18, &buffer),
		       -ENOMEM, "out of memory");
}

const struct check refusal_checks[] = {
	{ "bad_programs_and_names_are_refused", programs, 0 },
	{ "bad_launches_are_refused", launches, 0 },
	{ "ranges_past_a_buffer_are_refused", ranges, 0 },
	{ "exhausted_memory_is_reported", exhaustion, 0 },
	{ NULL, NULL, 0 },
};
